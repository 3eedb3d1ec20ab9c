//! SLIC superpixels (Achanta and others, 2012): k-means on position and colour, started from a grid.
//!
//! A pixel chooses among the centres that began in the nine cells around it. So a cell's pixels share their candidates,
//! and are packed into lanes once.

mod connect;

use multiversion::multiversion;
use sg_core::{Result, bytes::prefetch, ensure, float::Cpu};
use std::{array::from_fn, ops::Range};
use wide::u8x16;

const ROUNDS: usize = 10;
const LANES: usize = 16;
/// Chunks are asked for this far ahead.
const AHEAD: usize = 8;
/// The cluster of a masked pixel.
const NONE: u32 = u32::MAX;

/// Borrowed pixels, row by row, with their channels side by side. Those whose mask is 0 are left out.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    values: &'a [f32],
    width: usize,
    height: usize,
    channels: usize,
    mask: Option<&'a [u8]>,
}

impl<'a> Image<'a> {
    pub fn new(
        values: &'a [f32],
        width: usize,
        height: usize,
        channels: usize,
        mask: Option<&'a [u8]>,
    ) -> Result<Self> {
        let pixels = width.saturating_mul(height);
        ensure!(
            (1..NONE as usize).contains(&pixels),
            "an image needs 1 to {} pixels, and this one is {width} x {height}",
            NONE - 1
        );
        ensure!(
            channels > 0 && values.len() == pixels.saturating_mul(channels),
            "{} values are not {width} x {height} pixels of {channels} channels",
            values.len()
        );
        let masked = mask.map_or(pixels, <[u8]>::len);
        ensure!(masked == pixels, "the mask must have {pixels} pixels, not {masked}");
        let image = Self { values, width, height, channels, mask };
        if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            for (pixel, values) in values.chunks_exact(channels).enumerate().filter(|&(pixel, _)| image.shows(pixel)) {
                let (row, column) = (pixel / width + 1, pixel % width + 1);
                ensure!(
                    values.iter().all(|value| value.is_finite()),
                    "the pixel in row {row}, column {column} is not finite, and not masked"
                );
            }
        }
        Ok(image)
    }

    #[inline(always)]
    fn shows(&self, pixel: usize) -> bool {
        self.mask.is_none_or(|mask| mask[pixel] != 0)
    }
}

/// A label from 1 for each pixel, or 0 where it is masked, and their number. A colour distance of `compactness` counts
/// as much as `side` pixels.
pub fn superpixels(image: Image, side: usize, compactness: f32) -> Result<(Vec<u32>, u32)> {
    ensure!(side > 0, "side must be at least 1, and is 0");
    ensure!(compactness > 0.0 && compactness.is_normal(), "compactness must be above 0, and is {compactness}");
    let cells = Cells::new(image, side, compactness);
    let smallest = image.width * image.height / (3 * cells.chunks.len());
    Ok(connect::regions(image, cluster(&cells, image.width * image.height), smallest))
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([f32; LANES]);

/// The unmasked pixels, cell by cell, in chunks of `LANES`.
struct Cells {
    /// Row, column and each channel, scaled so that their distance is SLIC's.
    depth: usize,
    chunks: Vec<Range<usize>>,
    candidates: Vec<[u32; 9]>,
    /// For each chunk, `depth` lines.
    lines: Vec<Line>,
    /// For each chunk, its pixels; `NONE` pads a cell's last.
    pixels: Vec<[u32; LANES]>,
}

impl Cells {
    fn new(image: Image, side: usize, compactness: f32) -> Self {
        let Image { values, width, height, channels, .. } = image;
        let [across, down] = [width, height].map(|length| ((length + side / 2) / side).max(1));
        let span = |cell: usize, cells: usize, length: usize| cell * length / cells..(cell + 1) * length / cells;
        let most = across * down * (width.div_ceil(across) * height.div_ceil(down)).div_ceil(LANES);
        let (depth, per_pixel, per_value) = (channels + 2, 1.0 / side as f32, 1.0 / compactness);
        let (mut chunks, mut lines, mut pixels) =
            (Vec::new(), Vec::with_capacity(most * depth), Vec::with_capacity(most));
        let mut members = Vec::new();
        for cell in 0..across * down {
            let (first, columns) = (pixels.len(), span(cell % across, across, width));
            members.clear();
            for row in span(cell / across, down, height) {
                let own = columns.clone().map(|column| [row as u32, column as u32]);
                match image.mask {
                    None => members.extend(own),
                    Some(_) => members.extend(own.filter(|place| image.shows(row * width + place[1] as usize))),
                }
            }
            let count = members.len().div_ceil(LANES);
            pixels.resize(first + count, [NONE; LANES]);
            lines.resize((first + count) * depth, Line([0.0; LANES]));
            let own = pixels[first..].iter_mut().zip(lines[first * depth..].chunks_exact_mut(depth));
            for ((pixels, lines), members) in own.zip(members.chunks(LANES)) {
                for (lane, &[row, column]) in (0..LANES).zip(members) {
                    pixels[lane] = row * width as u32 + column;
                    (lines[0].0[lane], lines[1].0[lane]) = (row as f32 * per_pixel, column as f32 * per_pixel);
                }
                for (channel, line) in lines[2..].iter_mut().enumerate() {
                    for (value, &pixel) in line.0.iter_mut().zip(&pixels[..members.len()]) {
                        *value = values[pixel as usize * channels + channel] * per_value;
                    }
                }
            }
            chunks.push(first..pixels.len());
        }
        let candidates = (0..chunks.len()).map(|cell| candidates(cell, across, &chunks)).collect();
        Self { depth, chunks, candidates, lines, pixels }
    }
}

/// The cell and the eight around it. The cell itself stands in for those that are missing or empty.
fn candidates(cell: usize, across: usize, chunks: &[Range<usize>]) -> [u32; 9] {
    let around = |place: usize, count: usize| place.saturating_sub(1)..count.min(place + 2);
    let cells = around(cell / across, chunks.len() / across)
        .flat_map(|row| around(cell % across, across).map(move |column| row * across + column));
    let mut found = [cell as u32; 9];
    for (found, other) in found[1..].iter_mut().zip(cells.filter(|&other| other != cell && !chunks[other].is_empty())) {
        *found = other as u32;
    }
    found
}

/// For each centre, its pixels' number and then their sums.
struct Totals(Vec<f64>);

impl Totals {
    /// Each pixel starts as its own cell's.
    #[inline(always)]
    fn of(cells: &Cells) -> Self {
        let (depth, mut totals) = (cells.depth, vec![0.0; cells.chunks.len() * (cells.depth + 1)]);
        for (chunks, totals) in cells.chunks.iter().zip(totals.chunks_exact_mut(depth + 1)) {
            let lines = &cells.lines[chunks.start * depth..chunks.end * depth];
            let shown = cells.pixels[chunks.clone()].as_flattened().iter().filter(|&&pixel| pixel != NONE).count();
            totals[0] = shown as f64;
            for (index, total) in totals[1..].iter_mut().enumerate() {
                let mut sums = [0.0; LANES];
                for line in lines.iter().skip(index).step_by(depth) {
                    (0..LANES).for_each(|lane| sums[lane] += f64::from(line.0[lane]));
                }
                *total = sums.iter().sum();
            }
        }
        Self(totals)
    }

    #[inline(always)]
    fn transfer(&mut self, lines: &[Line], lane: usize, from: u32, to: u32) {
        let spans = [from, to].map(|centre| centre as usize * (lines.len() + 1)).map(|at| at..at + lines.len() + 1);
        let Ok([from, to]) = self.0.get_disjoint_mut(spans) else { return };
        (from[0], to[0]) = (from[0] - 1.0, to[0] + 1.0);
        for ((from, to), line) in from[1..].iter_mut().zip(&mut to[1..]).zip(lines) {
            (*from, *to) = (*from - f64::from(line.0[lane]), *to + f64::from(line.0[lane]));
        }
    }
}

/// Each pixel's cluster. Few pixels change theirs in a round, so only those are added up again.
#[multiversion(targets = "simd")]
fn cluster(cells: &Cells, pixel_count: usize) -> Vec<u32> {
    let depth = cells.depth;
    let (mut totals, mut centres) = (Totals::of(cells), vec![0.0; cells.chunks.len() * depth]);
    // For each pixel, the place of its centre among its cell's candidates.
    let mut places = vec![[0u8; LANES]; cells.pixels.len()];
    let most = cells.chunks.iter().map(Range::len).max().unwrap_or(0);
    let (mut near, mut chosen) = (vec![[0.0; 9]; depth], vec![[0; LANES]; most]);
    for round in 1..ROUNDS {
        for (centre, totals) in centres.chunks_exact_mut(depth).zip(totals.0.chunks_exact(depth + 1)) {
            if totals[0] > 0.0 {
                let share = totals[0].recip();
                centre.iter_mut().zip(&totals[1..]).for_each(|(centre, total)| *centre = (total * share) as f32);
            }
        }
        for (chunks, candidates) in cells.chunks.iter().zip(&cells.candidates) {
            for (index, near) in near.iter_mut().enumerate() {
                (0..9).for_each(|place| near[place] = centres[candidates[place] as usize * depth + index]);
            }
            choose(&cells.lines[chunks.start * depth..chunks.end * depth], &near, &mut chosen);
            for (chunk, chosen) in chunks.clone().zip(&chosen) {
                let now = from_fn(|lane| chosen[lane] as u8);
                let before = std::mem::replace(&mut places[chunk], now);
                let same = u8x16::new(before).simd_eq(u8x16::new(now)).to_bitmask() as u16;
                let mut moved = if round < ROUNDS - 1 { !same } else { 0 };
                while moved != 0 {
                    let lane = moved.trailing_zeros() as usize;
                    let [from, to] = [before[lane], now[lane]].map(|place| candidates[place as usize]);
                    if cells.pixels[chunk][lane] != NONE {
                        totals.transfer(&cells.lines[chunk * depth..][..depth], lane, from, to);
                    }
                    moved &= moved - 1;
                }
            }
        }
    }
    let mut clusters = vec![NONE; pixel_count];
    for (chunks, candidates) in cells.chunks.iter().zip(&cells.candidates) {
        let (pixels, places) = (cells.pixels[chunks.clone()].as_flattened(), places[chunks.clone()].as_flattened());
        for (&pixel, &place) in pixels.iter().zip(places).take_while(|(pixel, _)| **pixel != NONE) {
            clusters[pixel as usize] = candidates[place as usize];
        }
    }
    clusters
}

/// Kept out of line: inside its caller, the compiler does not vectorise it.
#[multiversion(targets = "simd")]
#[inline(never)]
fn choose(lines: &[Line], candidates: &[[f32; 9]], chosen: &mut [[u32; LANES]]) {
    for (lines, chosen) in lines.chunks_exact(candidates.len()).zip(chosen) {
        prefetch(lines.as_ptr().wrapping_add(AHEAD * lines.len()), lines.len());
        *chosen = nearest(sg_core::cpu!(), lines, candidates);
    }
}

/// For each pixel of a chunk, the place of the nearest candidate.
#[inline(always)]
fn nearest(cpu: Cpu, lines: &[Line], candidates: &[[f32; 9]]) -> [u32; LANES] {
    let mut distances = [[0.0; LANES]; 9];
    for (line, centres) in lines.iter().zip(candidates) {
        for (distances, centre) in distances.iter_mut().zip(centres) {
            for (distance, value) in distances.iter_mut().zip(&line.0) {
                *distance = cpu.mul_add(value - centre, value - centre, *distance);
            }
        }
    }
    // Distances order as their bits do, and the lowest four are given up to hold the place.
    let mut best = [u32::MAX; LANES];
    for (place, distances) in (0..).zip(&distances) {
        for (best, distance) in best.iter_mut().zip(distances) {
            *best = (*best).min(distance.to_bits() & !15 | place);
        }
    }
    for best in &mut best {
        *best &= 15;
    }
    best
}
