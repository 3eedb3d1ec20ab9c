//! Spectra: calibration, smoothing, normalisation, and encoding as square images.

pub mod calibrate;
pub mod field;
mod resize;
pub mod savgol;
pub mod scatter;

/// Variation this far below the level of a spectrum is rounding, not signal.
const FLAT: f64 = 1e-12;
