//! Corrections of each spectrum's level and scale. A row that cannot be corrected becomes NaN.

use crate::rewrite::Rewrite;
use multiversion::multiversion;
use sg_core::{Result, ensure, lanes};

#[inline(always)]
fn mean_and_squares(row: &[f64]) -> (f64, f64) {
    let mean = lanes::sum(row, |value| value) / row.len() as f64;
    let squares = lanes::sum(row, |value| (value - mean) * (value - mean));
    let flat = (squares / row.len() as f64).sqrt() <= crate::FLAT * mean.abs();
    (mean, if flat { f64::NAN } else { squares })
}

/// Standard normal variate.
#[multiversion(targets = "simd")]
pub fn snv(values: Rewrite, bands: usize) -> Result<()> {
    ensure!(bands >= 2, "SNV needs at least 2 bands, and there is {bands}");
    values.rescale(
        bands,
        #[inline(always)]
        |row| {
            let (mean, squares) = mean_and_squares(row);
            [mean, ((bands - 1) as f64 / squares).sqrt(), 0.0]
        },
    )
}

/// Multiplicative scatter correction: undoes the line that best maps `reference` onto each row.
#[multiversion(targets = "simd")]
pub fn msc(values: Rewrite, reference: &[f64]) -> Result<()> {
    let (level, spread) = mean_and_squares(reference);
    ensure!(!spread.is_nan(), "the reference spectrum is flat, so nothing can be regressed on it");
    values.rescale(
        reference.len(),
        #[inline(always)]
        |row| {
            let (mean, squares) = mean_and_squares(row);
            let covariation = lanes::sum_pairs(row, reference, |value, reference| (value - mean) * (reference - level));
            let related = covariation.abs() > 1e-9 * (squares * spread).sqrt();
            [mean, if related { spread / covariation } else { f64::NAN }, level]
        },
    )
}

/// Scales to unit length.
#[multiversion(targets = "simd")]
pub fn l2(values: Rewrite, bands: usize) -> Result<()> {
    values.rescale(
        bands,
        #[inline(always)]
        |row| [0.0, 1.0 / lanes::dot(row, row).sqrt(), 0.0],
    )
}
