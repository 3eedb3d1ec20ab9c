//! A linear model's scores for each pixel, taken in the order in which the file holds its values.

use crate::{Line, Scan, State, file::Stored};
use bytemuck::{Pod, Zeroable, cast_slice_mut};
use multiversion::multiversion;
use sg_core::{Result, ensure, float::Cpu, lanes::dot};

/// Under this share of its mean, a spectrum's deviation is the rounding of f32.
const FLAT: f32 = 1e-6;
/// Bands whose terms are added up before the sums are stored again.
const BANDS_AT_ONCE: usize = 8;
/// The references are several times the size of a line, so they are fetched once for this many.
const LINES_AT_ONCE: usize = 4;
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
        scan.file.read_stored(lines, scan.places, LINES_AT_ONCE, |_, run| {
            for lines in run.chunks(LINES_AT_ONCE) {
                let (running, products) = sum_bands(scan, lines, &references, model);
                finish(scan, model, &running, &products, &mut states, &mut scores);
            }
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

/// The darks and gains of a block of samples, in a group of bands.
type References = [[Lanes; 2]; BANDS_AT_ONCE];

/// For each group of bands, every block's.
fn references_by_band(scan: &Scan) -> Vec<References> {
    let (bands, blocks) = (scan.places.len(), scan.file.samples.div_ceil(LANES));
    let mut references = vec![References::default(); bands.div_ceil(BANDS_AT_ONCE) * blocks];
    for (which, values) in [scan.darks, scan.gains].into_iter().enumerate() {
        for (sample, pixel) in values.chunks_exact(bands).cycle().take(scan.file.samples).enumerate() {
            for (group, values) in references.chunks_exact_mut(blocks).zip(pixel.chunks(BANDS_AT_ONCE)) {
                for (band, &value) in group[sample / LANES].iter_mut().zip(values) {
                    band[which].0[sample % LANES] = value;
                }
            }
        }
    }
    references
}

impl Running {
    /// Takes in one band, and gives its differences from the middle one.
    #[inline(always)]
    fn add(
        &mut self,
        stored: &Lanes,
        [darks, gains]: &[Lanes; 2],
        [ignore, ceiling, top]: [f32; 3],
        cpu: Cpu,
    ) -> Lanes {
        let mut values = [0.0; LANES];
        for (lane, stored) in stored.0.into_iter().enumerate() {
            self.ignored[lane] += u32::from(stored == ignore);
            self.clipped[lane] += u32::from((stored == ceiling) | (stored == top));
            values[lane] = (stored - darks.0[lane]) * gains.0[lane] - self.middle.0[lane];
            self.sums.0[lane] += values[lane];
            self.squares.0[lane] = cpu.mul_add(values[lane], values[lane], self.squares.0[lane]);
        }
        Lanes(values)
    }
}

/// For each block of each line, its sums and its products with each row of weights.
#[multiversion(targets = "simd")]
fn sum_bands(scan: &Scan, lines: &[Stored], references: &[References], model: &Model) -> (Vec<Running>, Vec<Lanes>) {
    let (samples, bands, outputs, cpu) = (scan.file.samples, scan.places.len(), model.offsets.len(), sg_core::cpu!());
    let (marks, blocks) = ([scan.ignore, scan.ceiling, scan.top()], samples.div_ceil(LANES));
    let read = |line: &Stored, band, row: &mut [Lanes]| line.band(band, &mut cast_slice_mut(row)[..samples]);
    let mut running = vec![Running::default(); lines.len() * blocks];
    let mut products = vec![Lanes::default(); lines.len() * blocks * outputs];
    let (mut rows, middle) = (vec![Lanes::default(); BANDS_AT_ONCE * blocks], bands / 2);
    for (line, running) in lines.iter().zip(running.chunks_exact_mut(blocks)) {
        read(line, middle, &mut rows);
        let references = &references[middle / BANDS_AT_ONCE * blocks..];
        for ((running, stored), references) in running.iter_mut().zip(&rows).zip(references) {
            running.middle = Running::default().add(stored, &references[middle % BANDS_AT_ONCE], marks, cpu);
        }
    }

    let mut weights = vec![[0.0; BANDS_AT_ONCE]; outputs];
    for (first, references) in (0..).step_by(BANDS_AT_ONCE).zip(references.chunks_exact(blocks)) {
        let count = BANDS_AT_ONCE.min(bands - first);
        for (own, all) in weights.iter_mut().zip(model.weights.chunks_exact(bands)) {
            own[..count].copy_from_slice(&all[first..][..count]);
        }
        let mut sums = running.iter_mut().zip(products.chunks_exact_mut(outputs));
        for line in lines {
            rows.chunks_exact_mut(blocks).zip(first..bands).for_each(|(row, band)| read(line, band, row));
            let rows: [_; BANDS_AT_ONCE] = std::array::from_fn(|band| &rows[band * blocks..][..blocks]);
            for ((block, references), (running, products)) in (0..blocks).zip(references).zip(&mut sums) {
                let mut own = *running;
                // Written out, so that these stay in registers.
                macro_rules! add {
                    ($($band:literal)*) => {[$(match $band < count {
                        true => own.add(&rows[$band][block], &references[$band], marks, cpu),
                        false => Lanes::default(),
                    }),*]};
                }
                let values: [Lanes; BANDS_AT_ONCE] = add!(0 1 2 3 4 5 6 7);
                *running = own;
                for (product, weights) in products.iter_mut().zip(&weights) {
                    let Lanes(mut sum) = *product;
                    for (values, &weight) in values.iter().zip(weights) {
                        (0..LANES).for_each(|lane| sum[lane] = cpu.mul_add(values.0[lane], weight, sum[lane]));
                    }
                    *product = Lanes(sum);
                }
            }
        }
    }
    (running, products)
}

/// Adds each pixel's state, and the scores of those that are not masked.
#[multiversion(targets = "simd")]
fn finish(
    scan: &Scan,
    model: &Model,
    running: &[Running],
    products: &[Lanes],
    states: &mut Vec<u8>,
    scores: &mut Vec<f64>,
) {
    let (samples, bands) = (scan.file.samples, scan.places.len());
    let total = |weights: &[f32]| weights.iter().map(|&weight| f64::from(weight)).sum::<f64>();
    let totals = Vec::from_iter(model.weights.chunks_exact(bands).map(total));
    let (starts, mut block) = ((0..samples).step_by(LANES).cycle(), vec![[0.0; LANES]; totals.len()]);
    for ((running, products), start) in running.iter().zip(products.chunks_exact(totals.len())).zip(starts) {
        let Running { middle, sums, squares, ignored, clipped } = running;
        let (mut own, mut scales, mut shifts) = ([State::Kept; LANES], [0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            let above = sums.0[lane] / bands as f32;
            let level = middle.0[lane] + above;
            own[lane] = scan.state(level, ignored[lane], clipped[lane]);
            let scale = snv_scale(squares.0[lane] - above * sums.0[lane], level, bands);
            (scales[lane], shifts[lane]) = if model.snv { (scale, -above) } else { (1.0, middle.0[lane]) };
        }
        for (((out, product), total), offset) in block.iter_mut().zip(products).zip(&totals).zip(model.offsets) {
            for lane in 0..LANES {
                let product = f64::from(product.0[lane]) + f64::from(shifts[lane]) * total;
                out[lane] = f64::from(scales[lane]) * product + offset;
            }
        }
        let own = &own[..LANES.min(samples - start)];
        states.extend(own.iter().map(|&state| state as u8));
        for lane in (0..own.len()).filter(|&lane| own[lane] == State::Kept) {
            block.iter().for_each(|output| scores.push(output[lane]));
        }
    }
}
