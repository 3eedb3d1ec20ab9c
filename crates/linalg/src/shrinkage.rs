//! Linear models whose covariance is shrunk towards its mean variance: LDA for classes, ridge regression for numbers.

use crate::{
    linear::Linear,
    products::{product, symmetric_product, view},
};
use faer::{
    MatMut, MatRef, Par,
    dyn_stack::{MemBuffer, MemStack},
    linalg::cholesky::llt,
};
use sg_core::{Error, Result, Rows, class_members, ensure, lanes, responses};

/// Less than this, and the solve loses too many digits.
const LEAST: f64 = 1e-10;

/// scikit-learn's shrinkage LDA for each of `shrinkages`. Scores are log posteriors, up to a constant for each row.
pub fn lda(x: Rows, labels: &[f64], classes: usize, shrinkages: &[f64]) -> Result<Vec<Linear>> {
    x.require_finite()?;
    let (members, mean, cols) = (class_members(x, labels, classes)?, x.column_means(), x.cols());
    let mut within = x.minus(&mean);
    let mut centres = vec![0.0; classes * cols];
    for (rows, centre) in members.iter().zip(centres.chunks_exact_mut(cols)) {
        rows.iter().for_each(|&row| lanes::add_scaled(centre, 1.0 / rows.len() as f64, &within[row * cols..]));
        rows.iter().for_each(|&row| lanes::add_scaled(&mut within[row * cols..][..cols], -1.0, centre));
    }
    let centres = x.like(&centres);
    let model = |weights: Vec<f64>| {
        let prior = |class: usize| (members[class].len() as f64 / x.rows() as f64).ln();
        let offset = |class: usize| prior(class) - lanes::dot(x.like(&weights).row(class), centres.row(class)) / 2.0;
        Linear { mean: mean.clone(), offsets: (0..classes).map(offset).collect(), weights }
    };
    Ok(solve_shrunk(x.like(&within), centres, shrinkages)?.into_iter().map(model).collect())
}

/// Ridge regression whose penalty is `shrinkage / (1 - shrinkage)` times the mean column's sum of squares.
pub fn ridge(x: Rows, y: &[f64], shrinkages: &[f64]) -> Result<Vec<Linear>> {
    responses(x, y, 0)?;
    let (mean, level) = (x.column_means(), y.iter().sum::<f64>() / y.len() as f64);
    let centred = x.minus(&mean);
    let mut covariance = vec![0.0; x.cols()];
    for (row, value) in x.like(&centred).iter().zip(y) {
        lanes::add_scaled(&mut covariance, (value - level) / y.len() as f64, row);
    }
    let model = |(weights, shrinkage): (Vec<f64>, &f64)| Linear {
        mean: mean.clone(),
        weights: weights.iter().map(|weight| weight * (1.0 - shrinkage)).collect(),
        offsets: vec![level],
    };
    Ok(solve_shrunk(x.like(&centred), x.like(&covariance), shrinkages)?
        .into_iter()
        .zip(shrinkages)
        .map(model)
        .collect())
}

/// Each row of `targets` times the inverse of `z`'s shrunk covariance. With more columns than rows, Woodbury's
/// identity moves the solve to the rows' side.
fn solve_shrunk(z: Rows, targets: Rows, shrinkages: &[f64]) -> Result<Vec<Vec<f64>>> {
    let (rows, wide) = (z.rows() as f64, z.rows() < z.cols());
    let variance = lanes::dot(z.values(), z.values()) / z.values().len() as f64;
    // With no variation within classes, any positive variance gives the nearest class mean.
    let variance = variance.max(1e-20 * lanes::dot(targets.values(), targets.values())).max(1e-200);
    let (z, targets) = (view(z), view(targets).transpose());
    let size = z.nrows().min(z.ncols());
    let cross = symmetric_product(if wide { z } else { z.transpose() });
    let right = if wide {
        product(targets.transpose(), z.transpose())
    } else {
        targets.col_iter().flat_map(|column| column.iter().copied()).collect()
    };
    let solve = |&shrinkage: &f64| {
        ensure!((LEAST..1.0).contains(&shrinkage), "shrinkage must be from {LEAST:e} to below 1, and is {shrinkage}");
        let (kept, floor) = ((1.0 - shrinkage) / rows, shrinkage * variance);
        let solved = solve_shifted(&cross, size, floor / kept, &right)?;
        if !wide {
            return Ok(solved.iter().map(|value| value / kept).collect());
        }
        let explained = product(view(Rows::new(&solved, size)?), z);
        Ok(targets
            .col_iter()
            .flat_map(|column| column.iter())
            .zip(explained)
            .map(|(target, explained)| (target - explained) / floor)
            .collect())
    };
    shrinkages.iter().map(solve).collect()
}

/// Each row of `right` times the inverse of a symmetric `matrix` with `shift` added to its diagonal.
pub fn solve_shifted(matrix: &[f64], size: usize, shift: f64, right: &[f64]) -> Result<Vec<f64>> {
    ensure!(shift > 0.0, "the penalty must be above 0, and is {shift}");
    let mut factor = MatRef::from_column_major_slice(matrix, size, size).to_owned();
    factor.diagonal_mut().column_vector_mut().iter_mut().for_each(|value| *value += shift);
    let mut scratch = MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
    let scratch = MemStack::new(&mut scratch);
    llt::factor::cholesky_in_place(factor.as_mut(), Default::default(), Par::Seq, scratch, Default::default())
        .map_err(|_| Error("the penalty is too small for these columns; raise it".into()))?;
    let mut solved = right.to_vec();
    let columns = MatMut::from_column_major_slice_mut(&mut solved, size, right.len() / size);
    llt::solve::solve_in_place(factor.as_ref(), columns, Par::Seq, scratch);
    Ok(solved)
}
