use crate::rewrite::Rewrite;
use multiversion::multiversion;
use sg_core::{Result, ensure, float::Cpu};
use std::f64::consts::{FRAC_1_SQRT_2, LOG10_2, LOG10_E};

/// White must exceed dark by this share of their widest gap; below it the ratio is mostly noise.
const CLEARLY_ABOVE: f64 = 1e-3;

/// Turns each row of counts into `(sample - dark) / (white - dark)`, and NaN where white is not clearly above dark.
#[multiversion(targets = "simd")]
pub fn reflectance(values: Rewrite, white: &[f64], dark: &[f64]) -> Result<()> {
    let bands = white.len();
    ensure!(bands == dark.len(), "the white reference has {bands} bands and the dark one {}", dark.len());
    let gaps = white.iter().zip(dark).map(|(white, dark)| white - dark);
    let floor = CLEARLY_ABOVE * gaps.clone().fold(0.0, f64::max);
    // Repeated for a block of rows, so that short rows fill vectors too.
    let gaps = Vec::from_iter(gaps.map(|gap| if gap > floor { gap } else { f64::NAN }));
    let [darks, gaps] = [dark, &gaps].map(|row| row.repeat(values.block(bands) / bands.max(1)));
    values.blocks(
        bands,
        #[inline(always)]
        |values, out| {
            for (((out, value), dark), gap) in out.iter_mut().zip(values).zip(&darks).zip(&gaps) {
                *out = (value - dark) / gap;
            }
        },
    )
}

/// `-log10` of each reflectance or transmittance, and NaN where that is not above 0.
#[multiversion(targets = "simd")]
pub fn absorbance(values: Rewrite) -> Result<()> {
    let cpu = sg_core::cpu!();
    // How far a value's bits lie above the least normal number's, which tells the usual ones in one comparison.
    let rank = |value: f64| value.to_bits().wrapping_sub(f64::MIN_POSITIVE.to_bits());
    values.blocks(
        1,
        #[inline(always)]
        |values, out| {
            let mut highest = 0;
            for (out, &value) in out.iter_mut().zip(values) {
                *out = minus_log10(value, cpu);
                highest = rank(value).max(highest);
            }
            if highest > rank(f64::MAX) {
                for (out, &value) in out.iter_mut().zip(values).filter(|(_, value)| rank(**value) > rank(f64::MAX)) {
                    *out = if value > 0.0 { -value.log10() } else { f64::NAN };
                }
            }
        },
    )
}

/// For a normal number above 0. It is written out so that it vectorises: the power of two, plus the series of
/// `2 atanh((rest - 1) / (rest + 1))`.
#[inline(always)]
fn minus_log10(value: f64, cpu: Cpu) -> f64 {
    /// The minimax coefficients of fdlibm's `log`, highest first.
    const SERIES: [f64; 7] = [
        0.147_981_986_051_165_86,
        0.153_138_376_992_093_73,
        0.181_835_721_616_180_5,
        0.222_221_984_321_497_84,
        0.285_714_287_436_623_9,
        0.399_999_999_994_094_2,
        0.666_666_666_666_673_5,
    ];
    const SHIFT: f64 = (1u64 << 52) as f64;
    let bits = value.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let power = f64::from_bits(SHIFT.to_bits() | bits >> 52) - (SHIFT + 1023.0);
    let rest = f64::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let (above, ratio) = (rest - 1.0, (rest - 1.0) / (rest + 1.0));
    let square = ratio * ratio;
    let series = SERIES[1..].iter().fold(SERIES[0], |sum, &term| cpu.mul_add(sum, square, term));
    let natural = cpu.mul_add(ratio, cpu.mul_add(series, square, -above), above);
    cpu.mul_add(power, -LOG10_2, natural * -LOG10_E)
}
