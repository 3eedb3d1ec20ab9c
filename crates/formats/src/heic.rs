//! HEIC photos, which sharp's prebuilt library cannot decode.

use crate::failure;
use heifer::Options;
use sg_core::Result;

/// Even a blank photo takes more than a byte for this many pixels, so a size above it is only claimed.
const MOST_PIXELS_TO_A_BYTE: u64 = 8192;

pub struct Image {
    pub width: u32,
    pub height: u32,
    /// RGB, or RGBA if the photo has transparency.
    pub data: Vec<u8>,
}

/// The primary image, upright and in sRGB.
pub fn decode(file: &[u8], most_pixels: u64) -> Result<Image> {
    let max_pixels = most_pixels.min(MOST_PIXELS_TO_A_BYTE * file.len() as u64).max(1);
    let image = heifer::decode_srgb_rgba8(file, &Options { max_threads: 1, max_pixels }).map_err(failure)?;
    Ok(Image {
        width: image.width,
        height: image.height,
        data: if image.has_alpha { image.data } else { image.into_rgb8() },
    })
}
