//! An ENVI data file, a few lines at a time. It is not mapped: that would end the process if the file were shortened.

use multiversion::multiversion;
use sg_core::{Error, Result, ensure};
use std::{
    fs::File,
    io::{ErrorKind, Read, Seek, SeekFrom},
};
use wide::f32x4;

/// Lines are read up to this much at a time, which the processor's cache holds.
const WINDOW_BYTES: usize = 1 << 18;
/// Where each band of them takes a read of its own, or the caller wants several.
const MOST_BYTES: usize = 8 << 20;
/// Bands that are turned to pixel order together, which fill a line of the cache.
const GROUP: usize = 16;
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

/// Turns values that lie side by side into f32.
type Decoder = fn(bytes: &[u8], out: &mut [f32]);

#[multiversion(targets = "simd")]
fn decode<const SIZE: usize, Value: Fn([u8; SIZE]) -> f32>(bytes: &[u8], out: &mut [f32], value: Value) {
    out.iter_mut().zip(bytes.as_chunks::<SIZE>().0).for_each(|(out, &cell)| *out = value(cell));
}

/// One line as the file holds it.
pub(crate) struct Stored<'a> {
    bytes: &'a [u8],
    /// Of a value, and from one band to the next, in bytes.
    size: usize,
    between: usize,
    places: &'a [u32],
    decoder: Decoder,
}

impl Stored<'_> {
    /// The samples of the `band`th of those asked for. Not for a file that holds pixels whole.
    pub fn band(&self, band: usize, out: &mut [f32]) {
        (self.decoder)(&self.bytes[self.places[band] as usize * self.between..], out);
    }

    fn pixels_from_bands(&self, rows: &mut [f32], pixels: &mut [f32]) {
        let (bands, stride) = (self.places.len(), rows.len() / GROUP);
        for first in (0..bands).step_by(GROUP) {
            let count = GROUP.min(bands - first);
            for (band, row) in (first..first + count).zip(rows.chunks_exact_mut(stride)) {
                self.band(band, &mut row[..pixels.len() / bands]);
            }
            for (start, pixels) in (0..).step_by(SIDE).zip(pixels.chunks_mut(SIDE * bands)) {
                for band in (0..count).step_by(SIDE) {
                    let tile = &rows[band * stride + start..];
                    transpose(tile, stride, SIDE.min(count - band), &mut pixels[first + band..], bands);
                }
            }
        }
    }

    /// `all` has room for every stored band of a pixel.
    fn pixels_from_pixels(&self, bands: usize, all: &mut [f32], pixels: &mut [f32]) {
        if self.places.iter().map(|&place| place as usize).eq(0..bands) {
            return (self.decoder)(self.bytes, pixels);
        }
        for (pixel, bytes) in pixels.chunks_exact_mut(self.places.len()).zip(self.bytes.chunks(bands * self.size)) {
            (self.decoder)(bytes, all);
            pixel.iter_mut().zip(self.places).for_each(|(out, &place)| *out = all[place as usize]);
        }
    }
}

/// Writes the first `count` rows of a square tile as the start of each pixel.
#[inline(always)]
fn transpose(tile: &[f32], stride: usize, count: usize, pixels: &mut [f32], bands: usize) {
    let row = |row: usize| f32x4::from(*tile[row * stride..].first_chunk::<SIDE>().expect("rows are padded"));
    for (column, pixel) in f32x4::transpose([row(0), row(1), row(2), row(3)]).iter().zip(pixels.chunks_mut(bands)) {
        match count {
            SIDE => pixel[..SIDE].copy_from_slice(column.as_array()),
            _ => pixel[..count].copy_from_slice(&column.as_array()[..count]),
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
                        true => |bytes, out| decode(bytes, out, |cell| <$type>::from_be_bytes(cell) as f32),
                        false => |bytes, out| decode(bytes, out, |cell| <$type>::from_le_bytes(cell) as f32),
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

    fn fill(&self, mut file: &File, start: usize, bytes: &mut [u8]) -> Result<()> {
        let read = file.seek(SeekFrom::Start(self.offset + start as u64)).and_then(|_| file.read_exact(bytes));
        read.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Error(format!("{} is shorter than its header says", self.path)),
            _ => self.unreadable(error),
        })
    }

    fn unreadable(&self, error: std::io::Error) -> Error {
        Error(format!("cannot read {}: {error}", self.path))
    }

    /// Gives each of `lines` as its pixels, each with the values of the stored bands `places`.
    pub fn read(&self, lines: &[u32], places: &[u32], mut visit: impl FnMut(usize, &mut [f32])) -> Result<()> {
        let mut pixels = vec![0.0; self.samples * places.len()];
        let room = if self.holds_pixels() { self.bands } else { GROUP * self.samples.next_multiple_of(SIDE) };
        let mut scratch = vec![0.0; room];
        self.read_stored(lines, places, 1, |first, run| {
            for (index, line) in (first..).zip(run) {
                match self.holds_pixels() {
                    true => line.pixels_from_pixels(self.bands, &mut scratch, &mut pixels),
                    false => line.pixels_from_bands(&mut scratch, &mut pixels),
                }
                visit(index, &mut pixels);
            }
        })
    }

    pub(crate) fn holds_pixels(&self) -> bool {
        self.interleave == Interleave::Bip
    }

    /// Gives runs of neighbouring lines, each with its first. At least `together` are read at once, if they fit.
    pub(crate) fn read_stored(
        &self,
        lines: &[u32],
        places: &[u32],
        together: usize,
        mut visit: impl FnMut(usize, &[Stored]),
    ) -> Result<()> {
        let ((size, decoder), samples, bands) = (self.decoder()?, self.samples, self.bands);
        let within = |places: &[u32], count| places.iter().all(|&place| (place as usize) < count);
        let sound = samples > 0 && !places.is_empty() && within(places, bands) && within(lines, self.lines);
        ensure!(sound, "{} does not have the lines or bands that are asked of it", self.path);
        let file = File::open(self.path).map_err(|error| self.unreadable(error))?;
        let (row, mut window, is_planar) = (samples * size, Vec::new(), self.interleave == Interleave::Bsq);
        let in_order: Vec<u32> = (0..places.len() as u32).collect();
        let wished = if is_planar { MOST_BYTES } else { (together * row * bands).clamp(WINDOW_BYTES, MOST_BYTES) };
        let at_once = (wished / (row * bands)).max(1);

        for run in lines.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(at_once)) {
            let (first, count) = (run[0] as usize, run.len());
            window.resize(count * row * if is_planar { places.len() } else { bands }, 0);
            let (step, between, places) = if is_planar {
                for (plane, &place) in window.chunks_exact_mut(count * row).zip(places) {
                    self.fill(&file, (place as usize * self.lines + first) * row, plane)?;
                }
                (row, count * row, &in_order[..])
            } else {
                self.fill(&file, first * row * bands, &mut window)?;
                (row * bands, row, places)
            };
            let stored = |line| Stored { bytes: &window[line * step..], between, size, places, decoder };
            visit(first, &Vec::from_iter((0..count).map(stored)));
        }
        Ok(())
    }
}
