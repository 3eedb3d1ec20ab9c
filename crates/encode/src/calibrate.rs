use crate::rewrite::Rewrite;
use multiversion::multiversion;
use sg_core::{Result, ensure, float::Cpu};
use std::f64::consts::{FRAC_1_SQRT_2, LOG10_E};

/// White must exceed dark by this share of their widest gap; below it the ratio is mostly noise.
const CLEARLY_ABOVE: f64 = 1e-3;

/// Turns each row of counts into `(sample - dark) / (white - dark)`, and NaN where white is not clearly above dark.
#[multiversion(targets = "simd")]
pub fn reflectance(values: Rewrite, white: &[f64], dark: &[f64]) -> Result<()> {
    let bands = white.len();
    ensure!(bands == dark.len(), "the white reference has {bands} bands and the dark one {}", dark.len());
    let gaps = white.iter().zip(dark).map(|(white, dark)| white - dark);
    let floor = CLEARLY_ABOVE * gaps.clone().fold(0.0, f64::max);
    let gaps: Vec<f64> = gaps.map(|gap| if gap > floor { gap } else { f64::NAN }).collect();
    for block in values.blocks(bands)? {
        for row in block.chunks_exact_mut(bands) {
            for ((value, dark), gap) in row.iter_mut().zip(dark).zip(&gaps) {
                *value = (*value - dark) / gap;
            }
        }
    }
    Ok(())
}

/// `-log10` of each reflectance or transmittance, and NaN where that is not above 0.
#[multiversion(targets = "simd")]
pub fn absorbance(values: Rewrite) -> Result<()> {
    let cpu = sg_core::cpu!();
    for block in values.blocks(1)? {
        for value in block {
            *value = if *value > 0.0 { -log10(*value, cpu) } else { f64::NAN };
        }
    }
    Ok(())
}

/// Written out so that it vectorises: the power of two, plus the series of `2 atanh((rest - 1) / (rest + 1))`.
#[inline(always)]
fn log10(value: f64, cpu: Cpu) -> f64 {
    /// log10(2) in two parts, of which the first times any exponent is exact.
    const LOG10_2: [f64; 2] = [0.301_029_995_663_611_77, 3.694_239_077_158_931e-13];
    const SHIFT: f64 = (1u64 << 52) as f64;
    let (normal, bias) = if value < f64::MIN_POSITIVE { (value * SHIFT, 1075.0) } else { (value, 1023.0) };
    let bits = normal.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let power = f64::from_bits(SHIFT.to_bits() | bits >> 52) - (SHIFT + bias);
    let above = f64::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    let ratio = above / (2.0 + above);
    // Alternate terms are summed apart, so that each sum waits on half as many.
    let square = ratio * ratio;
    let half = |odds: [f64; 5]| odds.iter().fold(0.0, |sum, odd| cpu.mul_add(sum, square * square, 2.0 / odd));
    let series = square * cpu.mul_add(square, half([21.0, 17.0, 13.0, 9.0, 5.0]), half([19.0, 15.0, 11.0, 7.0, 3.0]));
    let rest = above - ratio * (above - series);
    if value == f64::INFINITY { value } else { power * LOG10_2[0] + (power * LOG10_2[1] + rest * LOG10_E) }
}
