//! Maps in which each band depends only on those near it. Past an end of the spectrum, its last value repeats.
//!
//! Weights have a row for each place in the window, from its lowest band up, and a column for each band.

use crate::shrinkage::solve_shifted;
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// A band in which the rows hardly vary is penalised as if it had this share of the mean variance.
const LEAST_VARIANCE: f64 = 1e-3;

#[inline(always)]
fn pad(row: &[f64], reach: usize, padded: &mut Vec<f64>) {
    padded.clear();
    padded.resize(reach, row[0]);
    padded.extend_from_slice(row);
    padded.resize(row.len() + 2 * reach, row[row.len() - 1]);
}

#[inline(always)]
fn add_products(sums: &mut [f64], a: &[f64], b: &[f64]) {
    for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
        *sum += a * b;
    }
}

#[multiversion(targets = "simd")]
pub fn apply(x: Rows, weights: &[f64], offsets: &[f64]) -> Result<Vec<f64>> {
    let (cols, window) = (x.cols(), weights.len() / x.cols());
    let fits = offsets.len() == cols && weights.len() == window * cols && window % 2 == 1;
    ensure!(fits, "the map was fitted on {} bands, and is given {cols}", offsets.len());
    let (mut out, mut padded) = (offsets.repeat(x.rows()), Vec::new());
    for (out, row) in out.chunks_exact_mut(cols).zip(x.iter()) {
        pad(row, window / 2, &mut padded);
        for (place, weights) in weights.chunks_exact(cols).enumerate() {
            for ((out, weight), value) in out.iter_mut().zip(weights).zip(&padded[place..]) {
                *out += weight * value;
            }
        }
    }
    Ok(out)
}

/// For each band, the ridge regression of centred `y` on the centred `x` within `reach` bands of it. Each also learns
/// from the bands within `pool` of it. `ridge` is in units of the window's mean variance.
#[multiversion(targets = "simd")]
pub fn fit(x: Rows, y: Rows, reach: usize, pool: usize, ridge: f64) -> Result<Vec<f64>> {
    ensure!(x.rows() == y.rows() && x.cols() == y.cols(), "both sides need the same rows and bands");
    ensure!(x.rows() >= 2, "a regression needs at least 2 rows, and there are {}", x.rows());
    x.require_finite()?;
    y.require_finite()?;
    let (cols, window) = (x.cols(), 2 * reach + 1);
    let (square, size) = (window * window, window * window + window);
    let (x_centred, y_centred, mut padded) = (x.centred(), y.centred(), Vec::new());
    // Neighbouring windows share their products, so each pair of bands is summed once, by how far apart they are.
    let width = cols + 2 * reach;
    let (mut by_lag, mut with_target) = (vec![0.0; window * width], vec![0.0; window * cols]);
    for (row, targets) in x_centred.chunks_exact(cols).zip(y_centred.chunks_exact(cols)) {
        pad(row, reach, &mut padded);
        for lag in 0..window {
            add_products(&mut by_lag[lag * width..], &padded, &padded[lag..]);
            add_products(&mut with_target[lag * cols..], targets, &padded[lag..]);
        }
    }
    // After a row of zeros, the running totals of each band's cross-products.
    let mut totals = vec![0.0; (cols + 1) * size];
    for band in 0..cols {
        let (before, sums) = totals[band * size..].split_at_mut(size);
        for first in 0..window {
            for second in 0..window {
                sums[first * window + second] = by_lag[first.abs_diff(second) * width + band + first.min(second)];
            }
            sums[square + first] = with_target[first * cols + band];
        }
        lanes::add_scaled(sums, 1.0, before);
    }
    let least = LEAST_VARIANCE * lanes::dot(&x_centred, &x_centred) / cols as f64;
    let mut weights = vec![0.0; window * cols];
    for band in (0..cols).filter(|_| least > 0.0) {
        let (first, end) = (band.saturating_sub(pool), cols.min(band + pool + 1));
        let sums: Vec<f64> = (0..size).map(|cell| totals[end * size + cell] - totals[first * size + cell]).collect();
        let variance = sums[..square].iter().step_by(window + 1).sum::<f64>() / window as f64;
        let solved = solve_shifted(&sums[..square], window, ridge * variance.max(least), &sums[square..])?;
        for (place, weight) in solved.into_iter().enumerate() {
            weights[place * cols + band] = weight;
        }
    }
    Ok(weights)
}
