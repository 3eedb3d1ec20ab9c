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
    if is_zero(mean) {
        return Ok(affine(x, weights, offsets));
    }
    Ok(affine(x.like(&x.minus(mean)), weights, offsets))
}

fn is_zero(mean: &[f64]) -> bool {
    mean.iter().all(|&centre| centre == 0.0)
}

#[multiversion(targets = "simd")]
fn row_by_row(x: Rows, mean: &[f64], weights: Rows, offsets: &[f64]) -> Vec<f64> {
    let mut out = Vec::with_capacity(x.rows() * offsets.len());
    // Centred a block at a time: reading a short row straight after writing it would wait for the stores.
    let (mut centred, is_centred) = (vec![0.0; 1024usize.next_multiple_of(x.cols())], is_zero(mean));
    for mut block in x.values().chunks(centred.len()) {
        if !is_centred {
            for (row, centred) in block.chunks_exact(x.cols()).zip(centred.chunks_exact_mut(x.cols())) {
                lanes::subtract(row, mean, centred);
            }
            block = &centred[..block.len()];
        }
        for row in block.chunks_exact(x.cols()) {
            for (output, offset) in offsets.iter().enumerate() {
                out.push(lanes::dot(row, weights.row(output)) + offset);
            }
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
