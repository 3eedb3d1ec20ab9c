use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Standard normal variate of each row, in place. A flat row becomes NaN.
#[multiversion(targets = "simd")]
pub fn snv(values: &mut [f64], bands: usize) -> Result<()> {
    Rows::new(values, bands)?;
    ensure!(bands >= 2, "SNV needs at least 2 bands, and there is {bands}");
    for row in values.chunks_exact_mut(bands) {
        let mean = lanes::sum(row, |value| value) / bands as f64;
        let deviation = (lanes::sum(row, |value| (value - mean) * (value - mean)) / (bands - 1) as f64).sqrt();
        let scale = if deviation > crate::FLAT * mean.abs() { 1.0 / deviation } else { f64::NAN };
        for value in row {
            *value = (*value - mean) * scale;
        }
    }
    Ok(())
}
