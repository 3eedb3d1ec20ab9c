//! A convolution with its batch normalisation folded in.

use crate::{
    maps::{Finish, Floats, Line, Maps, Shape, WIDTH},
    product::{Rows, multiply},
    winograd,
};
use bytemuck::Zeroable;
use sg_core::{Result, ensure};

/// PyTorch's.
const NORM_EPSILON: f32 = 1e-5;
const WIDEST: usize = 7;

/// As PyTorch keeps them.
pub struct Weights {
    /// For each output and each input, a square filter.
    pub filters: Vec<f32>,
    pub width: usize,
    /// For each output: the normalisation's weight, bias, mean and variance.
    pub norm: [Vec<f32>; 4],
}

impl Weights {
    /// The same filters on other channels. `mixing` has a row for each present input, of the new ones that make it.
    pub fn mixed(self, mixing: &[f32], channels: usize) -> Self {
        let (taps, inputs) = (self.width.pow(2), mixing.len() / channels);
        let mix = |filter: &[f32], at: usize| {
            (0..inputs).map(|input| filter[input * taps + at % taps] * mixing[input * channels + at / taps]).sum()
        };
        let filters = self.filters.chunks_exact(inputs * taps);
        Self {
            filters: filters.flat_map(|filter| (0..channels * taps).map(move |at| mix(filter, at))).collect(),
            ..self
        }
    }
}

pub struct Convolution {
    pub output: Shape,
    width: usize,
    stride: usize,
    tile: Option<usize>,
    panels: Vec<Line>,
    bias: Vec<f32>,
}

impl Convolution {
    pub fn new(input: Shape, Weights { filters, width, norm }: Weights, stride: usize) -> Result<Self> {
        let [gains, biases, means, variances] = norm;
        let (outputs, taps) = (gains.len(), width * width);
        let depth = taps * input.channels;
        let fits =
            filters.len() == outputs * depth && [&biases, &means, &variances].iter().all(|own| own.len() == outputs);
        let is_usual = outputs > 0 && outputs % WIDTH == 0 && width % 2 == 1 && width <= WIDEST && stride > 0;
        ensure!(fits && is_usual, "the weights are not those of a ResNet");
        let scales =
            Vec::from_iter(gains.iter().zip(variances).map(|(gain, variance)| gain / (variance + NORM_EPSILON).sqrt()));
        let bias = biases.iter().zip(means).zip(&scales).map(|((bias, mean), scale)| bias - mean * scale).collect();

        let mut panels = vec![Line::zeroed(); outputs / WIDTH * depth];
        for ((panel, filters), scales) in
            panels.chunks_exact_mut(depth).zip(filters.chunks(WIDTH * depth)).zip(scales.chunks(WIDTH))
        {
            for at in 0..depth {
                let line = &mut panel[at % taps * input.channels + at / taps].0;
                for ((weight, filter), scale) in line.iter_mut().zip(filters.chunks_exact(depth)).zip(scales) {
                    *weight = filter[at] * scale;
                }
            }
        }
        let output = Shape { side: input.side.div_ceil(stride), channels: outputs };
        let tile = winograd::tile_for(input.side).filter(|_| width == 3 && stride == 1 && output == input);
        let panels = match tile {
            Some(4) => winograd::filters::<4>(&panels, input.channels),
            Some(_) => winograd::filters::<2>(&panels, input.channels),
            None => panels,
        };
        Ok(Self { output, width, stride, tile, panels, bias })
    }

    pub fn apply(
        &self,
        input: &Maps,
        added: Option<&Maps>,
        is_rectified: bool,
        out: &mut Maps,
        scratch: &mut [Floats; 2],
    ) {
        let added = added.map(|maps| maps.values.all());
        let finish = &mut Finish { bias: Some(&self.bias), added, is_rectified, out: out.values.all_mut() };
        match self.tile {
            Some(4) => winograd::convolve::<4>(input, &self.panels, finish, scratch),
            Some(_) => winograd::convolve::<2>(input, &self.panels, finish, scratch),
            None => {
                let (shape, &Self { output, width, stride, .. }) = (input.shape, self);
                let ends = |(x, y)| [shape.at(stride * x, stride * y, width / 2), output.at(x, y, 0)];
                let (values, starts) = (input.values.all(), &Vec::from_iter(output.pixels().map(ends)));
                let rows = Rows { values, starts, runs: width, length: width * shape.channels, pitch: shape.pitch() };
                multiply(&rows, &self.panels, finish);
            }
        }
    }
}
