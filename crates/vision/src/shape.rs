//! The plum paper's two hand-made features.

use crate::{Photo, mask::Mask};
use multiversion::multiversion;
use sg_core::{Result, ensure};
use std::f64::consts::PI;

/// Half a turn of directions, as (across, down).
const DIRECTIONS: [(isize, usize); 8] = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (-1, 2), (-1, 1), (-2, 1)];

/// The share of red pixels within the subject's outline, and 4 pi area / perimeter squared.
pub fn red_ratio_and_circularity(photo: Photo, mask: &[u8]) -> Result<[f64; 2]> {
    let outline = photo.outline(mask)?;
    let area = outline.area() as f64;
    ensure!(area > 0.0, "the mask is empty");
    let circularity = 4.0 * PI * area / perimeter(&outline, area).powi(2);
    Ok([outline.overlap(&red_pixels(photo), 0, 0) as f64 / area, circularity.min(1.0)])
}

/// Within 20 degrees of red in HSV, with a saturation of at least a sixth and a value of at least 46 in 255.
#[multiversion(targets = "simd")]
fn red_pixels(photo: Photo) -> Mask {
    Mask::of(photo.pixels, photo.width, |pixel| {
        let (r, g, b) = (pixel[0], pixel[1], pixel[2]);
        let (top, chroma, lean) = (i16::from(r), i16::from(r) - i16::from(g.min(b)), i16::from(g.abs_diff(b)));
        (3 * lean <= chroma) & (6 * chroma >= top) & (top >= 46)
    })
}

/// Cauchy and Crofton: shifting a shape uncovers an area in proportion to its breadth, and the perimeter is pi times
/// the mean breadth. Shifts grow with the subject, so the steps of its pixels do not count as outline.
fn perimeter(mask: &Mask, area: f64) -> f64 {
    let scale = (area.sqrt() / 100.0).ceil() as usize;
    let angle = |index: usize| {
        let (across, down) = DIRECTIONS[index % 8];
        (down as f64).atan2(across as f64) + PI * (index / 8) as f64
    };
    let part = |index: usize| {
        let (across, down) = (DIRECTIONS[index].0 * scale as isize, DIRECTIONS[index].1 * scale);
        let breadth = (area - mask.overlap(mask, across, down) as f64) / (across as f64).hypot(down as f64);
        breadth * (angle(index + 9) - angle(index + 7)) / 2.0
    };
    (0..8).map(part).sum()
}
