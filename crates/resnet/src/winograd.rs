//! 3 x 3 convolutions by Winograd's minimal filtering (Lavin and Gray, 2016): F(4, 3) and F(2, 3) along both axes.

#![allow(clippy::redundant_closure, reason = "a function passed by name is not inlined, and so not vectorised")]

use crate::{
    maps::{Finish, Floats, Line, Maps, WIDTH},
    product::{Rows, multiply},
};
use bytemuck::Zeroable;
use multiversion::multiversion;
use std::ops::{Add, Mul, Sub};

const LANES: usize = 16;
/// The transformed tiles that are held at once, in values, which the processor's cache holds.
const HELD: usize = 1 << 18;

/// The side of the tiles that come out. Larger ones save more products, but their filters take longer to read.
pub fn tile_for(side: usize) -> Option<usize> {
    match side {
        24.. => Some(4),
        6.. => Some(2),
        _ => None,
    }
}

#[derive(Clone, Copy, Default)]
struct Lanes([f32; LANES]);

macro_rules! lanewise {
    ($trait:ident, $method:ident, $other:ty, $pick:expr) => {
        impl $trait<$other> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: $other) -> Self {
                for lane in 0..LANES {
                    self.0[lane] = self.0[lane].$method($pick(&other, lane));
                }
                self
            }
        }
    };
}
lanewise!(Add, add, Lanes, |other: &Lanes, lane: usize| other.0[lane]);
lanewise!(Sub, sub, Lanes, |other: &Lanes, lane: usize| other.0[lane]);
lanewise!(Mul, mul, f32, |other: &f32, _| *other);

/// Six values, or four and two that are ignored.
type Span = [Lanes; 6];

#[inline(always)]
fn turn_tile<const OUT: usize>([a, b, c, d, e, f]: Span) -> Span {
    if OUT == 2 {
        return [a - c, b + c, c - b, b - d, e, f];
    }
    let (even, odd, near, far) = (e - c * 4.0, d - b * 4.0, e - c, (d - b) * 2.0);
    [(a - c) * 4.0 + near, even + odd, even - odd, near + far, near - far, f - d - far * 2.0]
}

#[inline(always)]
fn turn_filter<const OUT: usize>([a, b, c, ..]: Span) -> Span {
    if OUT == 2 {
        return [a, (a + c + b) * 0.5, (a + c - b) * 0.5, c, a, a];
    }
    let (ends, weighted, [sixth, small]) = (a + c, a + c * 4.0, [-1.0 / 6.0, 1.0 / 24.0]);
    [a * 0.25, (ends + b) * sixth, (ends - b) * sixth, (weighted + b * 2.0) * small, (weighted - b * 2.0) * small, c]
}

#[inline(always)]
fn turn_product<const OUT: usize>([a, b, c, d, e, f]: Span) -> Span {
    if OUT == 2 {
        return [a + b + c, b - c - d, c, d, e, f];
    }
    let (sum, gap, outer_sum, outer_gap) = (b + c, b - c, d + e, d - e);
    [a + sum + outer_sum, gap + outer_gap * 2.0, sum + outer_sum * 4.0, gap + outer_gap * 8.0 + f, e, f]
}

/// Turns a square of `from` cells a side into one of `to`, down and then across.
#[inline(always)]
fn along_both(
    [from, to]: [usize; 2],
    turn: impl Fn(Span) -> Span,
    get: impl Fn(usize, usize) -> Lanes,
    mut put: impl FnMut(usize, usize, Lanes),
) {
    let mut rows = [Span::default(); 6];
    for x in 0..from {
        let mut column = Span::default();
        for (y, cell) in column.iter_mut().enumerate().take(from) {
            *cell = get(x, y);
        }
        for (row, cell) in rows.iter_mut().zip(turn(column)).take(to) {
            row[x] = cell;
        }
    }
    for (y, &row) in rows.iter().enumerate().take(to) {
        let row = turn(row);
        for (x, &cell) in row.iter().enumerate().take(to) {
            put(x, y, cell);
        }
    }
}

#[inline(always)]
fn lanes(values: &[f32], at: usize) -> Lanes {
    Lanes(*values[at..].first_chunk().expect("channels come in whole lanes"))
}

/// From the panels of a 3 x 3 filter, those of each cell of the transformed one.
#[multiversion(targets = "simd")]
pub fn filters<const OUT: usize>(plain: &[Line], channels: usize) -> Vec<Line> {
    let (span, cell) = (OUT + 2, plain.len() / 9);
    let mut turned = vec![Line::zeroed(); span * span * cell];
    for (line, lane) in (0..cell).flat_map(|line| (0..WIDTH).step_by(LANES).map(move |lane| (line, lane))) {
        let taps = &plain[line / channels * 9 * channels + line % channels..];
        along_both(
            [3, span],
            turn_filter::<OUT>,
            |x, y| lanes(&taps[(3 * y + x) * channels].0, lane),
            |x, y, values| turned[(y * span + x) * cell + line].0[lane..][..LANES].copy_from_slice(&values.0),
        );
    }
    turned
}

/// The convolution keeps the maps' shape.
#[multiversion(targets = "simd")]
pub fn convolve<const OUT: usize>(input: &Maps, filters: &[Line], finish: &mut Finish, scratch: &mut [Floats; 2]) {
    let (shape, values, span) = (input.shape, input.values.all(), OUT + 2);
    let (channels, across) = (shape.channels, shape.side.div_ceil(OUT));
    let (tiles, groups) = (across * across, (across * across * span * span * channels).div_ceil(HELD));
    for group in (0..groups).map(|group| group * tiles / groups..(group + 1) * tiles / groups) {
        // A little more than a cell's values, or all cells would fall in one set of the cache.
        let cell = group.len() * channels + LANES;
        let [turned, products] = scratch.each_mut().map(|floats| floats.grow(span * span * cell));
        let corners = Vec::from_iter(group.map(|tile| (OUT * (tile % across), OUT * (tile / across))));
        for (row, &(left, top)) in corners.iter().enumerate() {
            for channel in (0..channels).step_by(LANES) {
                along_both(
                    [span, span],
                    #[inline(always)]
                    |cells| turn_tile::<OUT>(cells),
                    #[inline(always)]
                    |x, y| lanes(values, shape.at(left + x, top + y, 1) + channel),
                    #[inline(always)]
                    |x, y, values| {
                        turned[(y * span + x) * cell + row * channels + channel..][..LANES].copy_from_slice(&values.0)
                    },
                );
            }
        }
        let starts = Vec::from_iter((0..corners.len()).map(|row| [row * channels; 2]));
        let parts = turned.chunks(cell).zip(products.chunks_mut(cell));
        for (weights, (values, out)) in filters.chunks_exact(filters.len() / span / span).zip(parts) {
            let rows = Rows { values, starts: &starts, runs: 1, length: channels, pitch: 0 };
            multiply(&rows, weights, &mut Finish { bias: None, added: None, is_rectified: false, out });
        }
        for (row, &(left, top)) in corners.iter().enumerate() {
            for channel in (0..channels).step_by(LANES) {
                along_both(
                    [span, OUT],
                    #[inline(always)]
                    |cells| turn_product::<OUT>(cells),
                    #[inline(always)]
                    |x, y| lanes(products, (y * span + x) * cell + row * channels + channel),
                    #[inline(always)]
                    |x, y, sums| {
                        if left + x < shape.side && top + y < shape.side {
                            finish.write(sums.0, shape.at(left + x, top + y, 0), channel);
                        }
                    },
                );
            }
        }
    }
}
