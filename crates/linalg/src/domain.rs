//! How far rows lie from the training ones.

use crate::products::dots;
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Rows are scaled about this many values at a time, which the processor's cache holds.
const BLOCK_VALUES: usize = 1 << 14;
/// Each product reads all the components.
const FEWEST_ROWS: usize = 16;

/// How many values of `x` to take at a time.
pub fn block_of(x: Rows) -> usize {
    BLOCK_VALUES.div_ceil(x.cols()).max(FEWEST_ROWS) * x.cols()
}

/// Principal components of `(x - mean) * gains`.
pub struct Subspace<'a> {
    pub mean: &'a [f64],
    pub gains: &'a [f64],
    /// Unit rows, one for each variance.
    pub components: &'a [f64],
    pub variances: &'a [f64],
}

/// For each row, Hotelling's T2 within the subspace and then Q, its squared distance from it.
pub fn distances(x: Rows, subspace: &Subspace) -> Result<Vec<f64>> {
    let (mut out, mut copy) = (Vec::with_capacity(2 * x.rows()), Vec::new());
    for block in x.values().chunks(block_of(x)) {
        block.clone_into(&mut copy);
        add_distances(&mut copy, x.cols(), subspace, &mut out)?;
    }
    Ok(out)
}

/// `distances` for rows of `cols` values, which it overwrites.
#[multiversion(targets = "simd")]
pub fn add_distances(values: &mut [f64], cols: usize, subspace: &Subspace, out: &mut Vec<f64>) -> Result<()> {
    let Subspace { mean, gains, components, variances } = *subspace;
    let count = variances.len();
    let fits = mean.len() == cols && gains.len() == cols && components.len() == count * cols;
    ensure!(fits, "the components were fitted on {} columns, and are given {cols}", mean.len());
    for row in values.chunks_exact_mut(cols) {
        row.iter_mut().zip(mean).zip(gains).for_each(|((value, mean), gain)| *value = (*value - mean) * gain);
    }
    let (scaled, precisions) = (Rows::new(values, cols)?, Vec::from_iter(variances.iter().map(|own| own.recip())));
    let scores = dots(scaled, scaled.like(components));
    for (place, row) in scaled.iter().enumerate() {
        let scores = &scores[place * count..][..count];
        let residual = lanes::dot(row, row) - lanes::dot(scores, scores);
        out.push(lanes::sum_pairs(scores, &precisions, |score, precision| score * score * precision));
        out.push(if residual < 0.0 { 0.0 } else { residual });
    }
    Ok(())
}
