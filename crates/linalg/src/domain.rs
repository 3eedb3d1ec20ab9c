//! How far rows lie from the training ones.

use crate::products::dots;
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Rows are scaled about this many values at a time, which the processor's cache holds.
const BLOCK_VALUES: usize = 1 << 15;
/// Each product reads all the components.
const FEWEST_ROWS: usize = 16;

/// Principal components of `(x - mean) * gains`.
pub struct Subspace<'a> {
    pub mean: &'a [f64],
    pub gains: &'a [f64],
    /// Unit rows, one for each variance.
    pub components: &'a [f64],
    pub variances: &'a [f64],
}

/// For each row, Hotelling's T2 within the subspace and then Q, its squared distance from it.
#[multiversion(targets = "simd")]
pub fn distances(x: Rows, subspace: &Subspace) -> Result<Vec<f64>> {
    let Subspace { mean, gains, components, variances } = *subspace;
    let (cols, count) = (x.cols(), variances.len());
    let fits = mean.len() == cols && gains.len() == cols && components.len() == count * cols;
    ensure!(fits, "the components were fitted on {} columns, and are given {cols}", mean.len());
    let mut out = Vec::with_capacity(2 * x.rows());
    let mut scaled = Vec::new();
    for block in x.values().chunks(BLOCK_VALUES.div_ceil(cols).max(FEWEST_ROWS) * cols) {
        scaled.resize(block.len(), 0.0);
        for (scaled, row) in scaled.chunks_exact_mut(cols).zip(block.chunks_exact(cols)) {
            for (((scaled, value), mean), gain) in scaled.iter_mut().zip(row).zip(mean).zip(gains) {
                *scaled = (value - mean) * gain;
            }
        }
        let scores = dots(x.like(&scaled), x.like(components));
        for (place, row) in scaled.chunks_exact(cols).enumerate() {
            let scores = &scores[place * count..][..count];
            let residual = lanes::dot(row, row) - lanes::dot(scores, scores);
            out.push(lanes::sum_pairs(scores, variances, |score, variance| score * score / variance));
            out.push(if residual < 0.0 { 0.0 } else { residual });
        }
    }
    Ok(out)
}
