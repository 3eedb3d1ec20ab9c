//! A subject as other steps want to see it: turned, or as a network's input.

use crate::Photo;
use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x3,
};
use sg_core::{Error, Result, ensure};

const BAND: usize = 16;

/// One of the eight ways to lay a grid down: bit 0 mirrors it across, bit 1 down, and bit 2 then swaps its axes.
fn turned<Cell: Copy + Default>(cells: &[Cell], width: usize, turn: u8) -> Vec<Cell> {
    let height = cells.len() / width;
    let row = |y: usize| &cells[if turn & 2 == 0 { y } else { height - 1 - y } * width..][..width];
    let mut out = vec![Cell::default(); cells.len()];
    if turn & 4 == 0 {
        for (y, out) in out.chunks_exact_mut(width).enumerate() {
            out.copy_from_slice(row(y));
            if turn & 1 != 0 {
                out.reverse();
            }
        }
        return out;
    }
    // A band of rows at a time, so that reads and writes both stay in the cache.
    for top in (0..height).step_by(BAND) {
        let rows: [&[Cell]; BAND] = std::array::from_fn(|y| row((top + y).min(height - 1)));
        for (x, out) in out.chunks_exact_mut(height).enumerate() {
            let x = if turn & 1 == 0 { x } else { width - 1 - x };
            match out[top..].first_chunk_mut::<BAND>() {
                Some(out) => out.iter_mut().zip(&rows).for_each(|(out, row)| *out = row[x]),
                None => out[top..].iter_mut().zip(&rows).for_each(|(out, row)| *out = row[x]),
            }
        }
    }
    out
}

pub fn turn(photo: Photo, mask: &[u8], turn: u8) -> Result<(Vec<u8>, Vec<u8>)> {
    photo.require_mask(mask)?;
    Ok((turned(photo.pixels, photo.width, turn).into_flattened(), turned(mask, photo.width, turn)))
}

/// Three planes of `size` x `size`, from 0 to 1, by antialiased bilinear resampling. With a mask the subject is cut
/// out and centred on black, keeping its shape; without one the whole photo is stretched to fit.
pub fn square(photo: Photo, mask: Option<&[u8]>, size: usize) -> Result<Vec<f32>> {
    ensure!((1..=4096).contains(&size), "the size must be from 1 to 4096, and is {size}");
    let mut pixels = photo.pixels.to_vec();
    let mut sides = [size; 2];
    if let Some(mask) = mask {
        let outline = photo.outline(mask)?;
        pixels.iter_mut().zip(outline.inside).for_each(|(pixel, inside)| *pixel = pixel.map(|level| level * inside));
        sides = [photo.width, photo.height].map(|side| (side * size).div_ceil(photo.width.max(photo.height)));
    }
    let [width, height] = sides;
    let source = TypedImageRef::<U8x3>::from_buffer(photo.width as u32, photo.height as u32, pixels.as_flattened());
    let mut small = TypedImage::<U8x3>::new(width as u32, height as u32);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
    Resizer::new()
        .resize_typed(&source.map_err(|error| Error(error.to_string()))?, &mut small, &options)
        .map_err(|error| Error(error.to_string()))?;

    let mut planes = vec![0.0; 3 * size * size];
    let corner = (size - height) / 2 * size + (size - width) / 2;
    for (channel, plane) in planes.chunks_exact_mut(size * size).enumerate() {
        for (out, row) in plane[corner..].chunks_mut(size).zip(small.pixels().chunks_exact(width)) {
            out.iter_mut().zip(row).for_each(|(out, pixel)| *out = f32::from(pixel.0[channel]) / 255.0);
        }
    }
    Ok(planes)
}
