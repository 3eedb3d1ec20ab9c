//! A linear model's scores for each pixel, taken in the order in which the file holds its values.

use crate::{Line, Scan, State, file::Stored};
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use multiversion::multiversion;
use sg_core::{Result, ensure, lanes::dot};

/// Under this share of its mean, a spectrum's deviation is the rounding of f32.
const FLAT: f32 = 1e-6;
/// Bands whose terms are added up before the sums are stored again.
const BANDS_AT_ONCE: usize = 4;
const LANES: usize = 16;

/// A value for each of some neighbouring samples, on one line of the cache.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
struct Lanes([f32; LANES]);

/// Over the bands read so far.
#[derive(Clone, Copy, Default)]
struct Running {
    /// The middle band's value. It lies near enough to the mean for sums of differences from it to keep their digits.
    middle: Lanes,
    sums: Lanes,
    squares: Lanes,
    ignored: [u32; LANES],
    clipped: [u32; LANES],
}

/// Its scores are the products with the rows of `weights`, plus `offsets`. With `snv`, they are those of a pixel's
/// standard normal variate, and NaN if it is flat.
pub struct Model<'a> {
    pub weights: &'a [f32],
    pub offsets: &'a [f64],
    pub snv: bool,
}

/// Each pixel's state and, if it is not masked, its scores.
pub fn scores(scan: &Scan, lines: &[u32], model: &Model) -> Result<(Vec<u8>, Vec<f64>)> {
    ensure!(model.weights.len() == model.offsets.len() * scan.places.len(), "the weights do not fit the cube's bands");
    let pixels = lines.len() * scan.file.samples;
    let (mut states, mut scores) = (Vec::with_capacity(pixels), Vec::with_capacity(pixels * model.offsets.len()));
    if scan.file.holds_pixels() {
        let mut centred = vec![0.0; scan.places.len()];
        scan.read(lines, |line| {
            states.extend(line.states.iter().map(|&state| state as u8));
            score_pixels(&line, model, &mut centred, &mut scores);
        })?;
    } else {
        scan.require_references()?;
        let references = references_by_band(scan);
        scan.file.read_stored(lines, scan.places, |_, line| {
            score_bands(scan, &line, &references, model, &mut states, &mut scores);
        })?;
    }
    Ok((states, scores))
}

/// What makes a centred spectrum's `squares` those of its standard normal variate.
#[inline(always)]
fn snv_scale(squares: f32, mean: f32, bands: usize) -> f32 {
    let deviation = (squares / (bands - 1) as f32).sqrt();
    if deviation > FLAT * mean.abs() { 1.0 / deviation } else { f32::NAN }
}

#[multiversion(targets = "simd")]
fn score_pixels(line: &Line, model: &Model, centred: &mut [f32], scores: &mut Vec<f64>) {
    for (sample, mut pixel) in line.kept() {
        let mut scale = 1.0;
        if model.snv {
            let mean = line.brightness[sample];
            centred.iter_mut().zip(pixel).for_each(|(out, value)| *out = value - mean);
            pixel = centred;
            scale = snv_scale(dot(pixel, pixel), mean, pixel.len());
        }
        for (weights, offset) in model.weights.chunks_exact(pixel.len()).zip(model.offsets) {
            scores.push(f64::from(scale * dot(pixel, weights)) + offset);
        }
    }
}

/// For each band and each block of samples, the darks and the gains.
fn references_by_band(scan: &Scan) -> Vec<[Lanes; 2]> {
    let (bands, blocks) = (scan.places.len(), scan.file.samples.div_ceil(LANES));
    let mut references = vec![[Lanes::default(); 2]; bands * blocks];
    for (which, values) in [scan.darks, scan.gains].into_iter().enumerate() {
        for (sample, pixel) in values.chunks_exact(bands).cycle().take(scan.file.samples).enumerate() {
            for (band, &value) in references.chunks_exact_mut(blocks).zip(pixel) {
                band[sample / LANES][which].0[sample % LANES] = value;
            }
        }
    }
    references
}

/// One pass, with running sums for each sample.
#[multiversion(targets = "simd")]
fn score_bands(
    scan: &Scan,
    line: &Stored,
    references: &[[Lanes; 2]],
    model: &Model,
    states: &mut Vec<u8>,
    scores: &mut Vec<f64>,
) {
    let (samples, bands, outputs, cpu) = (scan.file.samples, scan.places.len(), model.offsets.len(), sg_core::cpu!());
    let (ignore, ceiling, top, blocks) = (scan.ignore, scan.ceiling, scan.top(), samples.div_ceil(LANES));
    let read = |band: usize, row: &mut [Lanes]| line.band(band, &mut cast_slice_mut(row)[..samples]);
    let (mut running, mut rows) = (vec![Running::default(); blocks], vec![Lanes::default(); BANDS_AT_ONCE * blocks]);
    let mut products = vec![Lanes::default(); outputs * blocks];
    read(bands / 2, &mut rows);
    for ((running, values), [darks, gains]) in running.iter_mut().zip(&rows).zip(&references[bands / 2 * blocks..]) {
        (0..LANES).for_each(|lane| running.middle.0[lane] = (values.0[lane] - darks.0[lane]) * gains.0[lane]);
    }

    for first in (0..bands).step_by(BANDS_AT_ONCE) {
        let count = BANDS_AT_ONCE.min(bands - first);
        rows.chunks_exact_mut(blocks).zip(first..bands).for_each(|(row, band)| read(band, row));
        for (block, running) in running.iter_mut().enumerate() {
            let mut own = *running;
            for band in 0..count {
                let (Lanes(stored), [darks, gains]) =
                    (rows[band * blocks + block], references[(first + band) * blocks + block]);
                let mut values = [0.0; LANES];
                for lane in 0..LANES {
                    own.ignored[lane] += u32::from(stored[lane] == ignore);
                    own.clipped[lane] += u32::from((stored[lane] == ceiling) | (stored[lane] == top));
                    values[lane] = (stored[lane] - darks.0[lane]) * gains.0[lane] - own.middle.0[lane];
                    own.sums.0[lane] += values[lane];
                    own.squares.0[lane] = cpu.mul_add(values[lane], values[lane], own.squares.0[lane]);
                }
                rows[band * blocks + block] = Lanes(values);
            }
            *running = own;
        }
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|band| cast_slice::<_, f32>(&rows[band.min(count - 1) * blocks..][..blocks]));
        for (products, weights) in products.chunks_exact_mut(blocks).zip(model.weights.chunks_exact(bands)) {
            let [p, q, r, s] = [0, 1, 2, 3].map(|band| weights.get(first + band).copied().unwrap_or(0.0));
            for (product, (((&a, &b), &c), &d)) in
                cast_slice_mut::<_, f32>(products).iter_mut().zip(a.iter().zip(b).zip(c).zip(d))
            {
                *product = cpu.mul_add(a, p, cpu.mul_add(b, q, cpu.mul_add(c, r, cpu.mul_add(d, s, *product))));
            }
        }
    }

    let total = |weights: &[f32]| weights.iter().map(|&weight| f64::from(weight)).sum::<f64>();
    let totals = Vec::from_iter(model.weights.chunks_exact(bands).map(total));
    for (block, lane) in (0..samples).map(|sample| (sample / LANES, sample % LANES)) {
        let Running { middle, sums, squares, ignored, clipped } = &running[block];
        let above = sums.0[lane] / bands as f32;
        let level = middle.0[lane] + above;
        let state = scan.state(level, ignored[lane], clipped[lane]);
        states.push(state as u8);
        let (scale, shift) = match model.snv {
            true => (snv_scale(squares.0[lane] - above * sums.0[lane], level, bands), -above),
            false => (1.0, middle.0[lane]),
        };
        for output in 0..if state == State::Kept { outputs } else { 0 } {
            let product = f64::from(products[output * blocks + block].0[lane]) + f64::from(shift) * totals[output];
            scores.push(f64::from(scale) * product + model.offsets[output]);
        }
    }
}
