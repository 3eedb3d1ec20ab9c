//! Finds the subject as what differs from the photo's rim: threshold, open, close, largest component.

use crate::{Photo, grey, mask::Mask};
use multiversion::multiversion;

/// Shadows and uneven light change brightness but hardly colour, so a change of colour counts for more.
const COLOR_WEIGHT: f32 = 2.0;
const BRIGHTNESS_WEIGHT: f32 = 0.2;
/// A shadow takes up to this share of the backdrop's brightness. A change beyond that counts in full.
const DEEPEST_SHADOW: f32 = 0.5;
/// Light bounced off the subject tints its shadow by up to this share of the brightness lost.
const SHADOW_TINT: f32 = 0.1;
/// Contrast is capped, so that the threshold cannot fall between two parts of the subject, such as lean and fat.
const FULL_CONTRAST: f32 = 90.0;
/// Below this mean contrast a region is noise or shading.
const LEAST_CONTRAST: f64 = 8.0;
const LEAST_AREA: f64 = 0.0005;
/// A threshold that puts more of the rim than this in the foreground has split the backdrop.
const MOST_OF_RIM: f64 = 0.15;

pub struct Segmentation {
    /// `None` when nothing stands out.
    pub subject: Option<Mask>,
    pub dark_backdrop: bool,
    /// Whether this looks like one thing on a backdrop, rather than a spot in a close crop.
    pub distinct: bool,
}

/// `threshold` is a fixed grey level; without it Otsu's method divides the contrast with the rim.
pub fn segment(photo: Photo, threshold: Option<u8>) -> Segmentation {
    let sides = rim(photo);
    let rim = sides.concat();
    let backdrop: [u8; 3] = std::array::from_fn(|channel| median(rim.iter().map(|&at| photo.pixels[at][channel])));
    let lighting = sides.map(|side| f32::from(median(side.iter().map(|&at| grey(photo.pixels[at])))));
    let contrast = contrast(photo, backdrop, lighting);
    let inside = match threshold {
        Some(level) => Mask::of(photo.pixels, photo.width, |&pixel| (grey(pixel) > level) != (grey(backdrop) > level)),
        None => {
            let level = level_above_backdrop(&contrast, &rim);
            Mask::of(&contrast, photo.width, |&contrast| contrast > level)
        }
    };
    let foreground = inside.eroded().dilated().dilated().eroded();
    let largest = foreground.largest_component(photo.width.min(photo.height) / 10);

    let area = largest.area() as f64;
    let share = area / photo.pixels.len() as f64;
    let total: u64 = largest.runs().into_iter().map(|(y, run)| total_of(&contrast[y * photo.width..][run])).sum();
    let mean_contrast = total as f64 / area;
    let found = share >= LEAST_AREA && (threshold.is_some() || mean_contrast >= LEAST_CONTRAST);
    let distinct = found
        && mean_contrast >= 3.0 * f64::from(median(rim.iter().map(|&at| contrast[at])))
        && area >= 0.6 * foreground.area() as f64
        && (share >= 0.05 || !is_flesh_colored(backdrop));
    // The outermost pixels mix subject and backdrop.
    Segmentation { subject: found.then(|| largest.eroded()), dark_backdrop: grey(backdrop) < 80, distinct }
}

/// A small bright spot on a warm colour is glare or fat in a close crop.
fn is_flesh_colored([r, g, b]: [u8; 3]) -> bool {
    r >= g && f32::from(b) < 0.85 * f32::from(r)
}

/// Pixel positions along the left, right, top and bottom, a little inside the frame.
fn rim(Photo { width, height, .. }: Photo) -> [Vec<usize>; 4] {
    let inset = width.min(height) / 256;
    let column = |x: usize| (0..height).map(|y| y * width + x).collect();
    let row = |y: usize| (y * width..(y + 1) * width).collect();
    [column(inset), column(width - 1 - inset), row(inset), row(height - 1 - inset)]
}

fn total_of(values: &[u8]) -> u64 {
    // Narrow sums fill a vector better.
    values.chunks(256).map(|some| u64::from(some.iter().map(|&value| u16::from(value)).sum::<u16>())).sum()
}

fn median(values: impl Iterator<Item = u8>) -> u8 {
    let mut counts = [0; 256];
    values.for_each(|value| counts[usize::from(value)] += 1);
    let (middle, mut below) = (counts.iter().sum::<usize>() / 2, 0);
    let is_passed = |count: &&usize| {
        below += **count;
        below <= middle
    };
    counts.iter().take_while(is_passed).count() as u8
}

#[multiversion(targets = "simd")]
fn contrast(photo: Photo, backdrop: [u8; 3], [left, right, top, bottom]: [f32; 4]) -> Vec<u8> {
    // The hue of a near-black backdrop is noise, so the tint is pulled towards neutral as it darkens.
    let tint = backdrop.map(|channel| f32::from(channel) + (60.0 - f32::from(grey(backdrop))).max(0.0) * 4.0);
    let length = tint.iter().map(|channel| channel * channel).sum::<f32>().sqrt();
    let tint = tint.map(|channel| channel / length);
    let level = f32::from(grey(backdrop));
    // A side that the subject covers says nothing about the light.
    let slope = |from: f32, to: f32| (to - from).clamp(-0.5 * level, 0.5 * level);
    let across: Vec<f32> =
        (0..photo.width).map(|x| slope(left, right) * (x as f32 / photo.width as f32 - 0.5)).collect();
    let mut out = vec![0; photo.pixels.len()];
    let (mut squares_off_tint, mut greys) = (vec![0.0; photo.width], vec![0.0; photo.width]);
    for (y, (row, out)) in photo.pixels.chunks_exact(photo.width).zip(out.chunks_exact_mut(photo.width)).enumerate() {
        let level = level + slope(top, bottom) * (y as f32 / photo.height as f32 - 0.5);
        // Two loops, since one would wait on its own long chain of results.
        for ((pixel, square), own) in row.iter().zip(&mut squares_off_tint).zip(&mut greys) {
            let (r, g, b) = (f32::from(pixel[0]), f32::from(pixel[1]), f32::from(pixel[2]));
            let along = r * tint[0] + g * tint[1] + b * tint[2];
            *square = (r * r + g * g + b * b - along * along).max(0.0);
            *own = f32::from(grey([pixel[0], pixel[1], pixel[2]]));
        }
        for (((square, own), across), out) in squares_off_tint.iter().zip(&greys).zip(&across).zip(out) {
            let (off_tint, lost) = (square.sqrt(), level + across - own);
            let shadow = lost.min(DEEPEST_SHADOW * level).max(0.0);
            let brightness = BRIGHTNESS_WEIGHT * lost.abs() + (lost.abs() - DEEPEST_SHADOW * level).max(0.0);
            let contrast = (COLOR_WEIGHT * (off_tint - SHADOW_TINT * shadow).max(0.0) + brightness).min(FULL_CONTRAST);
            // Adding 2^23 leaves the rounded integer in the low bits; a saturating cast would not vectorise.
            *out = (contrast + 8_388_608.0).to_bits() as u8;
        }
    }
    out
}

/// Otsu's level, taken again among the higher values for as long as it splits the backdrop itself.
fn level_above_backdrop(contrast: &[u8], rim: &[usize]) -> u8 {
    // Neighbours are often equal, and in one histogram each count would wait for the last.
    let mut histograms = [[0; 256]; 4];
    let (groups, rest) = contrast.as_chunks::<12>();
    for group in groups {
        (0..4).for_each(|at| histograms[at][usize::from(group[3 * at])] += 1);
    }
    rest.iter().step_by(3).for_each(|&value| histograms[0][usize::from(value)] += 1);
    let mut histogram = std::array::from_fn(|value| histograms.iter().map(|counts| counts[value]).sum());
    let mut level = otsu(&histogram).unwrap_or(u8::MAX);
    while rim.iter().filter(|&&at| contrast[at] > level).count() as f64 > MOST_OF_RIM * rim.len() as f64 {
        histogram[..=usize::from(level)].fill(0);
        let Some(higher) = otsu(&histogram).filter(|&higher| f32::from(higher) < 0.75 * FULL_CONTRAST) else { break };
        level = higher;
    }
    level
}

/// The level that best divides a histogram, with the values above it on one side. `None` if it has one value.
pub fn otsu(histogram: &[u32; 256]) -> Option<u8> {
    let bins = || (0..=u8::MAX).zip(histogram.iter().map(|&count| f64::from(count)));
    let (count, sum) = bins().fold((0.0, 0.0), |(count, sum), (level, n)| (count + n, sum + f64::from(level) * n));
    let (mut below, mut sum_below, mut best) = (0.0, 0.0, (0.0, None));
    for (level, n) in bins() {
        below += n;
        sum_below += f64::from(level) * n;
        let between = below * (count - below) * (sum_below / below - (sum - sum_below) / (count - below)).powi(2);
        if between > best.0 {
            best = (between, Some(level));
        }
    }
    best.1
}
