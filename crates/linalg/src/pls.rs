//! Partial least squares by the improved kernel algorithm (Dayal and MacGregor, 1997), which never deflates `x`.
//! One fit gives the model for every number of components.

use crate::{
    linear::{Linear, apply},
    products::dots,
    shrinkage,
};
use faer::{Mat, Side};
use multiversion::multiversion;
use sg_core::{Error, Result, Rows, ensure, lanes, responses};

/// A component with this share of the data's variance, or of the first one's covariance, is rounding.
const EXHAUSTED: f64 = 1e-22;
/// Models share a pass over the rows until they have this many outputs between them.
const OUTPUTS: usize = 32;

/// A model for each of `counts`, and how many components the data allowed; larger counts get that many.
/// With `classes` above 0 it is PLS-DA, with an output for each class.
#[multiversion(targets = "simd")]
pub fn fit(x: Rows, y: &[f64], classes: usize, counts: &[usize]) -> Result<(Vec<Linear>, usize)> {
    ensure!(counts.iter().all(|&count| count > 0), "components must be at least 1, and is 0");
    let y = responses(x, y, classes)?;
    let (y, cols) = (Rows::new(&y, classes.max(1))?, x.cols());
    let mut model = Linear { mean: x.column_means(), weights: vec![0.0; y.cols() * cols], offsets: y.column_means() };
    // A row for each response.
    let (mut covariance, mut centred, mut variance) = (vec![0.0; y.cols() * cols], vec![0.0; cols], 0.0);
    for (row, responses) in x.iter().zip(y.iter()) {
        lanes::subtract(row, &model.mean, &mut centred);
        variance += lanes::dot(&centred, &centred);
        for ((covariance, response), mean) in covariance.chunks_exact_mut(cols).zip(responses).zip(&model.offsets) {
            lanes::add_scaled(covariance, response - mean, &centred);
        }
    }
    let initial = lanes::dot(&covariance, &covariance);

    let mut models: Vec<Option<Linear>> = vec![None; counts.len()];
    let mut found: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    let most = counts.iter().copied().max().unwrap_or(0).min(cols).min(x.rows() - 1);
    while found.len() < most && lanes::dot(&covariance, &covariance) > EXHAUSTED * initial {
        let direction = dominant_direction(x.like(&covariance))?;
        let mut rotation = direction.clone();
        for (earlier, loading) in &found {
            lanes::add_scaled(&mut rotation, -lanes::dot(loading, &direction), earlier);
        }
        let (mut loading, squares) = through_rows(x, &model.mean, &rotation, found.len().is_multiple_of(2));
        if squares <= EXHAUSTED * variance {
            break;
        }
        loading.iter_mut().for_each(|value| *value /= squares);
        for (covariance, weights) in covariance.chunks_exact_mut(cols).zip(model.weights.chunks_exact_mut(cols)) {
            let explained = lanes::dot(covariance, &rotation);
            lanes::add_scaled(weights, explained / squares, &rotation);
            lanes::add_scaled(covariance, -explained, &loading);
        }
        found.push((rotation, loading));
        for (slot, _) in models.iter_mut().zip(counts).filter(|(_, count)| **count == found.len()) {
            *slot = Some(model.clone());
        }
    }
    Ok((models.into_iter().map(|slot| slot.unwrap_or_else(|| model.clone())).collect(), found.len()))
}

/// For `z = x - mean`: `z' z direction`, and the squared length of `z direction`, in one pass.
/// Four rows share each update of the sum. Passes alternate, so that each starts on rows still in the cache.
#[inline(always)]
fn through_rows(x: Rows, mean: &[f64], direction: &[f64], backwards: bool) -> (Vec<f64>, f64) {
    let (mut sums, mut squares, mut total, level) = (vec![0.0; x.cols()], 0.0, 0.0, lanes::dot(mean, direction));
    let fours = x.rows().div_ceil(4);
    for four in 0..fours {
        let first = 4 * if backwards { fours - 1 - four } else { four };
        let (mut rows, mut scores) = ([x.row(first); 4], [0.0; 4]);
        for place in 0..4.min(x.rows() - first) {
            rows[place] = x.row(first + place);
            scores[place] = lanes::dot(rows[place], direction) - level;
            total += scores[place];
            squares += scores[place] * scores[place];
        }
        for ((((sum, a), b), c), d) in sums.iter_mut().zip(rows[0]).zip(rows[1]).zip(rows[2]).zip(rows[3]) {
            *sum += (scores[0] * a + scores[1] * b) + (scores[2] * c + scores[3] * d);
        }
    }
    lanes::add_scaled(&mut sums, -total, mean);
    (sums, squares)
}

/// PLS-DA decided by LDA on its outputs. Taking the largest output instead can mask a class that lies between two
/// others, as a middle grade does.
pub fn decided_by_lda(models: &[Linear], x: Rows, labels: &[f64]) -> Result<Vec<Linear>> {
    let mut decided = Vec::new();
    for models in models.chunks(OUTPUTS.div_ceil(models.first().map_or(1, |model| model.offsets.len()))) {
        let classes = models[0].offsets.len();
        let weights: Vec<f64> = models.iter().flat_map(|model| &model.weights).copied().collect();
        let all = dots(x, x.like(&weights));
        for (index, model) in models.iter().enumerate() {
            let at_zero = apply(x.like(&vec![0.0; x.cols()]), &model.mean, &model.weights, &model.offsets)?;
            let mut outputs = Vec::with_capacity(x.rows() * classes);
            for row in all.chunks_exact(models.len() * classes) {
                outputs.extend(row[index * classes..].iter().zip(&at_zero).map(|(value, offset)| value + offset));
            }
            // The outputs add up to 1, so their covariance needs a trace of shrinkage to be inverted.
            decided.push(model.then(&shrinkage::lda(Rows::new(&outputs, classes)?, labels, classes, &[1e-6])?[0])?);
        }
    }
    Ok(decided)
}

/// The unit direction in `x` with the most covariance with the responses.
#[inline(always)]
fn dominant_direction(covariance: Rows) -> Result<Vec<f64>> {
    let size = covariance.rows();
    let mut cross = Mat::zeros(size, size);
    for row in 0..size {
        for column in 0..=row {
            cross[(row, column)] = lanes::dot(covariance.row(row), covariance.row(column));
        }
    }
    let eigen = cross.self_adjoint_eigen(Side::Lower).map_err(|_| Error("PLS did not converge".into()))?;
    let mut direction = vec![0.0; covariance.cols()];
    for (row, share) in covariance.iter().zip(eigen.U().col(size - 1).iter()) {
        lanes::add_scaled(&mut direction, share / eigen.S()[size - 1].sqrt(), row);
    }
    Ok(direction)
}
