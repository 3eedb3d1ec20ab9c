use super::{Layer, Pass, Shape};
use multiversion::multiversion;

/// The larger of each pair of positions. A last odd position is dropped.
pub struct MaxPool {
    pub input: Shape,
}

#[multiversion(targets = "simd")]
fn larger_of_pairs(out: &mut [f32], sample: &[f32], channels: usize) {
    for (out, pair) in out.chunks_exact_mut(channels).zip(sample.chunks_exact(2 * channels)) {
        for ((out, &first), &second) in out.iter_mut().zip(pair).zip(&pair[channels..]) {
            *out = if second > first { second } else { first };
        }
    }
}

#[multiversion(targets = "simd")]
fn route_to_larger(below: &mut [f32], sample: &[f32], above: &[f32], channels: usize) {
    below[2 * above.len()..].fill(0.0);
    let pairs = below.chunks_exact_mut(2 * channels).zip(sample.chunks_exact(2 * channels));
    for ((below, pair), above) in pairs.zip(above.chunks_exact(channels)) {
        let (to_first, to_second) = below.split_at_mut(channels);
        for channel in 0..channels {
            let second = if pair[channels + channel] > pair[channel] { above[channel] } else { 0.0 };
            (to_first[channel], to_second[channel]) = (above[channel] - second, second);
        }
    }
}

impl MaxPool {
    pub fn output(&self) -> Shape {
        Shape { length: self.input.length / 2, ..self.input }
    }
}

impl Layer for MaxPool {
    fn forward(&mut self, _: &mut Pass, input: &[f32], output: &mut [f32]) {
        for (out, sample) in output.chunks_exact_mut(self.output().width()).zip(input.chunks_exact(self.input.width()))
        {
            larger_of_pairs(out, sample, self.input.channels);
        }
    }

    fn backward(&mut self, _: &[f32], input: &[f32], above: &[f32], _: &mut [f32], below: &mut [f32]) {
        let samples = below.chunks_exact_mut(self.input.width()).zip(input.chunks_exact(self.input.width()));
        for ((below, sample), above) in samples.zip(above.chunks_exact(self.output().width())) {
            route_to_larger(below, sample, above, self.input.channels);
        }
    }
}

/// The mean of each `size` positions, or of those that are left at the end.
pub struct MeanPool {
    pub input: Shape,
    pub size: usize,
}

impl MeanPool {
    pub fn output(&self) -> Shape {
        Shape { length: self.input.length.div_ceil(self.size), ..self.input }
    }
}

impl Layer for MeanPool {
    fn forward(&mut self, _: &mut Pass, input: &[f32], output: &mut [f32]) {
        let channels = self.input.channels;
        let runs = input.chunks_exact(self.input.width()).flat_map(|sample| sample.chunks(self.size * channels));
        output.fill(0.0);
        for (out, run) in output.chunks_exact_mut(channels).zip(runs) {
            let share = channels as f32 / run.len() as f32;
            for position in run.chunks_exact(channels) {
                out.iter_mut().zip(position).for_each(|(out, value)| *out += share * value);
            }
        }
    }

    fn backward(&mut self, _: &[f32], _: &[f32], above: &[f32], _: &mut [f32], below: &mut [f32]) {
        let channels = self.input.channels;
        let runs =
            below.chunks_exact_mut(self.input.width()).flat_map(|sample| sample.chunks_mut(self.size * channels));
        for (run, above) in runs.zip(above.chunks_exact(channels)) {
            let share = channels as f32 / run.len() as f32;
            for position in run.chunks_exact_mut(channels) {
                position.iter_mut().zip(above).for_each(|(below, above)| *below = share * above);
            }
        }
    }
}
