//! Layers made of layers.

use super::{Layer, Pass, Shape};
use fastrand::Rng;

/// Layers one after the other. It keeps their outputs for the way back.
pub struct Chain {
    pub input: Shape,
    pub output: Shape,
    /// Each layer, the width of its output, and that output.
    links: Vec<(Box<dyn Layer>, usize, Vec<f32>)>,
    /// The gradients above and below the layer in hand.
    gradients: [Vec<f32>; 2],
}

impl Chain {
    pub fn new(input: Shape) -> Self {
        Self { input, output: input, links: Vec::new(), gradients: Default::default() }
    }

    pub fn push(&mut self, layer: impl Layer + 'static, output: Shape) {
        self.links.push((Box::new(layer), output.width(), Vec::new()));
        self.output = output;
    }

    pub fn initialise(&self, parameters: &mut [f32], statistics: &mut [f32], random: &mut Rng) {
        self.links.iter().for_each(|(layer, ..)| layer.initialise(parameters, statistics, random));
    }

    pub fn forward<'a>(&'a mut self, pass: &mut Pass, input: &'a [f32]) -> &'a [f32] {
        let rows = input.len() / self.input.width();
        self.links.iter_mut().fold(input, |input, (layer, width, output)| {
            output.resize(rows * *width, 0.0);
            layer.forward(pass, input, output);
            output
        })
    }

    /// Gives the gradient at the input, if that is `wanted`.
    pub fn backward<'a>(
        &'a mut self,
        parameters: &[f32],
        input: &[f32],
        mut above: &'a [f32],
        gradients: &mut [f32],
        wanted: bool,
    ) -> &'a [f32] {
        let mut filled = None;
        for index in (0..self.links.len()).rev() {
            let (earlier, own) = self.links.split_at_mut(index);
            let input = earlier.last().map_or(input, |(.., output)| output);
            let size = if index > 0 || wanted { input.len() } else { 0 };
            let [last, next] = &mut self.gradients;
            next.resize(size.max(next.len()), 0.0);
            own[0].0.backward(
                parameters,
                input,
                filled.map_or(above, |size| &last[..size]),
                gradients,
                &mut next[..size],
            );
            self.gradients.swap(0, 1);
            filled = Some(size);
        }
        if let Some(size) = filled {
            above = &self.gradients[0][..size];
        }
        above
    }
}

/// The input plus what a chain makes of it.
pub struct Residual(pub Chain);

fn add(out: &mut [f32], a: &[f32], b: &[f32]) {
    out.iter_mut().zip(a).zip(b).for_each(|((out, a), b)| *out = a + b);
}

impl Layer for Residual {
    fn initialise(&self, parameters: &mut [f32], statistics: &mut [f32], random: &mut Rng) {
        self.0.initialise(parameters, statistics, random);
    }

    fn forward(&mut self, pass: &mut Pass, input: &[f32], output: &mut [f32]) {
        add(output, input, self.0.forward(pass, input));
    }

    fn backward(&mut self, parameters: &[f32], input: &[f32], above: &[f32], gradients: &mut [f32], below: &mut [f32]) {
        let inner = self.0.backward(parameters, input, above, gradients, !below.is_empty());
        add(below, above, inner);
    }
}

/// A chain for each run of columns, with their outputs side by side.
pub struct Branches {
    pub chains: Vec<Chain>,
    pub input_width: usize,
    pub output_width: usize,
}

fn columns(matrix: &[f32], width: usize, start: usize, count: usize) -> Vec<f32> {
    matrix.chunks_exact(width).map(|row| &row[start..][..count]).collect::<Vec<_>>().concat()
}

fn set_columns(matrix: &mut [f32], width: usize, start: usize, count: usize, values: &[f32]) {
    for (row, values) in matrix.chunks_exact_mut(width).zip(values.chunks_exact(count)) {
        row[start..][..count].copy_from_slice(values);
    }
}

impl Layer for Branches {
    fn initialise(&self, parameters: &mut [f32], statistics: &mut [f32], random: &mut Rng) {
        self.chains.iter().for_each(|chain| chain.initialise(parameters, statistics, random));
    }

    fn forward(&mut self, pass: &mut Pass, input: &[f32], output: &mut [f32]) {
        let (mut from, mut to) = (0, 0);
        for chain in &mut self.chains {
            let (takes, gives) = (chain.input.width(), chain.output.width());
            let own = columns(input, self.input_width, from, takes);
            set_columns(output, self.output_width, to, gives, chain.forward(pass, &own));
            (from, to) = (from + takes, to + gives);
        }
    }

    fn backward(&mut self, parameters: &[f32], input: &[f32], above: &[f32], gradients: &mut [f32], below: &mut [f32]) {
        let (mut from, mut to) = (0, 0);
        for chain in &mut self.chains {
            let (takes, gives) = (chain.input.width(), chain.output.width());
            let (own, above) =
                (columns(input, self.input_width, from, takes), columns(above, self.output_width, to, gives));
            let inner = chain.backward(parameters, &own, &above, gradients, !below.is_empty());
            set_columns(below, self.input_width, from, takes, inner);
            (from, to) = (from + takes, to + gives);
        }
    }
}
