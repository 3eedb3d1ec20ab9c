//! Half the size, by blocks of 2 x 2. A last odd row or column is dropped.

use crate::Photo;
use multiversion::multiversion;
use sg_core::{Result, ensure};

/// Writes each block's mean, and whether it was wholly inside `mask`.
#[multiversion(targets = "simd")]
pub fn halve(photo: Photo, mask: &[u8], rgb: &mut [u8], inside: &mut [u8]) -> Result<()> {
    photo.require_mask(mask)?;
    let (width, height) = (photo.width / 2, photo.height / 2);
    ensure!(width > 0 && height > 0, "halving needs 2 x 2 pixels, and there are {} x {}", photo.width, photo.height);
    ensure!(inside.len() == width * height && rgb.len() == 3 * inside.len(), "the output is not half the size");
    let (bytes, stride) = (photo.pixels.as_flattened(), 3 * photo.width);
    // A mean at every byte vectorises, and every other pixel is then kept.
    let mut means = vec![0; 6 * width];
    for (y, (rgb, inside)) in rgb.chunks_exact_mut(3 * width).zip(inside.chunks_exact_mut(width)).enumerate() {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| &bytes[y * stride..][..stride]);
        for ((((mean, &a), &b), &c), &d) in means.iter_mut().zip(upper).zip(&upper[3..]).zip(lower).zip(&lower[3..]) {
            *mean = ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) / 4) as u8;
        }
        let ((groups, rest), (sources, others)) = (rgb.as_chunks_mut::<24>(), means.as_chunks::<48>());
        for (out, means) in groups.iter_mut().zip(sources) {
            // Four bytes take one move, and the next pixel overwrites the spare one.
            (0..7).for_each(|pixel| out[3 * pixel..][..4].copy_from_slice(&means[6 * pixel..][..4]));
            out[21..].copy_from_slice(&means[42..45]);
        }
        for (out, means) in rest.as_chunks_mut::<3>().0.iter_mut().zip(others.as_chunks::<6>().0) {
            out.copy_from_slice(&means[..3]);
        }
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| mask[y * photo.width..].as_chunks().0);
        for ((out, [a, b]), [c, d]) in inside.iter_mut().zip(upper).zip(lower) {
            *out = *a.min(b).min(c).min(d);
        }
    }
    Ok(())
}
