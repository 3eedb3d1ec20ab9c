//! Savitzky-Golay by a polynomial fit on the true axis, so that uneven spacing gives right derivatives.

use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};
use std::ops::Range;

const BLOCK: usize = 16;
/// A step this many times its neighbours is a gap between two cropped ranges, which no window should bridge.
const GAP: f64 = 5.0;

pub struct SavGol {
    window: usize,
    /// For each band, where its window starts and its `window` weights.
    starts: Vec<usize>,
    weights: Vec<f64>,
    /// Runs of `BLOCK` bands whose windows slide by one, with the offset of their weights in `block_weights`.
    blocks: Vec<(usize, usize)>,
    block_weights: Vec<[f64; BLOCK]>,
    /// The bands in no block.
    singles: Vec<usize>,
}

impl SavGol {
    pub fn new(axis: &[f64], window: usize, order: usize, derivative: usize) -> Result<Self> {
        ensure!(window % 2 == 1, "window must be odd, and is {window}");
        ensure!(window <= axis.len(), "window must be at most the {} bands, and is {window}", axis.len());
        ensure!(order < window, "order must be below the window of {window}, and is {order}");
        ensure!(derivative <= order, "derivative must be at most the order of {order}, and is {derivative}");
        ensure!(axis.windows(2).all(|pair| pair[0] < pair[1]), "the axis must ascend");
        let (mut starts, mut weights) = (Vec::new(), Vec::new());
        for run in unbroken_runs(axis, window) {
            for band in run.clone() {
                let start = band.saturating_sub(window / 2).clamp(run.start, run.end - window);
                let offsets = |start: usize, band: usize| axis[start..][..window].iter().map(move |at| at - axis[band]);
                if starts.last().is_some_and(|&last| offsets(last, band - 1).eq(offsets(start, band))) {
                    weights.extend_from_within(weights.len() - window..);
                } else {
                    weights.extend(fit_weights(&axis[start..][..window], axis[band], order, derivative));
                }
                starts.push(start);
            }
        }
        let mut filter = Self { window, starts, weights, blocks: vec![], block_weights: vec![], singles: vec![] };
        filter.group_into_blocks();
        Ok(filter)
    }

    fn group_into_blocks(&mut self) {
        let mut band = 0;
        while band < self.starts.len() {
            if !(1..BLOCK).all(|lane| self.starts.get(band + lane) == Some(&(self.starts[band] + lane))) {
                self.singles.push(band);
                band += 1;
                continue;
            }
            let weights = &self.weights[band * self.window..];
            // On an even axis the first block's weights serve every block, and so stay in the nearest cache.
            let shared = self.blocks.first().is_some_and(|&(first, _)| {
                let first = &self.weights[first * self.window..][..BLOCK * self.window];
                let size = first.iter().fold(0.0, |size, weight| weight.abs().max(size));
                first.iter().zip(weights).all(|(a, b)| (a - b).abs() <= 1e-11 * size)
            });
            self.blocks.push((band, if shared { 0 } else { self.block_weights.len() }));
            if !shared {
                let taps = (0..self.window).map(|tap| std::array::from_fn(|lane| weights[lane * self.window + tap]));
                self.block_weights.extend(taps);
            }
            band += BLOCK;
        }
    }

    pub fn apply(&self, spectra: Rows, out: &mut [f64]) -> Result<()> {
        ensure!(
            spectra.cols() == self.starts.len(),
            "the axis has {} bands and the spectra {}",
            self.starts.len(),
            spectra.cols()
        );
        ensure!(
            out.len() == spectra.values().len(),
            "the output must hold {} values, not {}",
            spectra.values().len(),
            out.len()
        );
        filter_rows(self, spectra, out);
        Ok(())
    }
}

#[multiversion(targets = "simd")]
fn filter_rows(filter: &SavGol, spectra: Rows, out: &mut [f64]) {
    let window = filter.window;
    for (row, out) in spectra.iter().zip(out.chunks_exact_mut(spectra.cols())) {
        for &(band, offset) in &filter.blocks {
            let mut sums = [0.0; BLOCK];
            let inputs = row[filter.starts[band]..].windows(BLOCK);
            for (weights, inputs) in filter.block_weights[offset..][..window].iter().zip(inputs) {
                for lane in 0..BLOCK {
                    sums[lane] += weights[lane] * inputs[lane];
                }
            }
            out[band..][..BLOCK].copy_from_slice(&sums);
        }
        for &band in &filter.singles {
            out[band] = lanes::dot(&filter.weights[band * window..][..window], &row[filter.starts[band]..][..window]);
        }
    }
}

/// Splits the axis at gaps, wherever both sides can still hold a window.
fn unbroken_runs(axis: &[f64], window: usize) -> Vec<Range<usize>> {
    let step = |band: usize| axis[band] - axis[band - 1];
    let shortest = window.max(2);
    let (mut runs, mut start) = (Vec::new(), 0);
    for band in shortest..=axis.len().saturating_sub(shortest) {
        if band - start >= shortest && step(band) > GAP * step(band - 1).max(step(band + 1)) {
            runs.push(start..band);
            start = band;
        }
    }
    runs.push(start..axis.len());
    runs
}

/// The weights that give the least-squares polynomial's derivative at `at`. They come from polynomials made
/// orthonormal on the window, which stay accurate at orders where the normal equations do not.
fn fit_weights(points: &[f64], at: f64, order: usize, derivative: usize) -> Vec<f64> {
    let size = points.len();
    let span = if size > 1 { points[size - 1] - points[0] } else { 1.0 };
    let offsets: Vec<f64> = points.iter().map(|point| (point - at) / span).collect();
    let unit = (1..=derivative).map(|k| k as f64 / span).product::<f64>();
    let mut weights = vec![0.0; size];
    // A polynomial is its values on the window followed by its coefficients.
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for _ in 0..=order {
        let mut next = match basis.last() {
            None => [vec![1.0; size + 1], vec![0.0; order]].concat(),
            Some(last) => {
                let values = last.iter().zip(&offsets).map(|(value, offset)| value * offset);
                values.chain([0.0]).chain(last[size..size + order].iter().copied()).collect()
            }
        };
        for earlier in &basis {
            let overlap = lanes::dot(&next[..size], &earlier[..size]);
            lanes::add_scaled(&mut next, -overlap, earlier);
        }
        let norm = lanes::dot(&next[..size], &next[..size]).sqrt();
        next.iter_mut().for_each(|value| *value /= norm);
        lanes::add_scaled(&mut weights, unit * next[size + derivative], &next);
        basis.push(next);
    }
    weights
}
