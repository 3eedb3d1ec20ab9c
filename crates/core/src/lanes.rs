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
pub fn sum_triples<T: Number>(a: &[T], b: &[T], c: &[T], term: impl Fn(T, T, T) -> T) -> T {
    let mut sums = [T::default(); LANES];
    let [a, b, c] = add_blocks(&mut sums, [a, b, c], &term);
    // On short rows these last additions are most of the work, so they go side by side too.
    let mut few: [T; 4] =
        std::array::from_fn(|lane| (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]));
    let [a, b, c] = add_blocks(&mut few, [a, b, c], &term);
    (few[0] + few[2]) + (few[1] + few[3]) + a.iter().zip(b).zip(c).map(|((&a, &b), &c)| term(a, b, c)).sum::<T>()
}

/// Returns the values that do not fill a block.
#[inline(always)]
fn add_blocks<'a, T: Number, const BLOCK: usize>(
    sums: &mut [T; BLOCK],
    [a, b, c]: [&'a [T]; 3],
    term: &impl Fn(T, T, T) -> T,
) -> [&'a [T]; 3] {
    let [a, b, c] = [a.as_chunks::<BLOCK>(), b.as_chunks(), c.as_chunks()];
    for ((a, b), c) in a.0.iter().zip(b.0).zip(c.0) {
        for lane in 0..BLOCK {
            sums[lane] = sums[lane] + term(a[lane], b[lane], c[lane]);
        }
    }
    [a.1, b.1, c.1]
}

#[inline(always)]
pub fn sum_pairs<T: Number>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> T {
    sum_triples(a, b, b, |a, b, _| term(a, b))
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
