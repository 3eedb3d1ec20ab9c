//! A masked photo laid out for the texture kernels: padded planes that a block of pixels can read without checks.

use crate::{Photo, grey, mask::span};
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use multiversion::multiversion;

/// Pixels that a kernel handles at once.
pub const BLOCK: usize = 64;
/// The reach of the widest filter.
pub const REACH: usize = 17;

pub type Block = [f32; BLOCK];

/// A load that crosses a cache line takes twice as long.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Aligned(pub Block);

#[inline(always)]
pub fn block<T>(plane: &[T], at: usize) -> &[T; BLOCK] {
    plane[at..].first_chunk().expect("planes are padded")
}

pub struct Subject {
    pub stride: usize,
    /// Outside the mask this holds the subject's mean, so that even a filter that overhangs sees no backdrop.
    grey: Vec<Aligned>,
    /// 0 outside the mask; inside, the chessboard distance to the nearest outside pixel, up to `REACH + 1`.
    pub depth: Vec<u8>,
    deepest: u8,
    /// Whether the subject fills the frame. Its edge is then no outline, and `grey` mirrors the photo beyond it.
    pub fills_frame: bool,
}

/// Blocks that cover the pixels of one row.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: usize,
    pub blocks: usize,
}

impl Run {
    #[inline(always)]
    pub fn positions(self) -> impl Iterator<Item = usize> {
        (0..self.blocks).map(move |index| self.start + index * BLOCK)
    }
}

impl Subject {
    pub fn new(photo: Photo, mask: &[u8], area: usize, mean: [f64; 3]) -> Self {
        let stride = photo.width.next_multiple_of(BLOCK) + BLOCK;
        let size = stride * (photo.height + 2 * REACH + 4);
        let fill = f32::from(grey(mean.map(|channel| channel.round() as u8)));
        let fills_frame = area == mask.len() && photo.width.min(photo.height) >= REACH;
        let mut subject = Self {
            stride,
            grey: vec![Aligned([fill; BLOCK]); size / BLOCK],
            depth: vec![0; size],
            deepest: 0,
            fills_frame,
        };
        fill_planes(&mut subject, photo, mask);
        if fills_frame {
            subject.mirror_edges(photo.width, photo.height);
        }
        subject
    }

    #[inline(always)]
    pub fn grey(&self) -> &[f32] {
        cast_slice(&self.grey)
    }

    fn origin(&self, y: usize) -> usize {
        (y + REACH + 2) * self.stride + BLOCK / 2
    }

    fn mirror_edges(&mut self, width: usize, height: usize) {
        let starts: Vec<usize> = (0..height).map(|y| self.origin(y)).collect();
        let grey: &mut [f32] = cast_slice_mut(&mut self.grey);
        for &start in &starts {
            for step in 0..REACH {
                grey[start - 1 - step] = grey[start + step];
                grey[start + width + step] = grey[start + width - 1 - step];
            }
        }
        let (top, bottom, stride) = (starts[0] - REACH, starts[height - 1] - REACH, self.stride);
        for step in (0..REACH).map(|rows| rows * stride) {
            grey.copy_within(top + step..top + step + width + 2 * REACH, top - stride - step);
            grey.copy_within(bottom - step..bottom - step + width + 2 * REACH, bottom + stride + step);
        }
    }

    /// The depth that a pixel must exceed for a filter of this reach to lie within the mask. In a subject too thin
    /// for that, its inner half is used.
    pub fn margin(&self, reach: usize) -> u8 {
        if usize::from(self.deepest) > reach { reach as u8 } else { self.deepest / 2 }
    }

    pub fn runs(&self, margin: u8) -> Vec<Run> {
        let rows = self.depth.chunks_exact(self.stride).enumerate();
        rows.filter_map(|(y, row)| {
            span(row, margin).map(|span| {
                // Aligned blocks load faster. The padding before a row is as wide as this may step back.
                let start = span.start / 16 * 16;
                Run { start: y * self.stride + start, blocks: (span.end - start).div_ceil(BLOCK) }
            })
        })
        .collect()
    }
}

#[multiversion(targets = "simd")]
fn fill_planes(subject: &mut Subject, photo: Photo, mask: &[u8]) {
    let (stride, width) = (subject.stride, photo.width);
    let first = subject.origin(0);
    let origin = |y: usize| first + y * stride;
    let mut vertical = vec![0u8; subject.depth.len()];
    for (y, (pixels, mask)) in photo.pixels.chunks_exact(width).zip(mask.chunks_exact(width)).enumerate() {
        for ((out, &pixel), &inside) in
            cast_slice_mut::<_, f32>(&mut subject.grey)[origin(y)..].iter_mut().zip(pixels).zip(mask)
        {
            *out = if inside != 0 { f32::from(grey(pixel)) } else { *out };
        }
        let (done, rest) = vertical.split_at_mut(origin(y));
        for ((out, &above), &inside) in rest.iter_mut().zip(&done[origin(y) - stride..]).zip(mask) {
            *out = if inside != 0 { above.min(REACH as u8) + 1 } else { 0 };
        }
    }
    for y in (0..photo.height).rev() {
        let (row, below) = vertical[origin(y)..].split_at_mut(stride);
        row.iter_mut().zip(&*below).take(width).for_each(|(out, &below)| *out = (*out).min(below + 1));
        for at in (origin(y)..origin(y) + width).step_by(BLOCK) {
            let mut depth = *block(&vertical, at);
            for step in 1..=REACH {
                let (left, right) = (block(&vertical, at - step), block(&vertical, at + step));
                for lane in 0..BLOCK {
                    depth[lane] = depth[lane].min(left[lane].min(right[lane]).max(step as u8));
                }
            }
            subject.depth[at..][..BLOCK].copy_from_slice(&depth);
        }
    }
    subject.deepest = subject.depth.iter().fold(0, |deepest, &depth| deepest.max(depth));
}
