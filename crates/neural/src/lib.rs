//! Small networks in f32: dense, convolutional and residual layers, trained by Adam.
//!
//! A sample is a row of positions by channels, channels innermost. Parameters lie in one array, layer after layer.

mod adam;
mod layers;
mod loss;
mod network;
mod train;

pub use network::{Design, Network};
pub use train::{Epoch, Fitted, Schedule, Targets, fit, gradient};
