use multiversion::multiversion;
use sg_core::{Result, ensure};
use std::f64::consts::{FRAC_1_SQRT_2, LOG10_E};

/// White must exceed dark by this share of their widest gap; below it the ratio is mostly noise.
const CLEARLY_ABOVE: f64 = 1e-3;

/// Turns each row of counts into `(sample - dark) / (white - dark)`, and NaN where white is not clearly above dark.
#[multiversion(targets = "simd")]
pub fn reflectance(values: &mut [f64], white: &[f64], dark: &[f64]) -> Result<()> {
    let bands = white.len();
    ensure!(bands == dark.len(), "the white reference has {bands} bands and the dark one {}", dark.len());
    ensure!(bands > 0 && values.len().is_multiple_of(bands), "{} values do not fill rows of {bands}", values.len());
    let gaps = white.iter().zip(dark).map(|(white, dark)| white - dark);
    let floor = CLEARLY_ABOVE * gaps.clone().fold(0.0, f64::max);
    let gaps: Vec<f64> = gaps.map(|gap| if gap > floor { gap } else { f64::NAN }).collect();
    for row in values.chunks_exact_mut(bands) {
        for ((value, dark), gap) in row.iter_mut().zip(dark).zip(&gaps) {
            *value = (*value - dark) / gap;
        }
    }
    Ok(())
}

/// `-log10` of each reflectance or transmittance, in place, and NaN where that is not above 0.
#[multiversion(targets = "simd")]
pub fn absorbance(values: &mut [f64]) {
    for value in values {
        *value = if *value > 0.0 { -log10(*value) } else { f64::NAN };
    }
}

/// Written out so that it vectorises: the power of two, plus the series of `2 atanh((rest - 1) / (rest + 1))`.
#[inline(always)]
fn log10(value: f64) -> f64 {
    /// log10(2) in two parts, of which the first times any exponent is exact.
    const LOG10_2: [f64; 2] = [0.301_029_995_663_611_77, 3.694_239_077_158_931e-13];
    const SHIFT: f64 = (1u64 << 52) as f64;
    let (normal, bias) = if value < f64::MIN_POSITIVE { (value * SHIFT, 1075.0) } else { (value, 1023.0) };
    let bits = normal.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let power = f64::from_bits(SHIFT.to_bits() | bits >> 52) - (SHIFT + bias);
    let above = f64::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    let ratio = above / (2.0 + above);
    let mut series = 0.0;
    for odd in [21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0] {
        series = (series + 2.0 / odd) * (ratio * ratio);
    }
    let rest = above - ratio * (above - series);
    if value == f64::INFINITY { value } else { power * LOG10_2[0] + (power * LOG10_2[1] + rest * LOG10_E) }
}
