//! What every kernel shares: a borrowed matrix, the error type, and lane-wise arithmetic.

mod error;
pub mod lanes;
mod matrix;

pub use error::{Error, Result};
pub use matrix::Rows;
