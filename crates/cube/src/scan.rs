//! From stored values to calibrated pixels, and the reasons for masking some.

use crate::CubeFile;
use multiversion::multiversion;
use sg_core::{Result, ensure, lanes::dot};

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum State {
    Kept,
    /// It has no data, or white is not above dark in its column.
    Invalid,
    Saturated,
    Background,
    Glare,
}

pub struct Scan<'a> {
    pub file: CubeFile<'a>,
    /// The stored bands to read.
    pub places: &'a [u32],
    /// Stored values that mean no data and saturation, or NaN.
    pub ignore: f32,
    pub ceiling: f32,
    /// A value is (stored - dark) * gain. These hold one pixel's bands for every column, or a whole line's.
    pub darks: &'a [f32],
    pub gains: &'a [f32],
    /// Outside this range of brightness lies background, and above `glare` a highlight.
    pub subject: (f32, f32),
    pub glare: f32,
}

pub struct Line<'a> {
    pub index: usize,
    pub pixels: std::slice::ChunksExact<'a, f32>,
    pub states: &'a [State],
    /// Each pixel's mean over the bands.
    pub brightness: &'a [f32],
}

#[multiversion(targets = "simd")]
fn calibrate(scan: &Scan, pixels: &mut [f32], even: &[f32], states: &mut [State], brightness: &mut [f32]) {
    let bands = scan.places.len();
    let top = scan.top();
    let references = scan.darks.chunks_exact(bands).zip(scan.gains.chunks_exact(bands)).cycle();
    for (sample, (pixel, (darks, gains))) in pixels.chunks_exact_mut(bands).zip(references).enumerate() {
        let (mut ignored, mut clipped) = (0u32, 0u32);
        for ((value, dark), gain) in pixel.iter_mut().zip(darks).zip(gains) {
            ignored += u32::from(*value == scan.ignore);
            clipped += u32::from((*value == scan.ceiling) | (*value == top));
            *value = (*value - dark) * gain;
        }
        let level = dot(pixel, even);
        (brightness[sample], states[sample]) = (level, scan.state(level, ignored, clipped));
    }
}

impl Scan<'_> {
    /// No reading reaches the top of 16 bits unclipped, whatever ceiling was guessed from the lines surveyed.
    pub(crate) fn top(&self) -> f32 {
        if self.file.data_type == 12 { f32::from(u16::MAX) } else { f32::NAN }
    }

    /// From a pixel's brightness, and how many of its stored values mean no data and saturation.
    #[inline(always)]
    pub(crate) fn state(&self, level: f32, ignored: u32, clipped: u32) -> State {
        // A zero is also a true reading in a dark band, so it means no data only when it fills the pixel.
        let is_empty = ignored as usize >= if self.ignore == 0.0 { self.places.len() } else { 1 };
        match level {
            _ if is_empty || !level.is_finite() => State::Invalid,
            _ if clipped > 0 => State::Saturated,
            _ if level < self.subject.0 || level > self.subject.1 => State::Background,
            _ if level > self.glare => State::Glare,
            _ => State::Kept,
        }
    }

    pub(crate) fn require_references(&self) -> Result<()> {
        let (samples, bands) = (self.file.samples, self.places.len());
        let fits = self.darks.len() == self.gains.len() && [bands, samples * bands].contains(&self.gains.len());
        ensure!(fits, "the references do not fit {samples} samples of {bands} bands");
        Ok(())
    }

    pub fn read(&self, lines: &[u32], mut visit: impl FnMut(Line)) -> Result<()> {
        let (samples, bands) = (self.file.samples, self.places.len());
        self.require_references()?;
        let (mut states, mut brightness) = (vec![State::Kept; samples], vec![0.0; samples]);
        let even = vec![1.0 / bands as f32; bands];
        self.file.read(lines, self.places, |index, pixels| {
            calibrate(self, pixels, &even, &mut states, &mut brightness);
            visit(Line { index, pixels: pixels.chunks_exact(bands), states: &states, brightness: &brightness });
        })
    }
}

impl<'a> Line<'a> {
    /// The pixels that are not masked, each with its sample.
    #[inline(always)]
    pub fn kept(&self) -> impl Iterator<Item = (usize, &'a [f32])> {
        self.pixels.clone().enumerate().filter(|(sample, _)| self.states[*sample] == State::Kept)
    }
}
