//! SLIC superpixels (Achanta and others, 2012): k-means on position and colour, started from a grid.
//!
//! A pixel chooses among the centres that began in the nine cells around it. So a cell's pixels share their candidates,
//! and are packed into lanes once.

mod connect;

use multiversion::multiversion;
use sg_core::{Result, ensure, float::Cpu};
use std::ops::Range;

const ROUNDS: usize = 10;
const LANES: usize = 16;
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

impl Line {
    #[inline(always)]
    fn sum(&self) -> f32 {
        let half: [f32; 8] = std::array::from_fn(|lane| self.0[lane] + self.0[lane + 8]);
        (0..4).map(|lane| half[lane] + half[lane + 4]).sum()
    }
}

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
        for cell in 0..across * down {
            let (first, mut lane) = (pixels.len(), 0);
            let columns = span(cell % across, across, width);
            for row in span(cell / across, down, height) {
                for column in columns.clone().filter(|column| image.shows(row * width + column)) {
                    if lane == 0 {
                        pixels.push([NONE; LANES]);
                        lines.resize(lines.len() + depth, Line([0.0; LANES]));
                    }
                    let (pixel, chunk) = (row * width + column, pixels.len() - 1);
                    pixels[chunk][lane] = pixel as u32;
                    let (position, colour) = lines[chunk * depth..].split_at_mut(2);
                    (position[0].0[lane], position[1].0[lane]) = (row as f32 * per_pixel, column as f32 * per_pixel);
                    for (line, value) in colour.iter_mut().zip(&values[pixel * channels..][..channels]) {
                        line.0[lane] = value * per_value;
                    }
                    lane = (lane + 1) % LANES;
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

/// Each pixel's cluster.
#[multiversion(targets = "simd")]
fn cluster(cells: &Cells, pixel_count: usize) -> Vec<u32> {
    let cpu = sg_core::cpu!();
    let (depth, count) = (cells.depth, cells.chunks.len());
    let (mut centres, mut clusters) = (vec![0.0; count * depth], vec![NONE; pixel_count]);
    // For each centre, its pixels' number and then their sums, still in lanes.
    let mut totals = vec![Line([0.0; LANES]); count * (depth + 1)];
    let most = cells.chunks.iter().map(Range::len).max().unwrap_or(0);
    let (mut near, mut chosen, mut members) = (vec![[0.0; 9]; depth], vec![[0; LANES]; most], vec![[0.0; LANES]; most]);
    for round in 0..ROUNDS {
        for (cell, chunks) in cells.chunks.iter().enumerate() {
            let (lines, pixels) =
                (&cells.lines[chunks.start * depth..chunks.end * depth], &cells.pixels[chunks.clone()]);
            let (candidates, chosen) = (&cells.candidates[cell], &mut chosen[..chunks.len()]);
            for (place, &candidate) in candidates.iter().enumerate() {
                for (near, &value) in near.iter_mut().zip(&centres[candidate as usize * depth..]) {
                    near[place] = value;
                }
            }
            for (lines, chosen) in lines.chunks_exact(depth).zip(&mut *chosen) {
                // In the first round each pixel is its own cell's.
                *chosen = if round == 0 { [0; LANES] } else { nearest(cpu, lines, &near) };
            }
            let (pixels, mut used) = (pixels.as_flattened(), 0u32);
            if round == ROUNDS - 1 {
                for (&pixel, &place) in pixels.iter().zip(chosen.as_flattened()).filter(|(pixel, _)| **pixel != NONE) {
                    clusters[pixel as usize] = candidates[place as usize];
                }
                continue;
            }
            for (choice, &pixel) in chosen.as_flattened_mut().iter_mut().zip(pixels) {
                *choice = u32::from(pixel != NONE) << *choice;
                used |= *choice;
            }
            while used != 0 {
                let place = used.trailing_zeros();
                for (member, choice) in members.as_flattened_mut().iter_mut().zip(chosen.as_flattened()) {
                    *member = (choice >> place & 1) as i32 as f32;
                }
                let centre = candidates[place as usize] as usize;
                add_members(cpu, lines, &members[..chunks.len()], &mut totals[centre * (depth + 1)..][..=depth]);
                used &= used - 1;
            }
        }
        for (centre, totals) in centres.chunks_exact_mut(depth).zip(totals.chunks_exact_mut(depth + 1)) {
            let size = totals[0].sum();
            if size > 0.0 {
                centre.iter_mut().zip(&totals[1..]).for_each(|(centre, total)| *centre = total.sum() / size);
                totals.fill(Line([0.0; LANES]));
            }
        }
    }
    clusters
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

/// Adds up the pixels of a cell where `members` is 1.
#[inline(always)]
fn add_members(cpu: Cpu, lines: &[Line], members: &[[f32; LANES]], totals: &mut [Line]) {
    let depth = totals.len() - 1;
    for (index, total) in totals.iter_mut().enumerate() {
        let mut sums = total.0;
        for (chunk, members) in members.iter().enumerate() {
            let values = if index == 0 { members } else { &lines[chunk * depth + index - 1].0 };
            for lane in 0..LANES {
                sums[lane] = cpu.mul_add(members[lane], values[lane], sums[lane]);
            }
        }
        total.0 = sums;
    }
}
