mod elementwise;
mod graph;
mod linear;
mod normalize;
mod pool;

pub use elementwise::{Dropout, Relu};
pub use graph::{Branches, Chain, Residual};
pub use linear::{Conv, Dense};
pub use normalize::BatchNorm;
pub use pool::{MaxPool, MeanPool};

use fastrand::Rng;

/// Dense layers score this many rows at a time, padding if need be: a product's rounding depends on its shape, and a
/// row's scores must not depend on its batch.
pub const SCORING_ROWS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub length: usize,
    pub channels: usize,
}

impl Shape {
    pub fn flat(width: usize) -> Self {
        Self { length: 1, channels: width }
    }

    pub fn width(self) -> usize {
        self.length * self.channels
    }
}

/// The arrays that all layers share. Each knows its own span of them.
pub struct Pass<'a> {
    pub parameters: &'a [f32],
    /// Batch normalisation's running means and variances.
    pub statistics: &'a mut [f32],
    /// Present in training only.
    pub random: Option<&'a mut Rng>,
}

pub trait Layer {
    fn initialise(&self, _parameters: &mut [f32], _statistics: &mut [f32], _random: &mut Rng) {}

    fn forward(&mut self, pass: &mut Pass, input: &[f32], output: &mut [f32]);

    /// From the loss's gradient at the output of the last `forward`, writes that at the layer's parameters, and that
    /// at its input unless `below` is empty.
    fn backward(&mut self, parameters: &[f32], input: &[f32], above: &[f32], gradients: &mut [f32], below: &mut [f32]);
}
