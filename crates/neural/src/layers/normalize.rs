use super::{Layer, Pass};
use fastrand::Rng;
use multiversion::multiversion;
use std::ops::Range;

const EPSILON: f32 = 1e-5;
const MOMENTUM: f32 = 0.1;

/// Its parameters are the scales, then the shifts; its statistics the means, then the variances.
pub struct BatchNorm {
    span: Range<usize>,
    running: Range<usize>,
    batches: usize,
    /// Of the last `forward`.
    means: Vec<f32>,
    inverse_deviations: Vec<f32>,
}

/// For each channel, the means of `weights` and of `weights` times (`values` less `centres`).
#[multiversion(targets = "simd")]
fn moments(weights: &[f32], values: &[f32], centres: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let channels = centres.len();
    let (mut plain, mut weighted) = (vec![0.0; channels], vec![0.0; channels]);
    for (weights, values) in weights.chunks_exact(channels).zip(values.chunks_exact(channels)) {
        for channel in 0..channels {
            plain[channel] += weights[channel];
            weighted[channel] += weights[channel] * (values[channel] - centres[channel]);
        }
    }
    let count = (values.len() / channels) as f32;
    plain.iter_mut().chain(&mut weighted).for_each(|sum| *sum /= count);
    (plain, weighted)
}

/// For each channel, the mean and variance. Sums are taken about the first row, which keeps their digits.
#[multiversion(targets = "simd")]
fn spread(values: &[f32], channels: usize) -> (Vec<f32>, Vec<f32>) {
    let (mut sums, mut squares, first) = (vec![0.0; channels], vec![0.0; channels], &values[..channels]);
    for row in values.chunks_exact(channels) {
        for channel in 0..channels {
            let offset = row[channel] - first[channel];
            sums[channel] += offset;
            squares[channel] += offset * offset;
        }
    }
    let count = (values.len() / channels) as f32;
    let moments = |(first, (sum, square)): (&f32, (&f32, &f32))| {
        (first + sum / count, (square / count - (sum / count).powi(2)).abs())
    };
    first.iter().zip(sums.iter().zip(&squares)).map(moments).unzip()
}

/// `out = (values - centres) * factors + shifts`, channel by channel, plus `others * other_factors` if given.
#[multiversion(targets = "simd")]
fn affine(out: &mut [f32], values: &[f32], [centres, factors, shifts]: [&[f32]; 3], others: Option<[&[f32]; 2]>) {
    let channels = centres.len();
    let (factors, shifts) = (&factors[..channels], &shifts[..channels]);
    for (row, (out, values)) in out.chunks_exact_mut(channels).zip(values.chunks_exact(channels)).enumerate() {
        for channel in 0..channels {
            out[channel] = (values[channel] - centres[channel]) * factors[channel] + shifts[channel];
        }
        if let Some([others, factors]) = others {
            let terms = others[row * channels..].iter().zip(factors);
            out.iter_mut().zip(terms).for_each(|(out, (other, factor))| *out += other * factor);
        }
    }
}

fn times(a: &[f32], b: &[f32], sign: f32) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| sign * a * b).collect()
}

impl BatchNorm {
    pub fn new(span: Range<usize>, running: Range<usize>) -> Self {
        Self { span, running, batches: 0, means: Vec::new(), inverse_deviations: Vec::new() }
    }
}

impl Layer for BatchNorm {
    fn initialise(&self, parameters: &mut [f32], statistics: &mut [f32], _: &mut Rng) {
        parameters[self.span.clone()][..self.span.len() / 2].fill(1.0);
        statistics[self.running.clone()][self.span.len() / 2..].fill(1.0);
    }

    fn forward(&mut self, pass: &mut Pass, input: &[f32], output: &mut [f32]) {
        let channels = self.span.len() / 2;
        let (scales, shifts) = pass.parameters[self.span.clone()].split_at(channels);
        let (running_means, running_variances) = pass.statistics[self.running.clone()].split_at_mut(channels);
        let (means, variances) = if pass.random.is_some() {
            let (means, variances) = spread(input, channels);
            // A plain mean at first: a small table has so few batches that the start values would linger for epochs.
            self.batches += 1;
            let (share, count) = (MOMENTUM.max(1.0 / self.batches as f32), (input.len() / channels) as f32);
            for channel in 0..channels {
                let unbiased = variances[channel] * count / (count - 1.0).max(1.0);
                running_means[channel] += share * (means[channel] - running_means[channel]);
                running_variances[channel] += share * (unbiased - running_variances[channel]);
            }
            (means, variances)
        } else {
            (running_means.to_vec(), running_variances.to_vec())
        };
        self.means = means;
        self.inverse_deviations = variances.iter().map(|variance| (variance + EPSILON).sqrt().recip()).collect();
        affine(output, input, [&self.means, &times(scales, &self.inverse_deviations, 1.0), shifts], None);
    }

    fn backward(&mut self, parameters: &[f32], input: &[f32], above: &[f32], gradients: &mut [f32], below: &mut [f32]) {
        let (inverses, count) = (&self.inverse_deviations, (input.len() / self.means.len()) as f32);
        let (plain, weighted) = moments(above, input, &self.means);
        let along = times(&weighted, inverses, 1.0);
        for (gradient, mean) in gradients[self.span.clone()].iter_mut().zip(along.iter().chain(&plain)) {
            *gradient = count * mean;
        }
        let factors = times(&parameters[self.span.clone()], inverses, 1.0);
        let slopes = times(&times(&factors, inverses, 1.0), &along, -1.0);
        affine(below, input, [&self.means, &slopes, &times(&factors, &plain, -1.0)], Some([above, &factors]));
    }
}
