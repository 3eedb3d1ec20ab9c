//! Square feature maps, with a run of channels for each pixel and zeros all round.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use multiversion::multiversion;

/// Channels that are computed together. Every layer has a multiple of them.
pub const WIDTH: usize = 64;
/// The zeros before a row or column, for the widest filter; and after it, for the last of Winograd's tiles too.
const MARGINS: [usize; 2] = [3, 4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [f32; WIDTH]);

/// Aligned, since a load that crosses a line of the cache takes twice as long.
#[derive(Default)]
pub struct Floats(Vec<Line>);

impl Floats {
    pub fn grow(&mut self, length: usize) -> &mut [f32] {
        self.0.resize(self.0.len().max(length.div_ceil(WIDTH)), Line::zeroed());
        self.all_mut()
    }

    #[inline(always)]
    pub fn all(&self) -> &[f32] {
        cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [f32] {
        cast_slice_mut(&mut self.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub side: usize,
    pub channels: usize,
}

impl Shape {
    /// From one row to the next.
    #[inline(always)]
    pub fn pitch(self) -> usize {
        (MARGINS[0] + self.side + MARGINS[1]) * self.channels
    }

    /// Where the pixel starts that lies `reach` above and to the left of this one.
    #[inline(always)]
    pub fn at(self, x: usize, y: usize, reach: usize) -> usize {
        (MARGINS[0] + y - reach) * self.pitch() + (MARGINS[0] + x - reach) * self.channels
    }

    pub fn pixels(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.side).flat_map(move |y| (0..self.side).map(move |x| (x, y)))
    }
}

/// Nothing writes to the margins, so it can be used again for another layer of its shape.
pub struct Maps {
    pub shape: Shape,
    pub values: Floats,
}

impl Maps {
    pub fn new(shape: Shape) -> Self {
        let mut values = Floats::default();
        values.grow(shape.pitch() * shape.pitch() / shape.channels);
        Self { shape, values }
    }

    /// Each channel's mean.
    pub fn pooled(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.shape.channels];
        for (x, y) in self.shape.pixels() {
            sums.iter_mut().zip(&self.values.all()[self.shape.at(x, y, 0)..]).for_each(|(sum, value)| *sum += value);
        }
        sums.into_iter().map(|sum| sum / self.shape.side.pow(2) as f32).collect()
    }
}

/// The largest of 3 x 3, at every second pixel. The maps are rectified, so the margins never win.
#[multiversion(targets = "simd")]
pub fn max_pool(input: &Maps, out: &mut Maps) {
    let (shape, values) = (input.shape, input.values.all());
    for (x, y) in out.shape.pixels() {
        let out = &mut out.values.all_mut()[out.shape.at(x, y, 0)..][..shape.channels];
        for (part, out) in out.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
            let mut largest = [0.0f32; WIDTH];
            for cell in 0..9 {
                let own = &values[shape.at(2 * x + cell % 3, 2 * y + cell / 3, 1) + part * WIDTH..][..WIDTH];
                for lane in 0..WIDTH {
                    largest[lane] = if largest[lane] > own[lane] { largest[lane] } else { own[lane] };
                }
            }
            *out = largest;
        }
    }
}

/// What becomes of a layer's sums.
pub struct Finish<'a> {
    pub bias: Option<&'a [f32]>,
    /// A shortcut, laid out as `out` is.
    pub added: Option<&'a [f32]>,
    pub is_rectified: bool,
    pub out: &'a mut [f32],
}

impl Finish<'_> {
    /// For the pixel that starts `at`.
    #[inline(always)]
    pub fn write<const LANES: usize>(&mut self, mut sums: [f32; LANES], at: usize, channel: usize) {
        for (more, start) in [(self.bias, channel), (self.added, at + channel)] {
            if let Some(more) = more {
                let more = &more[start..][..LANES];
                for lane in 0..LANES {
                    sums[lane] += more[lane];
                }
            }
        }
        let floor = if self.is_rectified { 0.0 } else { f32::NEG_INFINITY };
        for (out, &sum) in self.out[at + channel..][..LANES].iter_mut().zip(&sums) {
            *out = if sum < floor { floor } else { sum };
        }
    }
}
