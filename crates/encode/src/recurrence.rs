//! A resized recurrence plot, in time that grows with the bands rather than with their pairs.
//!
//! An output column's mean distance from a value is linear in that value, and bends at each of the column's bands. So
//! the bands are visited in order of value, and each changes the lines of only the few columns that it feeds.

use crate::resize::{BLOCK, Resize};
use multiversion::multiversion;
use sg_core::float::Cpu;

/// Adding weights and taking them off again leaves less than this, where the plot should be exactly 0.
const RESIDUE: f64 = 1e-13;

pub struct Recurrence {
    size: usize,
    padded: usize,
    /// Band by band, the outputs that it feeds and its weight in each.
    feeds: Vec<(usize, f64)>,
    /// Where each band begins in `feeds`.
    starts: Vec<usize>,
}

/// A number for each output column, summed in f64 and read in f32.
struct Sums {
    exact: Vec<f64>,
    rounded: Vec<f32>,
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, feeds: &[(usize, f64)], factor: f64) {
        for &(output, weight) in feeds {
            self.exact[output] += factor * weight;
            self.rounded[output] = if self.exact[output].abs() < RESIDUE { 0.0 } else { self.exact[output] as f32 };
        }
    }
}

impl Recurrence {
    pub fn new(resize: &Resize, bands: usize) -> Self {
        let mut starts = vec![0; bands + 1];
        resize.for_each_tap(|_, source, weight| starts[source] += usize::from(weight > 0.0));
        (0..bands).for_each(|band| starts[band + 1] += starts[band]);
        // `starts` now has each band's end, and filling backwards brings it to the start.
        let mut feeds = vec![(0, 0.0); starts[bands]];
        resize.for_each_tap(|output, source, weight| {
            if weight > 0.0 {
                starts[source] -= 1;
                feeds[starts[source]] = (output, weight);
            }
        });
        Self { size: resize.size, padded: resize.padded, feeds, starts }
    }

    fn feeds_of(&self, band: usize) -> &[(usize, f64)] {
        &self.feeds[self.starts[band]..self.starts[band + 1]]
    }

    /// `scaled` runs from 0 to 1, and the plot is multiplied by `gain`.
    pub fn plot(&self, scaled: &[f64], threshold: Option<f32>, gain: f64, out: &mut [f32]) {
        // Values that are not negative order as their bits do.
        let key = |(band, &value): (usize, &f64)| u64::from((value as f32).abs().to_bits()) << 32 | band as u64;
        let mut keys = Vec::from_iter(scaled.iter().enumerate().map(key));
        keys.sort_unstable();
        let band = |&key: &u64| (f32::from_bits((key >> 32) as u32), self.feeds_of(key as u32 as usize));
        let upper = sweep(&Vec::from_iter(keys.iter().map(band)), threshold, self.padded);
        let gain = gain as f32;
        for (y, out) in out.chunks_exact_mut(self.size).enumerate() {
            let (left, right) = out.split_at_mut(y);
            let shown = |sum: f32| gain * sum.clamp(0.0, 1.0);
            left.iter_mut().zip(upper.chunks_exact(self.padded)).for_each(|(out, row)| *out = shown(row[y]));
            right.iter_mut().zip(&upper[y * self.padded + y..]).for_each(|(out, &sum)| *out = shown(sum));
        }
    }
}

/// The plot from its diagonal rightwards, given each band's value and feeds in ascending order.
#[multiversion(targets = "simd")]
fn sweep(bands: &[(f32, &[(usize, f64)])], threshold: Option<f32>, width: usize) -> Vec<f32> {
    let [mut slopes, mut levels] = [0; 2].map(|_| Sums { exact: vec![0.0; width], rounded: vec![0.0; width] });
    let mut upper = vec![0.0; width * width];
    for &(value, feeds) in if threshold.is_none() { bands } else { &[] } {
        slopes.add(feeds, -1.0);
        levels.add(feeds, value.into());
    }
    // With a threshold, the bands that are within it.
    let mut near = 0..0;
    for &(value, feeds) in bands {
        if let Some(threshold) = threshold {
            while near.end < bands.len() && bands[near.end].0 - value < threshold {
                levels.add(bands[near.end].1, 1.0);
                near.end += 1;
            }
            while !near.is_empty() && value - bands[near.start].0 >= threshold {
                levels.add(bands[near.start].1, -1.0);
                near.start += 1;
            }
        }
        for &(y, weight) in feeds {
            let first = y / BLOCK * BLOCK;
            let row = &mut upper[y * width..][first..width];
            add_line(sg_core::cpu!(), row, weight as f32, value, &slopes.rounded[first..], &levels.rounded[first..]);
        }
        if threshold.is_none() {
            slopes.add(feeds, 2.0);
            levels.add(feeds, -2.0 * f64::from(value));
        }
    }
    upper
}

#[inline(always)]
fn add_line(cpu: Cpu, row: &mut [f32], weight: f32, value: f32, slopes: &[f32], levels: &[f32]) {
    let lines = slopes.as_chunks::<BLOCK>().0.iter().zip(levels.as_chunks::<BLOCK>().0);
    for (row, (slopes, levels)) in row.as_chunks_mut::<BLOCK>().0.iter_mut().zip(lines) {
        // In a copy, which the compiler knows to be apart from the lines.
        let mut sums = *row;
        for x in 0..BLOCK {
            sums[x] = cpu.mul_add(weight, cpu.mul_add(slopes[x], value, levels[x]), sums[x]);
        }
        *row = sums;
    }
}
