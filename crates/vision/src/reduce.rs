//! Shrinks a photo by less than four times. It rounds as libvips does, so that a photo's features do not depend on
//! which of the two resampled it.

use crate::{
    Photo,
    turn::{SWAP_AXES, turn_photo},
};
use multiversion::multiversion;
use sg_core::{Result, ensure};
use std::f64::consts::PI;

/// Positions are rounded to this share of a pixel.
const PHASES: usize = 64;
const WEIGHT_BITS: u32 = 12;
/// Wanted rows that go through both passes together, and so stay in the cache.
const BAND: usize = 64;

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
    let (rows, columns) = (taps_of(down, kernel, photo.height), taps_of(across, kernel, photo.width));
    let room = |width: usize| vec![0; 3 * width * BAND.min(down.length)];
    let (mut low, mut swapped, mut small) = (room(photo.width), room(photo.width), room(across.length));
    // Whole rows fill vectors, so the second pass is also made downwards.
    for (rows, out) in rows.chunks(BAND).zip(out.chunks_mut(3 * BAND * across.length)) {
        let (height, bytes) = (rows.len(), 3 * photo.width * rows.len());
        let (low, swapped, small) = (&mut low[..bytes], &mut swapped[..bytes], &mut small[..out.len()]);
        reduce_down(photo, rows, low);
        turn_photo(Photo::new(low, photo.width, height)?, SWAP_AXES, swapped)?;
        reduce_down(Photo::new(swapped, height, photo.width)?, &columns, small);
        turn_photo(Photo::new(small, height, across.length)?, SWAP_AXES, out)?;
    }
    Ok(())
}

/// The given rows that make one wanted row, each with its weight.
type Taps = Vec<(usize, i16)>;

/// For each wanted pixel, when `count` are given.
fn taps_of(Axis { ratio, given, start, length }: Axis, kernel: Kernel, count: usize) -> Vec<Taps> {
    // libvips is given the inverse, whose last bit can tip a weight.
    let ratio = ratio.recip().recip();
    let reach = if ratio == 1.0 { 0 } else { (kernel.reach() * ratio).round_ties_even() as usize };
    let weights_at = |phase: usize| {
        let centre = phase as f64 / PHASES as f64 + reach as f64 - 0.5;
        let weights = (0..=2 * reach).map(|tap| kernel.at((tap as f64 - centre) / ratio));
        let total: f64 = weights.clone().sum();
        Vec::from_iter(weights.map(|weight| (weight / total * f64::from(1 << WEIGHT_BITS)) as i16))
    };
    let mut phases = vec![None; PHASES + 1];
    let taps = |y: usize| {
        let position = (y as f64 + 0.5) * ratio;
        let phase = ((position.fract() * 2.0 * PHASES as f64) as usize).div_ceil(2);
        let row = |tap: usize| (position as usize + tap).saturating_sub(reach + given).min(count - 1);
        let mut taps =
            Vec::from_iter((0..).map(row).zip(phases[phase].get_or_insert_with(|| weights_at(phase)).iter().copied()));
        taps.retain(|&(_, weight)| weight != 0);
        taps
    };
    (start..start + length).map(taps).collect()
}

#[multiversion(targets = "simd")]
fn reduce_down(photo: Photo, rows: &[Taps], out: &mut [u8]) {
    let (stride, bytes) = (3 * photo.width, photo.pixels.as_flattened());
    for (taps, out) in rows.iter().zip(out.chunks_exact_mut(stride)) {
        if stride < RUN {
            out.iter_mut().enumerate().for_each(|(at, out)| [*out] = mixed(&bytes[at..], stride, taps));
            continue;
        }
        // The last run overlaps the one before it.
        for at in (0..stride).step_by(RUN).map(|at| at.min(stride - RUN)) {
            out[at..][..RUN].copy_from_slice(&mixed::<RUN>(&bytes[at..], stride, taps));
        }
    }
}

/// Bytes whose sums stay in registers.
const RUN: usize = 64;

#[inline(always)]
fn mixed<const BYTES: usize>(bytes: &[u8], stride: usize, taps: &Taps) -> [u8; BYTES] {
    let mut sums = [1 << (WEIGHT_BITS - 1); BYTES];
    for &(row, weight) in taps {
        let bytes: &[u8; BYTES] = bytes[row * stride..].first_chunk().expect("the run lies within its row");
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
