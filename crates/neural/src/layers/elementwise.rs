use super::{Layer, Pass};
use multiversion::multiversion;

pub struct Relu;

/// `values`, with zero where `gates` is not above zero. A NaN passes, so that a bad row cannot score as a good one.
#[multiversion(targets = "simd")]
fn gate(out: &mut [f32], values: &[f32], gates: &[f32]) {
    for ((out, &value), &gate) in out.iter_mut().zip(values).zip(gates) {
        *out = if gate <= 0.0 { 0.0 } else { value };
    }
}

impl Layer for Relu {
    fn forward(&mut self, _: &mut Pass, input: &[f32], output: &mut [f32]) {
        gate(output, input, input);
    }

    fn backward(&mut self, _: &[f32], input: &[f32], above: &[f32], _: &mut [f32], below: &mut [f32]) {
        gate(below, above, input);
    }
}

pub struct Dropout {
    pub rate: f32,
    /// Of the last `forward`.
    pub factors: Vec<f32>,
}

impl Dropout {
    fn scale(&self, values: &[f32], out: &mut [f32]) {
        out.iter_mut().zip(values).zip(&self.factors).for_each(|((out, value), factor)| *out = value * factor);
    }
}

impl Layer for Dropout {
    fn forward(&mut self, pass: &mut Pass, input: &[f32], output: &mut [f32]) {
        let Some(random) = &mut pass.random else { return output.copy_from_slice(input) };
        let kept = 1.0 / (1.0 - self.rate);
        self.factors.clear();
        self.factors.extend(input.iter().map(|_| kept * f32::from(random.f32() >= self.rate)));
        self.scale(input, output);
    }

    fn backward(&mut self, _: &[f32], _: &[f32], above: &[f32], _: &mut [f32], below: &mut [f32]) {
        self.scale(above, below);
    }
}
