//! A subject as other steps want to see it: turned, or as a network's input.

use crate::Photo;
use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x3,
};
use sg_core::{Error, Result, ensure};

/// One of the eight ways to lay a grid down: bit 0 mirrors it across, bit 1 down, and bit 2 then swaps its axes.
fn turned<Cell: Copy>(cells: &[Cell], width: usize, turn: u8) -> Vec<Cell> {
    let height = cells.len() / width;
    let mirrored = |at: usize, side: usize, bit: u8| if turn & bit == 0 { at } else { side - 1 - at };
    let cell = |x: usize, y: usize| cells[mirrored(y, height, 2) * width + mirrored(x, width, 1)];
    match turn & 4 {
        0 => (0..height).flat_map(|y| (0..width).map(move |x| cell(x, y))).collect(),
        _ => (0..width).flat_map(|x| (0..height).map(move |y| cell(x, y))).collect(),
    }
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
