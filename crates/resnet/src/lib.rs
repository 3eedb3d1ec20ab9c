//! A ResNet up to its global pooling, for one image at a time.
//!
//! ONNX Runtime runs the plain graph at the core's peak, so only less arithmetic is faster, and written as a graph
//! Winograd's method loses what it saves in moving its tiles.

mod convolution;
mod maps;
mod product;
mod winograd;

use convolution::Convolution;
pub use convolution::Weights;
use maps::{Floats, Maps, Shape, max_pool};
use sg_core::{Error, Result, ensure};

/// Layers are numbered from 1, and 0 is the image.
pub struct Layer {
    pub input: usize,
    /// With its stride. Without one, the layer is a max-pool.
    pub convolution: Option<(Weights, usize)>,
    /// A shortcut.
    pub added: Option<usize>,
    pub is_rectified: bool,
}

struct Step {
    /// The input, and any shortcut.
    sources: (usize, Option<usize>),
    convolution: Option<Convolution>,
    is_rectified: bool,
}

pub struct Network {
    /// The image's, with a last plane of ones, and then each layer's.
    shapes: Vec<Shape>,
    steps: Vec<Step>,
}

/// One thread's working memory for one network.
#[derive(Default)]
pub struct Scratch {
    idle: Vec<Maps>,
    tiles: [Floats; 2],
}

impl Scratch {
    fn take(&mut self, shape: Shape) -> Maps {
        let place = self.idle.iter().rposition(|maps| maps.shape == shape);
        place.map_or_else(|| Maps::new(shape), |place| self.idle.remove(place))
    }
}

impl Network {
    /// `mixing` makes each channel that the first layer takes from the image's planes and a plane of ones. So three
    /// equal channels are filtered once, and their means are taken off without touching the padding.
    pub fn new(
        side: usize,
        planes: usize,
        mixing: &[f32],
        layers: impl Iterator<Item = Result<Layer>>,
    ) -> Result<Self> {
        let (mut shapes, mut steps) = (vec![Shape { side, channels: planes + 1 }], Vec::new());
        for layer in layers {
            let Layer { input, convolution, added, is_rectified } = layer?;
            let shape = *shapes.get(input).ok_or(Error(format!("layer {input} is read before it is made")))?;
            let convolution = convolution.map(|(weights, stride)| {
                Convolution::new(
                    shape,
                    if input == 0 { weights.mixed(mixing, shape.channels) } else { weights },
                    stride,
                )
            });
            let convolution = convolution.transpose()?;
            let output = convolution.as_ref().map_or(Shape { side: shape.side.div_ceil(2), ..shape }, |own| own.output);
            ensure!(added.is_none_or(|added| shapes.get(added) == Some(&output)), "a shortcut has another shape");
            shapes.push(output);
            steps.push(Step { sources: (input, added), convolution, is_rectified });
        }
        Ok(Self { shapes, steps })
    }

    /// `image` is plane after plane.
    pub fn features(&self, image: &[f32], scratch: &mut Scratch) -> Result<Vec<f32>> {
        let shape @ Shape { side, channels } = self.shapes[0];
        let length = (channels - 1) * side * side;
        ensure!(image.len() == length, "the image must have {length} values, and has {}", image.len());
        let mut first = scratch.take(shape);
        for (at, (x, y)) in shape.pixels().enumerate() {
            for (plane, value) in first.values.all_mut()[shape.at(x, y, 0)..][..channels].iter_mut().enumerate() {
                *value = image.get(plane * side * side + at).copied().unwrap_or(1.0);
            }
        }
        let mut made = vec![Some(first)];
        for (index, step) in self.steps.iter().enumerate() {
            let mut out = scratch.take(self.shapes[index + 1]);
            let maps = |layer: usize| made[layer].as_ref().expect("maps are kept until their last use");
            let (input, added) = step.sources;
            match &step.convolution {
                Some(own) => own.apply(maps(input), added.map(maps), step.is_rectified, &mut out, &mut scratch.tiles),
                None => max_pool(maps(input), &mut out),
            }
            for layer in added.into_iter().chain([input]) {
                let reads = |later: &Step| later.sources.0 == layer || later.sources.1 == Some(layer);
                if !self.steps[index + 1..].iter().any(reads) {
                    scratch.idle.extend(made[layer].take());
                }
            }
            made.push(Some(out));
        }
        let last = made.pop().flatten().expect("nothing reads the last layer");
        let features = last.pooled();
        scratch.idle.push(last);
        Ok(features)
    }
}
