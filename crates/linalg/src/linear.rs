use crate::products::{dots, product, view};
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Up to here, taking a row at a time is faster than a matrix product, and gives a row the same digits in any batch.
const FEW_OUTPUTS: usize = 6;

/// `(x - mean) * weights' + offsets`: a projection or a linear model.
#[derive(Clone)]
pub struct Linear {
    pub mean: Vec<f64>,
    /// A row for each output.
    pub weights: Vec<f64>,
    pub offsets: Vec<f64>,
}

impl Linear {
    /// The one model that applies this and then `next`.
    pub fn then(&self, next: &Self) -> Result<Self> {
        let (own, outer) = (Rows::new(&self.weights, self.mean.len())?, Rows::new(&next.weights, self.offsets.len())?);
        let offsets = apply(outer.like(&self.offsets), &next.mean, &next.weights, &next.offsets)?;
        Ok(Self { mean: self.mean.clone(), weights: product(view(outer), view(own)), offsets })
    }
}

pub fn apply(x: Rows, mean: &[f64], weights: &[f64], offsets: &[f64]) -> Result<Vec<f64>> {
    let fits = mean.len() == x.cols() && weights.len() == offsets.len() * x.cols();
    ensure!(fits, "the model was fitted on {} columns, and is given {}", mean.len(), x.cols());
    if offsets.len() <= FEW_OUTPUTS {
        return Ok(row_by_row(x, mean, x.like(weights), offsets));
    }
    if mean.iter().all(|&centre| centre == 0.0) {
        return Ok(affine(x, weights, offsets));
    }
    Ok(affine(x.like(&x.minus(mean)), weights, offsets))
}

#[multiversion(targets = "simd")]
fn row_by_row(x: Rows, mean: &[f64], weights: Rows, offsets: &[f64]) -> Vec<f64> {
    let (mut out, cols) = (vec![0.0; x.rows() * offsets.len()], x.cols());
    for (row, out) in x.iter().zip(out.chunks_exact_mut(offsets.len().max(1))) {
        for (output, (out, offset)) in out.iter_mut().zip(offsets).enumerate() {
            let term = |value: f64, mean: f64, weight: f64| (value - mean) * weight;
            *out = lanes::sum_triples(&row[..cols], &mean[..cols], weights.row(output), term) + offset;
        }
    }
    out
}

/// `x * weights' + offsets`, for `weights` with a row as wide as `x` for each offset.
pub fn affine(x: Rows, weights: &[f64], offsets: &[f64]) -> Vec<f64> {
    let mut out = dots(x, x.like(weights));
    out.iter_mut().zip(offsets.iter().cycle()).for_each(|(value, offset)| *value += offset);
    out
}

/// Each row less the sum of `directions`, each times the score that its row of `weights` gives to `x - mean`.
pub fn deflate(x: Rows, mean: &[f64], weights: &[f64], directions: &[f64]) -> Result<Vec<f64>> {
    ensure!(directions.len() == weights.len(), "each direction needs a row of weights");
    let count = weights.len() / x.cols();
    let scores = apply(x, mean, weights, &vec![0.0; count])?;
    let mut out = product(view(Rows::new(&scores, count)?), view(x.like(directions)));
    out.iter_mut().zip(x.values()).for_each(|(out, value)| *out = value - *out);
    Ok(out)
}
