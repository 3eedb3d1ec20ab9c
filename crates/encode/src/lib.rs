//! Spectra: calibration, smoothing, normalisation, and encoding as square images.

pub mod calibrate;
pub mod field;
mod recurrence;
pub mod resample;
mod resize;
pub mod rewrite;
pub mod savgol;
pub mod scatter;
pub mod survey;

/// Variation this far below the level of a spectrum is rounding, not signal.
const FLAT: f64 = 1e-12;
