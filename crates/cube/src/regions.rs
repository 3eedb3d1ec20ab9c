//! The texture of superpixels.

use crate::Scan;
use sg_core::{Result, ensure};
use sg_vision::patch::Cooccurrence;

/// Texture is read within this many pixels of a region's centre, on each side.
const REACH: f64 = 10.0;
/// The grey level of a value as bright as its region.
const MIDDLE: f32 = 128.0;

pub struct Regions<'a> {
    /// For each pixel of the lines: its region from 1, or 0.
    pub labels: &'a [u32],
    pub brightness: &'a [f32],
    pub count: usize,
}

#[derive(Clone, Default)]
struct Region {
    size: f64,
    /// Sums at first, then means.
    x: f64,
    y: f64,
    brightness: f64,
    /// Its pixels in the window, as (x, y) there, and each one's grey levels at the texture bands.
    places: Vec<(u8, u8)>,
    levels: Vec<u8>,
}

/// For each region, the six GLCM statistics at each of `texture_bands`. `lines` are consecutive.
pub fn textures(scan: &Scan, lines: &[u32], regions: &Regions, texture_bands: &[u32]) -> Result<Vec<f32>> {
    let (samples, bands, &Regions { labels, brightness, count }) = (scan.file.samples, scan.places.len(), regions);
    let sized = [labels.len(), brightness.len()] == [lines.len() * samples; 2];
    ensure!(sized && labels.iter().all(|&label| label as usize <= count), "the regions do not fit the lines");
    ensure!(texture_bands.iter().all(|&band| (band as usize) < bands), "a texture band is past the {bands} there are");
    let mut all = vec![Region::default(); count];
    for (at, &label) in labels.iter().enumerate().filter(|(_, label)| **label > 0) {
        let region = &mut all[label as usize - 1];
        (region.x, region.y) = (region.x + (at % samples) as f64, region.y + (at / samples) as f64);
        (region.size, region.brightness) = (region.size + 1.0, region.brightness + f64::from(brightness[at].abs()));
    }
    for region in &mut all {
        [region.x, region.y, region.brightness] = [region.x, region.y, region.brightness].map(|sum| sum / region.size);
    }

    scan.read(lines, |line| {
        let y = line.index - lines[0] as usize;
        for (x, (pixel, &label)) in
            line.pixels.zip(&labels[y * samples..]).enumerate().filter(|(_, (_, label))| **label > 0)
        {
            let region = &mut all[label as usize - 1];
            let place = [x as f64 - region.x, y as f64 - region.y].map(|offset| offset + REACH);
            if place.iter().all(|place| (0.0..2.0 * REACH).contains(place)) {
                let factor = MIDDLE / region.brightness as f32;
                region.places.push((place[0] as u8, place[1] as u8));
                region
                    .levels
                    .extend(texture_bands.iter().map(|&band| ((pixel[band as usize] * factor + 0.5) as u8).max(1)));
            }
        }
    })?;
    let (mut textures, mut counter) = (Vec::with_capacity(count * texture_bands.len() * 6), Cooccurrence::default());
    for region in &all {
        counter.set_pixels(&region.places);
        for band in 0..texture_bands.len() {
            let statistics = counter.statistics(|pixel| region.levels[pixel * texture_bands.len() + band]);
            textures.extend(statistics.map(|value| value as f32));
        }
    }
    Ok(textures)
}
