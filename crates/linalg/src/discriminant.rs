//! Discriminant directions for fewer samples than bands.
//!
//! The rows' span is found by QR, not from a Gram matrix, which would square the condition number of nearly collinear
//! spectra. Within it each method is a weighting `W`, and its directions are `W` times the left singular vectors of
//! `W' B`, where `B B'` is the between-class scatter.

use crate::{linear::Linear, pca::normalize_directions};
use faer::{
    Conj, Mat, MatRef, Par,
    diag::Diag,
    dyn_stack::{MemBuffer, MemStack},
    linalg::{householder, solvers::Qr, svd},
};
use sg_core::{Error, Result, Rows, class_members, ensure, lanes};

/// A singular value this far below the largest is rounding.
const RANK_TOLERANCE: f64 = 1e-10;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Approximate,
    CommonVector,
    MaximumUncertainty,
    NullSpace,
}

pub struct Discriminant {
    /// Up to one unit direction fewer than there are classes, the most discriminating first.
    pub projection: Linear,
    /// Whether the within-class scatter has a null space in which the classes differ.
    pub has_null_space: bool,
}

pub fn fit(x: Rows, labels: &[f64], classes: usize, method: Method) -> Result<Discriminant> {
    x.require_finite()?;
    let contrasts = contrasts(x, &class_members(x, labels, classes)?);
    let contrasts = MatRef::from_column_major_slice(&contrasts, x.cols(), x.rows() - 1);
    let qr = (x.cols() >= x.rows()).then(|| contrasts.qr());
    let (within, between) = qr.as_ref().map_or(contrasts, Qr::thin_R).split_at_col(x.rows() - classes);

    let null_space_method = matches!(method, Method::NullSpace | Method::CommonVector);
    let (weighting, has_null_space) = match qr.as_ref().filter(|qr| null_space_method && has_full_rank(qr.thin_R())) {
        // R is triangular with the within-class columns first, so its last coordinates are their null space.
        Some(_) => {
            (Mat::from_fn(within.nrows(), classes - 1, |row, column| f64::from(row == within.ncols() + column)), true)
        }
        None => weighting(within, between, method, x.cols())?,
    };
    let (leading, _) =
        range(&(weighting.transpose() * between), RANK_TOLERANCE * weighting.norm_max() * between.norm_max())?;
    ensure!(leading.ncols() > 0, "the classes have the same mean, so no direction tells them apart");
    let mut directions = weighting * leading;
    if let Some(qr) = &qr {
        directions = out_of_span(qr, &directions);
    }
    let mut weights: Vec<f64> = directions.col_iter().flat_map(|column| column.iter().copied()).collect();
    normalize_directions(&mut weights, x.cols());
    Ok(Discriminant {
        projection: Linear { mean: x.column_means(), weights, offsets: vec![0.0; directions.ncols()] },
        has_null_space,
    })
}

/// Helmert contrasts, one fewer than the rows: those whose outer products sum to the within-class scatter, then those
/// that sum to the between-class scatter. Unlike centred rows they are not dependent by construction.
fn contrasts(x: Rows, members: &[Vec<usize>]) -> Vec<f64> {
    let mut out = Vec::with_capacity(x.values().len());
    let mut absorb = |(mut mean, count): (Vec<f64>, f64), (next, weight): (Vec<f64>, f64)| {
        let start = out.len();
        out.extend(next.iter().zip(&mean).map(|(next, mean)| next - mean));
        lanes::add_scaled(&mut mean, weight / (count + weight), &out[start..]);
        let scale = (count * weight / (count + weight)).sqrt();
        out[start..].iter_mut().for_each(|value| *value *= scale);
        (mean, count + weight)
    };
    let classes: Vec<_> = members
        .iter()
        .filter_map(|rows| rows.iter().map(|&row| (x.row(row).to_vec(), 1.0)).reduce(&mut absorb))
        .collect();
    classes.into_iter().reduce(absorb);
    out
}

fn has_full_rank(r: MatRef<f64>) -> bool {
    let floor = 10.0 * RANK_TOLERANCE * r.norm_max();
    r.diagonal().column_vector().iter().all(|value| value.abs() > floor)
}

/// The left singular vectors whose values are above `floor`, and those values.
fn range(matrix: &Mat<f64>, floor: f64) -> Result<(Mat<f64>, Vec<f64>)> {
    let (vectors, mut values) = left_singular(matrix.as_ref())?;
    values.retain(|&value| value > floor);
    Ok((vectors.subcols(0, values.len()).to_owned(), values))
}

fn left_singular(matrix: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>)> {
    use svd::ComputeSvdVectors::{No, Thin};
    let (rows, cols) = matrix.shape();
    let (mut vectors, mut values) = (Mat::zeros(rows, rows.min(cols)), Diag::zeros(rows.min(cols)));
    let mut scratch = MemBuffer::new(svd::svd_scratch::<f64>(rows, cols, Thin, No, Par::Seq, Default::default()));
    let scratch = MemStack::new(&mut scratch);
    svd::svd(matrix, values.as_mut(), Some(vectors.as_mut()), None, Par::Seq, scratch, Default::default())
        .map_err(|_| Error("the decomposition did not converge".into()))?;
    Ok((vectors, values.column_vector().iter().copied().collect()))
}

fn weighting(within: MatRef<f64>, between: MatRef<f64>, method: Method, bands: usize) -> Result<(Mat<f64>, bool)> {
    let floor = RANK_TOLERANCE * within.norm_l2().hypot(between.norm_l2());
    // Padded with zeros, so that the thin decomposition includes the null space.
    let (size, mut padded) = (within.nrows(), within.to_owned());
    padded.resize_with(size, within.ncols().max(size), |_, _| 0.0);
    let (axes, values) = left_singular(padded.as_ref())?;
    let rank = values.iter().filter(|&&value| value > floor).count();
    let null_space = axes.subcols(rank, size - rank);
    let has_null_space = (null_space.transpose() * between).norm_l2() > floor;
    ensure!(rank > 0 || has_null_space, "every row is the same, so no direction tells the classes apart");
    let scaled = |axes: &Mat<f64>, factor: &dyn Fn(usize) -> f64| {
        Mat::from_fn(size, axes.ncols(), |row, axis| axes[(row, axis)] * factor(axis))
    };
    let weighting = match method {
        Method::NullSpace | Method::CommonVector if has_null_space => null_space.to_owned(),
        Method::CommonVector => {
            return Err(Error(format!(
                "common vectors need a null space, and the {} rows vary within their classes in all {rank} directions of the \
                 {bands} columns; keep more columns, or use nlda or mlda",
                within.ncols() + between.ncols() + 1
            )));
        }
        Method::NullSpace => {
            let (span, total_values) = range(&faer::concat![[within, between]], floor)?;
            scaled(&span, &|axis| 1.0 / total_values[axis])
        }
        _ if rank == 0 => axes,
        Method::MaximumUncertainty => {
            let mean_level = (lanes::dot(&values, &values) / bands as f64).sqrt();
            scaled(&axes, &|axis| 1.0 / values[axis].max(mean_level))
        }
        Method::Approximate => {
            ensure!(
                has_null_space || values[0] - values[rank - 1] > floor,
                "ALDA discards the direction of most variation, and there is no other"
            );
            scaled(&axes, &|axis| values[0] - values[axis])
        }
    };
    Ok((weighting, has_null_space))
}

/// `Q * coordinates`, without forming Q.
fn out_of_span(qr: &Qr<f64>, coordinates: &Mat<f64>) -> Mat<f64> {
    let (bands, block, count) = (qr.Q_basis().nrows(), qr.Q_coeff().nrows(), coordinates.ncols());
    let mut out = coordinates.clone();
    out.resize_with(bands, count, |_, _| 0.0);
    let mut scratch = MemBuffer::new(
        householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(bands, block, count),
    );
    householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
        qr.Q_basis(),
        qr.Q_coeff(),
        Conj::No,
        out.as_mut(),
        Par::Seq,
        MemStack::new(&mut scratch),
    );
    out
}
