//! What every kernel shares: a borrowed matrix, the error type, and lane-wise arithmetic.

pub mod bytes;
mod error;
pub mod float;
mod labels;
pub mod lanes;
mod matrix;

pub use error::{Error, Result};
pub use labels::{class_members, responses};
pub use matrix::Rows;
