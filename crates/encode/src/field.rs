//! A spectrum as a square image, already resized.
//!
//! The full bands x bands field is never built. Angular fields have rank two and a transition field has the rank of
//! its bins, so their factors are resized instead; a recurrence plot is summed in one sweep over the sorted values.

use crate::{recurrence::Recurrence, resize::Resize};
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure};

#[derive(Clone, Copy)]
pub enum Kind {
    Gasf,
    Gadf,
    Mtf {
        bins: usize,
    },
    /// With a threshold, given as a share of the spectrum's range: 1 where two bands are closer than it, else 0.
    Recurrence {
        threshold: Option<f64>,
    },
}

/// Writes a `size` x `size` field for each spectrum; that of a flat or non-finite spectrum is NaN.
/// `unit_range` maps the range that the kind of field can take onto 0..1.
pub fn encode(spectra: Rows, kind: Kind, size: usize, unit_range: bool, out: &mut [f32]) -> Result<()> {
    ensure!(size > 0, "size must be at least 1, and is 0");
    ensure!(spectra.cols() >= 2, "a field needs at least 2 bands, and there is 1");
    ensure!(out.len() == spectra.rows() * size * size, "the output must hold {} values", spectra.rows() * size * size);
    if let Kind::Mtf { bins } = kind {
        ensure!((2..=spectra.cols()).contains(&bins), "bins must be from 2 to {}, and is {bins}", spectra.cols());
    }
    let resize = Resize::new(spectra.cols(), size);
    let mut recurrence = None;
    for (spectrum, out) in spectra.iter().zip(out.chunks_exact_mut(size * size)) {
        let (low, high) = spectrum.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
        if !spectrum.iter().all(|value| value.is_finite()) || high - low <= crate::FLAT * high.abs() {
            out.fill(f32::NAN);
            continue;
        }
        let scaled: Vec<f64> = spectrum.iter().map(|value| (value - low) / (high - low)).collect();
        match kind {
            Kind::Gasf | Kind::Gadf => angular(&scaled, matches!(kind, Kind::Gasf), unit_range, &resize, out),
            Kind::Mtf { bins } => transitions(spectrum, bins, &resize, out),
            Kind::Recurrence { threshold } => {
                let gain = if unit_range || threshold.is_some() { 1.0 } else { high - low };
                recurrence.get_or_insert_with(|| Recurrence::new(&resize, spectra.cols())).plot(
                    &scaled,
                    threshold.map(|share| share as f32),
                    gain,
                    out,
                );
            }
        }
    }
    Ok(())
}

fn angular(scaled: &[f64], summation: bool, unit_range: bool, resize: &Resize, out: &mut [f32]) {
    let cos: Vec<f64> = scaled.iter().map(|value| 2.0 * value - 1.0).collect();
    let sin: Vec<f64> = cos.iter().map(|cos| (1.0 - cos * cos).max(0.0).sqrt()).collect();
    let (cos, sin) = (resize.apply(&cos), resize.apply(&sin));
    let (gain, offset) = if unit_range { (0.5, 0.5) } else { (1.0, 0.0) };
    let (first, second) = if summation { (&cos, &sin) } else { (&sin, &cos) };
    let left: Vec<f64> =
        first.iter().map(|value| gain * value).chain(second.iter().map(|value| -gain * value)).collect();
    sum_of_outer_products(&left, &[cos, sin].concat(), offset, resize, out);
}

fn transitions(spectrum: &[f64], bins: usize, resize: &Resize, out: &mut [f32]) {
    let mut sorted = spectrum.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    // A value is above an interpolated quantile exactly when it is above the order statistic under that quantile.
    let edges: Vec<f64> = (1..bins).map(|edge| sorted[edge * (sorted.len() - 1) / bins]).collect();
    let bin_of: Vec<usize> = spectrum.iter().map(|value| edges.iter().filter(|edge| *edge < value).count()).collect();
    let mut counts = vec![0.0; bins * bins];
    for pair in bin_of.windows(2) {
        counts[pair[0] * bins + pair[1]] += 1.0;
    }
    let width = resize.padded;
    let mut shares = vec![0.0; bins * width];
    resize.for_each_tap(|output, source, weight| shares[bin_of[source] * width + output] += weight);
    let mut reached = vec![0.0; bins * width];
    for (counts, reached) in counts.chunks_exact(bins).zip(reached.chunks_exact_mut(width)) {
        let total: f64 = counts.iter().sum();
        for (count, shares) in counts.iter().zip(shares.chunks_exact(width)).filter(|(count, _)| **count > 0.0) {
            sg_core::lanes::add_scaled(reached, count / total, shares);
        }
    }
    sum_of_outer_products(&shares, &reached, 0.0, resize, out);
}

#[multiversion(targets = "simd")]
fn sum_of_outer_products(left: &[f64], right: &[f64], offset: f32, resize: &Resize, out: &mut [f32]) {
    let width = resize.padded;
    let right: Vec<f32> = right.iter().map(|&value| value as f32).collect();
    let mut line = vec![0.0; width];
    for (y, out) in out.chunks_exact_mut(resize.size).enumerate() {
        line.fill(offset);
        for (left, right) in left.chunks_exact(width).zip(right.chunks_exact(width)) {
            let factor = left[y] as f32;
            if factor != 0.0 {
                line.iter_mut().zip(right).for_each(|(sum, right)| *sum += factor * right);
            }
        }
        out.copy_from_slice(&line[..resize.size]);
    }
}
