//! Photos: finding the subject, and its colour and texture.

mod color;
pub mod features;
mod gabor;
mod glcm;
pub mod halve;
mod lbp;
pub mod mask;
pub mod patch;
pub mod reduce;
pub mod regions;
pub mod segment;
pub mod shape;
pub mod slic;
pub mod square;
mod subject;
pub mod turn;

use sg_core::{Result, ensure};

/// Borrowed 8-bit sRGB pixels, row by row.
#[derive(Clone, Copy)]
pub struct Photo<'a> {
    pixels: &'a [[u8; 3]],
    width: usize,
    height: usize,
}

impl<'a> Photo<'a> {
    pub fn new(rgb: &'a [u8], width: usize, height: usize) -> Result<Self> {
        ensure!(width > 0 && height > 0, "a photo needs at least 1 pixel, and this one is {width} x {height}");
        ensure!(
            rgb.len() == width * height * 3,
            "{width} x {height} RGB pixels take {} bytes, not {}",
            width * height * 3,
            rgb.len()
        );
        Ok(Self { pixels: rgb.as_chunks().0, width, height })
    }

    /// The mask with its holes, such as glare leaves, filled in.
    fn outline(&self, mask: &[u8]) -> Result<mask::Mask> {
        self.require_mask(mask)?;
        Ok(mask::Mask::of(mask, self.width, |&inside| inside != 0).filled())
    }

    fn require_mask(&self, mask: &[u8]) -> Result<()> {
        ensure!(mask.len() == self.pixels.len(), "the mask must have {} pixels, not {}", self.pixels.len(), mask.len());
        Ok(())
    }
}

/// BT.601 luma, rounded as OpenCV rounds it.
#[inline(always)]
fn grey([r, g, b]: [u8; 3]) -> u8 {
    ((9798 * u32::from(r) + 19235 * u32::from(g) + 3735 * u32::from(b) + (1 << 14)) >> 15) as u8
}
