//! Arithmetic in either precision, inlined into callers marked `#[multiversion]`.

use crate::lanes::Number;

/// What the instruction set of the enclosing `#[multiversion]` function offers.
#[derive(Clone, Copy)]
pub struct Cpu {
    pub fused: bool,
    /// Whether its registers hold a whole tile.
    pub wide: bool,
}

#[macro_export]
macro_rules! cpu {
    () => {
        $crate::float::Cpu {
            fused: multiversion::target::target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64")),
            wide: multiversion::target::target_cfg_f!(target_feature = "avx512f"),
        }
    };
}

pub trait Float: Number + Into<f64> {
    /// A small gamma leaves kernel values near 1. In f32, it is their difference from 1 that must keep its digits.
    const OFFSET: Self;
    /// Sums of products of values up to this do not overflow.
    const LARGEST: f64;

    fn narrow(value: f64) -> Self;
    fn fused(self, factor: Self, sum: Self) -> Self;
    /// Keeps NaN.
    fn at_least_zero(self) -> Self;
    /// `exp(-gamma * self) - OFFSET`
    fn decay(self, gamma: f64, cpu: Cpu) -> Self;
}

impl Cpu {
    /// `a * b + c`, fused where the instruction set can: emulating the fusion is many times slower.
    #[inline(always)]
    pub fn mul_add<T: Float>(self, a: T, b: T, c: T) -> T {
        if self.fused { a.fused(b, c) } else { a * b + c }
    }
}

/// 1 / n! from n = 1. The exponentials are written out so that they vectorise.
const TAYLOR: [f64; 11] = {
    let (mut terms, mut index) = ([1.0; 11], 1);
    while index < terms.len() {
        terms[index] = terms[index - 1] / (index + 1) as f64;
        index += 1;
    }
    terms
};

/// The exponential sums `terms` of its series, and stops at `lowest`: far smaller values would make later products
/// subnormal, which is slow.
macro_rules! float {
    ($float:ident, largest = $largest:expr, lowest = $lowest:expr, terms = $terms:expr, offset = $offset:expr) => {
        impl Float for $float {
            const OFFSET: Self = $offset;
            const LARGEST: f64 = $largest;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn fused(self, factor: Self, sum: Self) -> Self {
                self.mul_add(factor, sum)
            }

            #[inline(always)]
            fn at_least_zero(self) -> Self {
                if self < 0.0 { 0.0 } else { self }
            }

            #[inline(always)]
            fn decay(self, gamma: f64, cpu: Cpu) -> Self {
                use std::$float::consts::{LN_2, LOG2_E};
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                // Adding this rounds to a whole number, which is left in the low bits.
                const ROUND: $float = (3u64 << (FRACTION_BITS - 1)) as $float;
                let exponent = self * -gamma as $float;
                let exponent = if exponent < $lowest { $lowest } else { exponent };
                let shifted = cpu.mul_add(exponent, LOG2_E, ROUND);
                let rest = cpu.mul_add(shifted - ROUND, -LN_2, exponent);
                let terms = TAYLOR[..$terms - 1].iter().rev();
                let series =
                    terms.fold(TAYLOR[$terms - 1] as $float, |sum, &term| cpu.mul_add(sum, rest, term as $float));
                let power = $float::from_bits((shifted.to_bits() << FRACTION_BITS).wrapping_add($float::to_bits(1.0)));
                cpu.mul_add(series * rest, power, power - Self::OFFSET)
            }
        }
    };
}

float!(f32, largest = 1e15, lowest = -20.0, terms = 7, offset = 1.0);
float!(f64, largest = 1e150, lowest = -200.0, terms = 11, offset = 0.0);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_equals_exp() {
        for cpu in [false, true].map(|fused| Cpu { fused, wide: false }) {
            for distance in (0..20_000).map(|step| f64::from(step) * 0.01).chain([1e-6]) {
                let exact = (-distance).exp();
                assert!((distance.decay(1.0, cpu) / exact - 1.0).abs() < 1e-13, "at {distance}");
                assert!(
                    (f64::from((distance as f32).decay(1.0, cpu)) + 1.0 - exact).abs() <= 2e-7 * (1.0 - exact),
                    "at {distance}"
                );
            }
        }
    }
}
