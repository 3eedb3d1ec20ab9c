use crate::Photo;
use multiversion::multiversion;
use sg_core::{Result, ensure};

/// The means of 2 x 2 blocks, and a mask of the blocks that were wholly inside. A last odd row or column is dropped.
#[multiversion(targets = "simd")]
pub fn halve(photo: Photo, mask: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    photo.require_mask(mask)?;
    let (width, height) = (photo.width / 2, photo.height / 2);
    ensure!(width > 0 && height > 0, "halving needs 2 x 2 pixels, and there are {} x {}", photo.width, photo.height);
    let (mut pixels, mut inside) = (vec![[0; 3]; width * height], vec![0; width * height]);
    for (y, (pixels, inside)) in pixels.chunks_exact_mut(width).zip(inside.chunks_exact_mut(width)).enumerate() {
        let (upper, lower) = (2 * y * photo.width, (2 * y + 1) * photo.width);
        let blocks = photo.pixels[upper..].as_chunks().0.iter().zip(photo.pixels[lower..].as_chunks().0);
        for (out, ([a, b], [c, d])) in pixels.iter_mut().zip(blocks) {
            for channel in 0..3 {
                let total =
                    u16::from(a[channel]) + u16::from(b[channel]) + u16::from(c[channel]) + u16::from(d[channel]);
                out[channel] = ((total + 2) / 4) as u8;
            }
        }
        for (out, ([a, b], [c, d])) in
            inside.iter_mut().zip(mask[upper..].as_chunks().0.iter().zip(mask[lower..].as_chunks().0))
        {
            *out = *a.min(b).min(c).min(d);
        }
    }
    Ok((pixels.into_flattened(), inside))
}
