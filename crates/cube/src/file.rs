//! An ENVI data file, through short-lived memory maps.

use memmap2::{Mmap, MmapOptions};
use sg_core::{Error, Result, ensure};
use std::{fs::File, ops::Range};
use wide::f32x4;

/// Mapped pages count as the process's memory, so only this much is mapped at once.
const WINDOW_BYTES: usize = 8 << 20;
/// Samples that are turned from band order to pixel order together, while their bytes are in the cache.
const BLOCK: usize = 32;
const CACHE_LINE: usize = 64;
const SIDE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Interleave {
    Bil,
    Bip,
    Bsq,
}

pub struct CubeFile<'a> {
    pub path: &'a str,
    pub offset: u64,
    pub samples: usize,
    pub lines: usize,
    pub bands: usize,
    pub interleave: Interleave,
    /// ENVI's code.
    pub data_type: u32,
    pub big_endian: bool,
}

/// Turns one line's bytes into pixels. `strides` are those between samples and between bands, in values.
type Decoder = fn(bytes: &[u8], strides: (usize, usize), places: &[u32], pixels: &mut [f32]);

#[inline(always)]
fn decode<const SIZE: usize>(
    bytes: &[u8],
    (across, between): (usize, usize),
    places: &[u32],
    pixels: &mut [f32],
    value: impl Fn([u8; SIZE]) -> f32,
) {
    let (cells, bands) = (bytes.as_chunks::<SIZE>().0, places.len());
    if between == 1 {
        for (pixel, cells) in pixels.chunks_exact_mut(bands).zip(cells.chunks(across)) {
            pixel.iter_mut().zip(places).for_each(|(out, &place)| *out = value(cells[place as usize]));
        }
        return;
    }
    // Read in order once, a line arrives far sooner than it does a piece of each band at a time.
    for &place in places {
        let run = cells[place as usize * between..][..pixels.len() / bands].as_flattened();
        std::hint::black_box(run.iter().step_by(CACHE_LINE).fold(0, |all, byte| all ^ byte));
    }
    let mut tile = [[0.0; BLOCK]; SIDE];
    for (block, pixels) in pixels.chunks_mut(BLOCK * bands).enumerate() {
        for (group, places) in places.chunks(SIDE).enumerate() {
            for (row, &place) in tile.iter_mut().zip(places) {
                let run = &cells[place as usize * between + block * BLOCK..][..pixels.len() / bands];
                row.iter_mut().zip(run).for_each(|(out, &cell)| *out = value(cell));
            }
            transpose(&tile, places.len(), &mut pixels[group * SIDE..], bands);
        }
    }
}

/// Writes the first `count` rows of `tile` as the start of each pixel.
#[inline(always)]
fn transpose(tile: &[[f32; BLOCK]; SIDE], count: usize, pixels: &mut [f32], bands: usize) {
    let mut pixels = pixels.chunks_mut(bands);
    for start in (0..BLOCK).step_by(SIDE) {
        let rows = tile.each_ref().map(|row| f32x4::from(row.as_chunks::<SIDE>().0[start / SIDE]));
        for (column, pixel) in f32x4::transpose(rows).iter().zip(&mut pixels) {
            match count {
                SIDE => pixel[..SIDE].copy_from_slice(column.as_array()),
                _ => pixel[..count].copy_from_slice(&column.as_array()[..count]),
            }
        }
    }
}

impl CubeFile<'_> {
    fn decoder(&self) -> Result<(usize, Decoder)> {
        macro_rules! of {
            ($type:ty) => {
                Ok((
                    size_of::<$type>(),
                    match self.big_endian {
                        true => |bytes, strides, places, out| {
                            decode(bytes, strides, places, out, |cell| <$type>::from_be_bytes(cell) as f32)
                        },
                        false => |bytes, strides, places, out| {
                            decode(bytes, strides, places, out, |cell| <$type>::from_le_bytes(cell) as f32)
                        },
                    },
                ))
            };
        }
        match self.data_type {
            1 => of!(u8),
            2 => of!(i16),
            3 => of!(i32),
            4 => of!(f32),
            5 => of!(f64),
            12 => of!(u16),
            13 => of!(u32),
            14 => of!(i64),
            15 => of!(u64),
            other => Err(Error(format!("there is no real-valued data type {other}"))),
        }
    }

    fn map(&self, file: &File, bytes: Range<usize>) -> Result<Mmap> {
        let start = self.offset + bytes.start as u64;
        // Touching a page past the file's end kills the process, so its length is checked for every window.
        let length = file.metadata().map_err(|error| self.unreadable(error))?.len();
        ensure!(length >= start + bytes.len() as u64, "{} is shorter than its header says", self.path);
        // SAFETY: the bytes are only read, and any value of them is valid.
        unsafe { MmapOptions::new().offset(start).len(bytes.len()).populate().map(file) }
            .map_err(|error| self.unreadable(error))
    }

    fn unreadable(&self, error: std::io::Error) -> Error {
        Error(format!("cannot read {}: {error}", self.path))
    }

    /// Gives each of `lines` as its pixels, each with the values of the stored bands `places`.
    pub fn read(&self, lines: &[u32], places: &[u32], mut visit: impl FnMut(usize, &mut [f32])) -> Result<()> {
        let ((size, decoder), samples, bands) = (self.decoder()?, self.samples, self.bands);
        let within = |places: &[u32], count| places.iter().all(|&place| (place as usize) < count);
        let sound = samples > 0 && !places.is_empty() && within(places, bands) && within(lines, self.lines);
        ensure!(sound, "{} does not have the lines or bands that are asked of it", self.path);
        let file = File::open(self.path).map_err(|error| self.unreadable(error))?;
        let (row, mut pixels, mut planes) = (samples * size, vec![0.0; samples * places.len()], Vec::new());
        let in_order: Vec<u32> = (0..places.len() as u32).collect();
        let at_once = (WINDOW_BYTES / (row * bands)).max(1);

        for run in lines.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(at_once)) {
            let (first, count) = (run[0] as usize, run.len());
            let window;
            let (bytes, step, strides, places) = if self.interleave == Interleave::Bsq {
                planes.clear();
                for start in places.iter().map(|&place| (place as usize * self.lines + first) * row) {
                    planes.extend_from_slice(&self.map(&file, start..start + count * row)?);
                }
                (&planes[..], row, (1, count * samples), &in_order[..])
            } else {
                window = self.map(&file, first * row * bands..(first + count) * row * bands)?;
                let strides = if self.interleave == Interleave::Bil { (1, samples) } else { (bands, 1) };
                (&window[..], row * bands, strides, places)
            };
            for line in 0..count {
                // With one sample to a line, bands lie side by side whatever the interleave.
                let strides = if strides == (1, 1) { (bands, 1) } else { strides };
                decoder(&bytes[line * step..], strides, places, &mut pixels);
                visit(first + line, &mut pixels);
            }
        }
        Ok(())
    }
}
