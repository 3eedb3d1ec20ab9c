//! Squared distances as a matrix product, in tiles that are used while they are still in cache.
//!
//! One side is packed once, with a row in each lane. No sum crosses lanes, so a row's result does not depend on its
//! neighbours. The hot parts are inlined into callers marked `#[multiversion]`.

use sg_core::float::{Cpu, Float};
use sg_core::lanes;

/// Vectors in a tile.
pub const TILE: usize = 6;

/// Moves rows near the origin, since a common offset costs precision, and into a unit that suits f32's range.
pub struct Frame {
    centre: Vec<f64>,
    /// The gamma that is 1 in this frame.
    pub unit: f64,
    /// The rows' mean squared length in this frame.
    pub spread: f64,
}

impl Frame {
    /// From a sample of `count` rows.
    #[inline(always)]
    pub fn around<'a>(count: usize, row: impl Fn(usize) -> &'a [f64], unit: f64) -> Self {
        let sample = (0..count).step_by(count.div_ceil(32));
        let (share, mut centre, mut spread) = (1.0 / sample.len() as f64, vec![0.0; row(0).len()], 0.0);
        for index in sample.clone() {
            lanes::add_scaled(&mut centre, share, row(index));
        }
        for index in sample {
            spread += unit * share * lanes::sum_pairs(row(index), &centre, |a, b| (a - b) * (a - b));
        }
        Self { centre, unit, spread }
    }

    /// Appends the row and then its squared length.
    #[inline(always)]
    pub fn place<T: Float>(&self, row: &[f64], out: &mut Vec<T>) {
        let (scale, start) = (self.unit.sqrt(), out.len());
        out.resize(start + row.len(), T::default());
        for ((out, value), centre) in out[start..].iter_mut().zip(row).zip(&self.centre) {
            *out = T::narrow(((value - centre) * scale).clamp(-T::LARGEST, T::LARGEST));
        }
        let length = lanes::sum_pairs(row, &self.centre, |a, b| (a - b) * (a - b));
        out.push(T::narrow(self.unit * length));
    }

    /// Panels of `W` rows: a line for each column, then a line of squared lengths.
    #[inline(always)]
    pub fn panels<'a, T: Float, const W: usize>(
        &self,
        rows: impl ExactSizeIterator<Item = &'a [f64]>,
    ) -> Vec<Line<T, W>> {
        let depth = self.centre.len() + 1;
        let (mut panels, mut placed) = (vec![Line([T::default(); W]); rows.len().div_ceil(W) * depth], Vec::new());
        for (index, row) in rows.enumerate() {
            placed.clear();
            self.place(row, &mut placed);
            for (line, &value) in panels[index / W * depth..].iter_mut().zip(&placed) {
                line.0[index % W] = value;
            }
        }
        panels
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Line<T, const W: usize>(pub [T; W]);

/// From each of up to `TILE` placed vectors to each row of a panel.
#[inline(always)]
pub fn distances<T: Float, const W: usize>(vectors: &[T], panel: &[Line<T, W>], out: &mut [[T; W]; TILE], cpu: Cpu) {
    if cpu.wide {
        return multiply::<T, W, TILE>(vectors, 0, panel, out, cpu);
    }
    for (part, out) in out.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        multiply(vectors, 2 * part, panel, out, cpu);
    }
}

#[inline(always)]
fn multiply<T: Float, const W: usize, const N: usize>(
    vectors: &[T],
    first: usize,
    panel: &[Line<T, W>],
    out: &mut [[T; W]; N],
    cpu: Cpu,
) {
    let (depth, cols) = (panel.len(), panel.len() - 1);
    // A short tile repeats its last vector.
    let vectors: [&[T]; N] =
        std::array::from_fn(|index| &vectors[((first + index) * depth).min(vectors.len() - depth)..][..depth]);
    let mut dots = [[T::default(); W]; N];
    for column in 0..cols {
        let line = panel[column].0;
        // Spelled out, since the sums stay in registers only if every index is a constant.
        macro_rules! accumulate {
            ($($index:literal)+) => {$(
                if $index < N {
                    let value = vectors[$index][column];
                    for lane in 0..W {
                        dots[$index][lane] = cpu.mul_add(value, line[lane], dots[$index][lane]);
                    }
                }
            )+};
        }
        accumulate!(0 1 2 3 4 5);
    }
    *out = dots;
    for (out, vector) in out.iter_mut().zip(vectors) {
        for (out, &length) in out.iter_mut().zip(&panel[cols].0) {
            *out = cpu.mul_add(*out, T::narrow(-2.0), vector[cols] + length).at_least_zero();
        }
    }
}
