use super::{Layer, Pass, SCORING_ROWS, Shape};
use faer::{Accum, MatMut, MatRef, Par, linalg::matmul::matmul};
use fastrand::Rng;
use multiversion::multiversion;
use std::ops::Range;

fn rows(values: &[f32], cols: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / cols, cols)
}

/// Transposed throughout, since faer is quickest writing by columns.
fn multiply(out: &mut [f32], accumulate: Accum, a: MatRef<f32>, b: MatRef<f32>) {
    let out = MatMut::from_column_major_slice_mut(out, b.ncols(), a.nrows());
    matmul(out, accumulate, b.transpose(), a.transpose(), 1.0, Par::Seq);
}

#[multiversion(targets = "simd")]
fn add_to_rows(matrix: &mut [f32], bias: &[f32]) {
    for row in matrix.chunks_exact_mut(bias.len()) {
        row.iter_mut().zip(bias).for_each(|(value, bias)| *value += bias);
    }
}

#[multiversion(targets = "simd")]
fn sum_rows(sums: &mut [f32], matrix: &[f32]) {
    sums.fill(0.0);
    for row in matrix.chunks_exact(sums.len()) {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
}

/// PyTorch's default.
fn draw(parameters: &mut [f32], fan_in: usize, random: &mut Rng) {
    let bound = (fan_in as f32).sqrt().recip();
    parameters.fill_with(|| bound * (2.0 * random.f32() - 1.0));
}

/// A row of weights for each input, then the biases.
pub struct Dense {
    pub span: Range<usize>,
    pub inputs: usize,
    pub outputs: usize,
}

impl Layer for Dense {
    fn initialise(&self, parameters: &mut [f32], _: &mut [f32], random: &mut Rng) {
        draw(&mut parameters[self.span.clone()], self.inputs, random);
    }

    fn forward(&mut self, pass: &mut Pass, input: &[f32], output: &mut [f32]) {
        let (weights, bias) = pass.parameters[self.span.clone()].split_at(self.inputs * self.outputs);
        let weights = rows(weights, self.outputs);
        if pass.random.is_some() {
            multiply(output, Accum::Replace, rows(input, self.inputs), weights);
        } else {
            let (mut padded, mut scores) = (input.to_vec(), vec![0.0; SCORING_ROWS * self.outputs]);
            padded.resize(SCORING_ROWS * self.inputs, 0.0);
            multiply(&mut scores, Accum::Replace, rows(&padded, self.inputs), weights);
            output.copy_from_slice(&scores[..output.len()]);
        }
        add_to_rows(output, bias);
    }

    fn backward(&mut self, parameters: &[f32], input: &[f32], above: &[f32], gradients: &mut [f32], below: &mut [f32]) {
        let count = self.inputs * self.outputs;
        let (at_weights, at_bias) = gradients[self.span.clone()].split_at_mut(count);
        multiply(at_weights, Accum::Replace, rows(input, self.inputs).transpose(), rows(above, self.outputs));
        sum_rows(at_bias, above);
        if !below.is_empty() {
            let weights = rows(&parameters[self.span.clone()][..count], self.outputs);
            multiply(below, Accum::Replace, rows(above, self.outputs), weights.transpose());
        }
    }
}

/// Width 3, zero-padded, with no bias, which the batch normalisation after it would cancel. Weights go by tap, input
/// channel and output channel.
pub struct Conv {
    pub span: Range<usize>,
    pub input: Shape,
    pub channels: usize,
}

/// Each position beside its two neighbours, as overlapping rows of a padded copy of the sample.
fn windows<'a>(padded: &'a mut Vec<f32>, sample: &[f32], channels: usize) -> MatRef<'a, f32> {
    padded.resize(sample.len() + 2 * channels, 0.0);
    padded[channels..][..sample.len()].copy_from_slice(sample);
    // SAFETY: the last row starts `channels` before the sample's length, so it ends where `padded` does.
    unsafe { MatRef::from_raw_parts(padded.as_ptr(), sample.len() / channels, 3 * channels, channels as isize, 1) }
}

impl Layer for Conv {
    fn initialise(&self, parameters: &mut [f32], _: &mut [f32], random: &mut Rng) {
        draw(&mut parameters[self.span.clone()], 3 * self.input.channels, random);
    }

    fn forward(&mut self, pass: &mut Pass, input: &[f32], output: &mut [f32]) {
        let (weights, mut padded) = (rows(&pass.parameters[self.span.clone()], self.channels), Vec::new());
        let outputs = output.chunks_exact_mut(self.input.length * self.channels);
        for (sample, out) in input.chunks_exact(self.input.width()).zip(outputs) {
            multiply(out, Accum::Replace, windows(&mut padded, sample, self.input.channels), weights);
        }
    }

    fn backward(&mut self, parameters: &[f32], input: &[f32], above: &[f32], gradients: &mut [f32], below: &mut [f32]) {
        let (at_weights, mut padded) = (&mut gradients[self.span.clone()], Vec::new());
        let aboves = above.chunks_exact(self.input.length * self.channels);
        at_weights.fill(0.0);
        for (sample, above) in input.chunks_exact(self.input.width()).zip(aboves.clone()) {
            let windows = windows(&mut padded, sample, self.input.channels);
            multiply(at_weights, Accum::Add, windows.transpose(), rows(above, self.channels));
        }
        // The gradient at the input is a convolution too, with the taps reversed and each one transposed.
        let taps = parameters[self.span.clone()].rchunks_exact(self.input.channels * self.channels);
        let reversed: Vec<f32> = taps
            .flat_map(|tap| (0..self.channels).flat_map(|out| tap[out..].iter().step_by(self.channels)))
            .copied()
            .collect();
        padded.clear();
        for (below, above) in below.chunks_exact_mut(self.input.width()).zip(aboves) {
            let windows = windows(&mut padded, above, self.channels);
            multiply(below, Accum::Replace, windows, rows(&reversed, self.input.channels));
        }
    }
}
