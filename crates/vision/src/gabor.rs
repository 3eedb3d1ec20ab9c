//! Mean and deviation of the Gabor magnitude, with scikit-image's kernels at bandwidth 1.
//!
//! Each kernel is a product of a vertical and a horizontal one, whose real taps are even and imaginary taps odd.
//! The two diagonal kernels differ in one sign, and share all their filtering.

use crate::subject::{Aligned, BLOCK, Block, REACH, Subject, block};
use bytemuck::cast_slice;
use multiversion::multiversion;
use sg_core::{float::Cpu, lanes};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI, TAU};

pub const STATISTICS: [&str; 2] = ["mean", "deviation"];
/// How far before a run the vertical pass starts: at least `REACH`, and aligned.
const LEAD: usize = BLOCK / 2;
const _: () = assert!(LEAD >= REACH);

#[derive(Clone, Copy, PartialEq)]
enum Wave {
    Across,
    Down,
    Diagonal,
}

/// Taps from the centre outwards.
struct Taps {
    envelope: Vec<f32>,
    cos: Vec<f32>,
    sin: Vec<f32>,
}

impl Taps {
    fn new(frequency: f64, wave: Wave) -> Self {
        let sigma = 3.0 / PI * (LN_2 / 2.0).sqrt() / frequency;
        let along = if wave == Wave::Diagonal { FRAC_1_SQRT_2 } else { 1.0 };
        let reach = (3.0 * sigma * along).ceil() as usize;
        let taps = |carrier: fn(f64) -> f64| {
            let tap = |x: f64| {
                (-0.5 * (x / sigma).powi(2)).exp() / (TAU.sqrt() * sigma) * carrier(TAU * frequency * along * x)
            };
            (0..=reach).map(|x| tap(x as f64) as f32).collect()
        };
        Self { envelope: taps(|_| 1.0), cos: taps(f64::cos), sin: taps(f64::sin) }
    }
}

/// The statistics at 0, 45, 90 and 135 degrees; angles that are not wanted may be left at zero.
pub fn statistics(subject: &Subject, frequency: f64, wanted: [bool; 4]) -> [[f64; 2]; 4] {
    let reach = Taps::new(frequency, Wave::Across).cos.len() - 1;
    let margin = if subject.fills_frame { 0 } else { subject.margin(reach) };
    let respond = |wave, wanted: bool| match wanted {
        true => magnitudes(subject, &Taps::new(frequency, wave), wave, margin),
        false => [[0.0; 2]; 2],
    };
    let [falling, rising] = respond(Wave::Diagonal, wanted[1] || wanted[3]);
    [respond(Wave::Across, wanted[0])[0], falling, respond(Wave::Down, wanted[2])[0], rising]
}

#[multiversion(targets = "simd")]
fn magnitudes(subject: &Subject, taps: &Taps, wave: Wave, margin: u8) -> [[f64; 2]; 2] {
    let cpu = sg_core::cpu!();
    let (grey, stride) = (subject.grey(), subject.stride);
    let mut real = vec![Aligned([0.0; BLOCK]); stride / BLOCK + 2];
    let mut imaginary = real.clone();
    let (mut powers, mut scratch) = ([real.clone(), real.clone()], Vec::new());
    let mut totals = [Totals::default(), Totals::default()];
    for run in subject.runs(margin) {
        for (index, (real, imaginary)) in real.iter_mut().zip(&mut imaginary).take(run.blocks + 1).enumerate() {
            let at = run.start - LEAD + index * BLOCK;
            if wave == Wave::Across {
                real.0 = even(cpu, grey, at, stride, &taps.envelope);
            } else {
                (real.0, imaginary.0) = even_and_odd(cpu, grey, at, stride, taps);
            }
        }
        let (real, imaginary) = (cast_slice(&real), cast_slice(&imaginary));
        let [firsts, seconds] = &mut powers;
        for (index, (first, second)) in firsts.iter_mut().zip(seconds).take(run.blocks).enumerate() {
            let x = LEAD + index * BLOCK;
            match wave {
                Wave::Across => {
                    let (re, im) = even_and_odd(cpu, real, x, 1, taps);
                    power(first, |lane| (re[lane], im[lane]));
                }
                Wave::Down => {
                    let (re, im) = (even(cpu, real, x, 1, &taps.envelope), even(cpu, imaginary, x, 1, &taps.envelope));
                    power(first, |lane| (re[lane], im[lane]));
                }
                Wave::Diagonal => {
                    let (cc, cs) = even_and_odd(cpu, real, x, 1, taps);
                    let (sc, ss) = even_and_odd(cpu, imaginary, x, 1, taps);
                    power(first, |lane| (cc[lane] - ss[lane], sc[lane] + cs[lane]));
                    power(second, |lane| (cc[lane] + ss[lane], sc[lane] - cs[lane]));
                }
            }
        }
        for (totals, powers) in totals.iter_mut().zip(&powers).take(if wave == Wave::Diagonal { 2 } else { 1 }) {
            totals.add(cast_slice(&powers[..run.blocks]), &subject.depth[run.start..], margin, &mut scratch);
        }
    }
    let count = subject.depth.iter().map(|&depth| u32::from(depth > margin)).sum::<u32>();
    totals.map(|totals| totals.mean_and_deviation(f64::from(count)))
}

#[inline(always)]
fn even(cpu: Cpu, plane: &[f32], at: usize, step: usize, taps: &[f32]) -> Block {
    let mut sums = *block(plane, at);
    sums.iter_mut().for_each(|sum| *sum *= taps[0]);
    for (distance, &tap) in taps.iter().enumerate().skip(1) {
        let (before, after) = (block(plane, at - distance * step), block(plane, at + distance * step));
        for lane in 0..BLOCK {
            sums[lane] = cpu.mul_add(tap, after[lane] + before[lane], sums[lane]);
        }
    }
    sums
}

#[inline(always)]
fn even_and_odd(cpu: Cpu, plane: &[f32], at: usize, step: usize, taps: &Taps) -> (Block, Block) {
    let (mut even, mut odd) = (*block(plane, at), [0.0; BLOCK]);
    even.iter_mut().for_each(|sum| *sum *= taps.cos[0]);
    for (distance, (&cos, &sin)) in taps.cos.iter().zip(&taps.sin).enumerate().skip(1) {
        let (before, after) = (block(plane, at - distance * step), block(plane, at + distance * step));
        for lane in 0..BLOCK {
            even[lane] = cpu.mul_add(cos, after[lane] + before[lane], even[lane]);
            odd[lane] = cpu.mul_add(sin, after[lane] - before[lane], odd[lane]);
        }
    }
    (even, odd)
}

#[derive(Default)]
struct Totals {
    sum: f64,
    squares: f64,
}

/// Squared magnitudes.
#[inline(always)]
fn power(out: &mut Aligned, response: impl Fn(usize) -> (f32, f32)) {
    for (lane, out) in out.0.iter_mut().enumerate() {
        let (re, im) = response(lane);
        *out = re * re + im * im;
    }
}

impl Totals {
    /// In loops of their own, which vectorise where one inside the filter's does not.
    #[inline(always)]
    fn add(&mut self, powers: &[f32], depth: &[u8], margin: u8, magnitudes: &mut Vec<f64>) {
        magnitudes.resize(powers.len(), 0.0);
        for ((magnitude, power), &depth) in magnitudes.iter_mut().zip(powers).zip(depth) {
            *magnitude = f64::from(power.sqrt() * f32::from(depth > margin));
        }
        self.sum += lanes::sum(magnitudes, |magnitude| magnitude);
        self.squares += lanes::dot(magnitudes, magnitudes);
    }

    fn mean_and_deviation(&self, count: f64) -> [f64; 2] {
        let mean = self.sum / count;
        [mean, (self.squares / count - mean * mean).max(0.0).sqrt()]
    }
}
