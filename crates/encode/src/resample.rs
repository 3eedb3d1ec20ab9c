//! Spectra on another grid, by the polynomial through the two to four nearest bands.

use sg_core::{Result, Rows, ensure};

/// Beside a step this many times longer or shorter, a curve could overshoot, so that band is not used.
const UNEVEN: f64 = 2.5;

/// The bands of `from` that give the value at `band`, and their weights.
fn stencil(from: &[f64], band: f64) -> Vec<(usize, f64)> {
    let upper = from.partition_point(|&other| other < band).clamp(1, from.len() - 1);
    let (lower, step) = (upper - 1, from[upper] - from[upper - 1]);
    if let Some(same) = [lower, upper].into_iter().find(|&place| from[place] == band) {
        return vec![(same, 1.0)];
    }
    // Beyond the ends a line goes on for one step, and is level after that.
    let at = band.clamp(from[lower] - step, from[upper] + step);
    let is_even = |a: usize, b: usize| (1.0 / UNEVEN..UNEVEN).contains(&((from[b] - from[a]) / step));
    let inside = (from[lower]..from[upper]).contains(&at);
    let first = lower - usize::from(inside && lower > 0 && is_even(lower - 1, lower));
    let last = upper + usize::from(inside && upper + 1 < from.len() && is_even(upper, upper + 1));
    let weight = |own: usize| {
        let others = (first..=last).filter(|&other| other != own);
        others.map(|other| (at - from[other]) / (from[own] - from[other])).product()
    };
    (first..=last).map(|place| (place, weight(place))).collect()
}

/// `from` is the axis of `spectra`, and ascends.
pub fn resample(spectra: Rows, from: &[f64], to: &[f64]) -> Result<Vec<f64>> {
    ensure!(spectra.cols() == from.len(), "the spectra have {} bands and their axis {}", spectra.cols(), from.len());
    ensure!(from.len() >= 2 && from.is_sorted_by(|a, b| a < b), "the axis must have 2 or more bands, and ascend");
    ensure!(from.iter().chain(to).all(|band| band.is_finite()), "every band must be a finite number");
    let stencils: Vec<_> = to.iter().map(|&band| stencil(from, band)).collect();
    let mut out = Vec::with_capacity(spectra.rows() * to.len());
    for row in spectra.iter() {
        out.extend(stencils.iter().map(|taps| taps.iter().map(|&(place, weight)| weight * row[place]).sum::<f64>()));
    }
    Ok(out)
}
