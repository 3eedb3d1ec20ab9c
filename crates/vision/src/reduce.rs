//! Shrinks a photo by less than four times. It rounds as libvips does, so that a photo's features do not depend on
//! which of the two resampled it.

use crate::{Photo, turn::turn_photo};
use multiversion::multiversion;
use sg_core::{Result, ensure};
use std::f64::consts::PI;

/// Positions are rounded to this share of a pixel.
const PHASES: usize = 64;
const WEIGHT_BITS: u32 = 12;
const SWAP_AXES: u8 = 4;

#[derive(Clone, Copy)]
pub enum Kernel {
    Linear,
    Lanczos,
}

impl Kernel {
    fn reach(self) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Lanczos => 3.0,
        }
    }

    fn at(self, distance: f64) -> f64 {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        match self {
            _ if distance.abs() >= self.reach() => 0.0,
            Self::Linear => 1.0 - distance.abs(),
            Self::Lanczos => sinc(distance) * sinc(distance / 3.0),
        }
    }
}

/// One direction of the frame.
#[derive(Clone, Copy)]
pub struct Axis {
    /// Pixels in, for each pixel out.
    pub ratio: f64,
    /// Where the given pixels start in the large frame.
    pub given: usize,
    /// The wanted pixels of the small frame.
    pub start: usize,
    pub length: usize,
}

pub fn reduce(photo: Photo, across: Axis, down: Axis, kernel: Kernel, out: &mut [u8]) -> Result<()> {
    ensure!([across, down].iter().all(|axis| (1.0..4.0).contains(&axis.ratio)), "a ratio is not from 1 to 4");
    ensure!(!out.is_empty() && out.len() == 3 * across.length * down.length, "the output is not of the wanted size");
    // Whole rows fill vectors, so the second pass is also made downwards.
    let low = reduce_down(photo, down, kernel);
    let mut swapped = vec![0; low.len()];
    turn_photo(Photo::new(&low, photo.width, down.length)?, SWAP_AXES, &mut swapped)?;
    let small = reduce_down(Photo::new(&swapped, down.length, photo.width)?, across, kernel);
    turn_photo(Photo::new(&small, down.length, across.length)?, SWAP_AXES, out)
}

#[multiversion(targets = "simd")]
fn reduce_down(photo: Photo, Axis { ratio, given, start, length }: Axis, kernel: Kernel) -> Vec<u8> {
    // libvips is given the inverse, whose last bit can tip a weight.
    let ratio = ratio.recip().recip();
    let reach = if ratio == 1.0 { 0 } else { (kernel.reach() * ratio).round_ties_even() as usize };
    let weights_at = |phase: usize| {
        let centre = phase as f64 / PHASES as f64 + reach as f64 - 0.5;
        let weights = (0..=2 * reach).map(|tap| kernel.at((tap as f64 - centre) / ratio));
        let total: f64 = weights.clone().sum();
        Vec::from_iter(weights.map(|weight| (weight / total * f64::from(1 << WEIGHT_BITS)) as i16))
    };
    let (stride, bytes) = (3 * photo.width, photo.pixels.as_flattened());
    let (mut out, mut phases) = (vec![0; stride * length], vec![None; PHASES + 1]);
    let mut taps = Vec::new();
    for (y, out) in (start..).zip(out.chunks_exact_mut(stride)) {
        let position = (y as f64 + 0.5) * ratio;
        let phase = ((position.fract() * 2.0 * PHASES as f64) as usize).div_ceil(2);
        let row = |tap: usize| (position as usize + tap).saturating_sub(reach + given).min(photo.height - 1);
        let weights = phases[phase].get_or_insert_with(|| weights_at(phase)).iter().enumerate();
        taps.clear();
        taps.extend(weights.filter(|(_, weight)| **weight != 0).map(|(tap, &weight)| (row(tap) * stride, weight)));
        if stride < RUN {
            out.iter_mut().enumerate().for_each(|(at, out)| [*out] = mixed(&bytes[at..], &taps));
            continue;
        }
        // The last run overlaps the one before it.
        for at in (0..stride).step_by(RUN).map(|at| at.min(stride - RUN)) {
            out[at..][..RUN].copy_from_slice(&mixed::<RUN>(&bytes[at..], &taps));
        }
    }
    out
}

/// Bytes whose sums stay in registers.
const RUN: usize = 64;

#[inline(always)]
fn mixed<const BYTES: usize>(bytes: &[u8], taps: &[(usize, i16)]) -> [u8; BYTES] {
    let mut sums = [1 << (WEIGHT_BITS - 1); BYTES];
    for &(offset, weight) in taps {
        let bytes: &[u8; BYTES] = bytes[offset..].first_chunk().expect("the run lies within its row");
        for at in 0..BYTES {
            sums[at] += i32::from(weight) * i32::from(bytes[at]);
        }
    }
    let mut out = [0; BYTES];
    for at in 0..BYTES {
        out[at] = (sums[at] >> WEIGHT_BITS).clamp(0, 255) as u8;
    }
    out
}
