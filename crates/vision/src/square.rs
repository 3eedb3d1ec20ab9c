//! A subject as a network's input.

use crate::Photo;
use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x3,
};
use sg_core::{Error, Result, ensure};
use std::borrow::Cow;

const MOST_SIDE: usize = 4096;

/// By antialiased bilinear resampling.
fn resized(photo: Photo, width: usize, height: usize) -> Result<Vec<u8>> {
    let source =
        TypedImageRef::<U8x3>::from_buffer(photo.width as u32, photo.height as u32, photo.pixels.as_flattened());
    let mut rgb = vec![0; 3 * width * height];
    let mut small = TypedImage::<U8x3>::from_buffer(width as u32, height as u32, &mut rgb).map_err(failure)?;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
    Resizer::new().resize_typed(&source.map_err(failure)?, &mut small, &options).map_err(failure)?;
    Ok(rgb)
}

fn failure(error: impl ToString) -> Error {
    Error(error.to_string())
}

/// Three planes of `size` x `size`, from 0 to 1. With a mask the subject is cut out and centred on black, keeping its
/// shape; without one the whole photo is stretched to fit.
pub fn square(photo: Photo, mask: Option<&[u8]>, size: usize) -> Result<Vec<f32>> {
    ensure!((1..=MOST_SIDE).contains(&size), "the size must be from 1 to {MOST_SIDE}, and is {size}");
    let (mut pixels, mut sides) = (Cow::from(photo.pixels), [size; 2]);
    if let Some(mask) = mask {
        for (y, run) in photo.outline(mask)?.inverted().runs() {
            pixels.to_mut()[y * photo.width..][run].fill([0; 3]);
        }
        sides = [photo.width, photo.height].map(|side| (side * size).div_ceil(photo.width.max(photo.height)));
    }
    let [width, height] = sides;
    let small = resized(Photo { pixels: &pixels, ..photo }, width, height)?;

    let mut planes = vec![0.0; 3 * size * size];
    let corner = (size - height) / 2 * size + (size - width) / 2;
    for (channel, plane) in planes.chunks_exact_mut(size * size).enumerate() {
        for (out, row) in plane[corner..].chunks_mut(size).zip(small.as_chunks::<3>().0.chunks_exact(width)) {
            out.iter_mut().zip(row).for_each(|(out, pixel)| *out = f32::from(pixel[channel]) / 255.0);
        }
    }
    Ok(planes)
}
