//! From decoded luma and chromas to red, green and blue, rounded as libjpeg rounds.

use super::{Area, frame::COMPONENTS};
use multiversion::multiversion;

/// One component of some whole units.
pub struct Plane {
    pub values: Vec<u8>,
    pub stride: usize,
    /// The part that lies within the photo.
    pub width: usize,
    pub height: usize,
}

impl Plane {
    #[inline(always)]
    fn row(&self, y: usize) -> &[u8] {
        &self.values[y.min(self.height - 1) * self.stride..][..self.width]
    }
}

/// How the chromas are brought to the luma's size.
#[derive(Clone, Copy, PartialEq)]
pub enum Widening {
    None,
    Repeated,
    Across,
    AcrossAndDown,
}

/// A pixel is three parts of the nearest sample and one of the next, in each direction.
#[inline(always)]
fn widened<'a>(plane: &'a Plane, widening: Widening, y: usize, sums: &mut [u16], out: &'a mut [u8]) -> &'a [u8] {
    let (near, far, bias) = match widening {
        Widening::None => return plane.row(y),
        Widening::Repeated => {
            out.as_chunks_mut().0.iter_mut().zip(plane.row(y)).for_each(|(pair, &value)| *pair = [value; 2]);
            return out;
        }
        Widening::Across => (y, y, [4, 8]),
        Widening::AcrossAndDown => {
            (y / 2, if y.is_multiple_of(2) { (y / 2).saturating_sub(1) } else { y / 2 + 1 }, [8, 7])
        }
    };
    for ((sum, &near), &far) in sums[1..].iter_mut().zip(plane.row(near)).zip(plane.row(far)) {
        *sum = 3 * u16::from(near) + u16::from(far);
    }
    (sums[0], sums[plane.width + 1]) = (sums[1], sums[plane.width]);
    for (((pair, left), own), right) in out.as_chunks_mut().0.iter_mut().zip(&*sums).zip(&sums[1..]).zip(&sums[2..]) {
        *pair = [((3 * own + left + bias[0]) >> 4) as u8, ((3 * own + right + bias[1]) >> 4) as u8];
    }
    out
}

#[multiversion(targets = "simd")]
pub fn write_rgb([luma, chromas @ ..]: &[Plane; COMPONENTS], widening: Widening, area: Area, rgb: &mut [u8]) {
    let width = chromas[0].width;
    let (mut sums, mut blue, mut red) = (vec![0; width + 2], vec![0; 2 * width], vec![0; 2 * width]);
    for (y, out) in (area.top..).zip(rgb.as_chunks_mut::<3>().0.chunks_exact_mut(area.width)) {
        let blue = &widened(&chromas[0], widening, y, &mut sums, &mut blue)[area.left..];
        let red = &widened(&chromas[1], widening, y, &mut sums, &mut red)[area.left..];
        for (((out, &luma), &blue), &red) in out.iter_mut().zip(&luma.row(y)[area.left..]).zip(blue).zip(red) {
            let (blue, red) = (i32::from(blue) - 128, i32::from(red) - 128);
            let level = |excess: i32| (i16::from(luma) + ((excess + (1 << 15)) >> 16) as i16).clamp(0, 255) as u8;
            *out = [level(91_881 * red), level(-22_554 * blue - 46_802 * red), level(116_130 * blue)];
        }
    }
}
