//! What is asked of some lines of a cube.

use crate::{CubeFile, Line, Scan, State};
use multiversion::multiversion;
use sg_core::{Result, ensure, lanes::dot};

/// The stored values' mean along `lines` for each sample and band, or NaN where none has data; and the largest value.
pub fn column_means(file: &CubeFile, lines: &[u32], places: &[u32], ignore: f32) -> Result<(Vec<f64>, f32)> {
    let cells = file.samples * places.len();
    let (mut sums, mut counts, mut peaks) = (vec![0.0; cells], vec![0u32; cells], vec![f32::MIN; cells]);
    file.read(lines, places, |_, values| accumulate(values, ignore, &mut sums, &mut counts, &mut peaks))?;
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= f64::from(count));
    Ok((sums, peaks.into_iter().fold(f32::MIN, f32::max)))
}

#[multiversion(targets = "simd")]
fn accumulate(values: &[f32], ignore: f32, sums: &mut [f64], counts: &mut [u32], peaks: &mut [f32]) {
    for (((&value, sum), count), peak) in values.iter().zip(sums).zip(counts).zip(peaks) {
        let has_data = value.is_finite() & (value != ignore);
        *sum += if has_data { f64::from(value) } else { 0.0 };
        *count += u32::from(has_data);
        *peak = if has_data & (value > *peak) { value } else { *peak };
    }
}

/// The mean of the pixels that are not masked, and how many pixels are in each state.
pub fn mean(scan: &Scan, lines: &[u32]) -> Result<(Vec<f64>, [f64; 5])> {
    let (mut sums, mut counts) = (vec![0.0; scan.places.len()], [0.0; 5]);
    scan.read(lines, |line| {
        line.states.iter().for_each(|&state| counts[state as usize] += 1.0);
        line.kept()
            .for_each(|(_, pixel)| sums.iter_mut().zip(pixel).for_each(|(sum, &value)| *sum += f64::from(value)));
    })?;
    Ok((sums.iter().map(|sum| sum / counts[State::Kept as usize]).collect(), counts))
}

/// The state of each pixel asked for, and the values of those that are not masked. Pixels count along the lines.
pub fn pixels(scan: &Scan, wanted: &[u32]) -> Result<(Vec<u8>, Vec<f64>)> {
    ensure!(wanted.is_sorted(), "pixels must be asked for in order");
    let samples = scan.file.samples.max(1) as u32;
    let mut runs = wanted.chunk_by(|a, b| a / samples == b / samples);
    let lines: Vec<u32> = runs.clone().map(|run| run[0] / samples).collect();
    let (mut states, mut values) = (Vec::new(), Vec::with_capacity(wanted.len() * scan.places.len()));
    scan.read(&lines, |line| {
        for sample in runs.next().into_iter().flatten().map(|at| (at % samples) as usize) {
            states.push(line.states[sample] as u8);
            let pixel = line.pixels.clone().nth(sample).filter(|_| line.states[sample] == State::Kept);
            values.extend(pixel.unwrap_or_default().iter().map(|&value| f64::from(value)));
        }
    })?;
    Ok((states, values))
}

#[derive(Default)]
pub struct Images {
    pub states: Vec<u8>,
    pub brightness: Vec<f32>,
    /// For each pixel, its product with each direction; 0 where it is masked.
    pub scores: Vec<f32>,
}

pub fn images(scan: &Scan, lines: &[u32], directions: &[f32]) -> Result<Images> {
    let mut images = Images::default();
    scan.read(lines, |line| {
        images.states.extend(line.states.iter().map(|&state| state as u8));
        images.brightness.extend(line.brightness);
        project(&line, directions, scan.places.len(), &mut images.scores);
    })?;
    Ok(images)
}

#[multiversion(targets = "simd")]
fn project(line: &Line, directions: &[f32], bands: usize, scores: &mut Vec<f32>) {
    for (pixel, &state) in line.pixels.clone().zip(line.states) {
        for direction in directions.chunks_exact(bands) {
            scores.push(if state == State::Kept { dot(pixel, direction) } else { 0.0 });
        }
    }
}
