//! Reductions over a fixed number of independent lanes.
//!
//! They are inlined into callers marked `#[multiversion]`, which compiles them once per instruction set and picks
//! one at run time. The lane count does not depend on the set, so every CPU adds in the same order.

use std::{
    iter::Sum,
    ops::{Add, Mul},
};

const LANES: usize = 16;

pub trait Number: Copy + Default + Sum + Add<Output = Self> + Mul<Output = Self> {}
impl Number for f32 {}
impl Number for f64 {}

#[inline(always)]
pub fn sum_pairs<T: Number>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> T {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [T::default(); LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            sums[lane] = sums[lane] + term(a[lane], b[lane]);
        }
    }
    // On short rows these last additions are most of the work, so they go side by side too.
    let mut few: [T; 4] =
        std::array::from_fn(|lane| (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]));
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a_rest.as_chunks::<4>(), b_rest.as_chunks::<4>());
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            few[lane] = few[lane] + term(a[lane], b[lane]);
        }
    }
    (few[0] + few[2]) + (few[1] + few[3]) + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<T>()
}

#[inline(always)]
pub fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_pairs(values, values, |value, _| term(value))
}

#[inline(always)]
pub fn dot<T: Number>(a: &[T], b: &[T]) -> T {
    sum_pairs(a, b, |a, b| a * b)
}

/// `target += factor * source`
#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// `out = a - b`
#[inline(always)]
pub fn subtract(a: &[f64], b: &[f64], out: &mut [f64]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a - b;
    }
}
