use sg_core::{Result, ensure};

/// White must exceed dark by this share of their widest gap; below it the ratio is mostly noise.
const CLEARLY_ABOVE: f64 = 1e-3;

/// Turns each row of counts into `(sample - dark) / (white - dark)`, and NaN where white is not clearly above dark.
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
pub fn absorbance(values: &mut [f64]) {
    for value in values {
        *value = if *value > 0.0 { -value.log10() } else { f64::NAN };
    }
}
