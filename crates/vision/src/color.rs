//! Mean, deviation, skewness and excess kurtosis of RGB, HSV and CIELAB inside the mask.

use crate::Photo;
use multiversion::multiversion;
use std::sync::LazyLock;

pub const CHANNELS: [&str; 9] = ["rgb.r", "rgb.g", "rgb.b", "hsv.h", "hsv.s", "hsv.v", "lab.l", "lab.a", "lab.b"];
pub const MOMENTS: [&str; 4] = ["mean", "deviation", "skewness", "kurtosis"];
const HUE: usize = 3;
const LANES: usize = 16;
/// Sums stay in f32 for this many pixels, then move to f64.
const CHUNK: usize = 512;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let level = level as f64 / 255.0;
        (if level > 0.04045 { ((level + 0.055) / 1.055).powf(2.4) } else { level / 12.92 }) as f32
    })
});

/// The number of pixels inside the mask, and their mean colour.
#[multiversion(targets = "simd")]
pub fn mean(photo: Photo, mask: &[u8]) -> (usize, [f64; 3]) {
    let mut totals = [0u64; 4];
    for (pixels, mask) in photo.pixels.chunks(1 << 16).zip(mask.chunks(1 << 16)) {
        let (mut r, mut g, mut b, mut count) = (0, 0, 0, 0);
        for (pixel, &inside) in pixels.iter().zip(mask) {
            let keep = if inside != 0 { u8::MAX } else { 0 };
            r += u32::from(pixel[0] & keep);
            g += u32::from(pixel[1] & keep);
            b += u32::from(pixel[2] & keep);
            count += u32::from(keep & 1);
        }
        totals.iter_mut().zip([r, g, b, count]).for_each(|(total, sum)| *total += u64::from(sum));
    }
    (totals[3] as usize, std::array::from_fn(|channel| totals[channel] as f64 / totals[3] as f64))
}

type Planes = [[f32; CHUNK]; 3];

/// The moments of each channel that is wanted. Hue is in turns from red, and is unwrapped around the hue of the
/// mean colour, so that a subject on the wrap-around is not torn in two.
#[multiversion(targets = "simd")]
pub fn moments(photo: Photo, mask: &[u8], count: usize, mean: [f64; 3], wanted: [bool; 9]) -> [[f64; 4]; 9] {
    let linear = &*LINEAR;
    // Powers are taken of offsets from the mean colour, which keeps them small enough for f32.
    let level = mean.map(|channel| channel.round() as u8);
    let centre =
        [level.map(f32::from), hsv(mean.map(|channel| channel as f32)), lab(level.map(|l| linear[usize::from(l)]))];
    let centre = centre.as_flattened();
    let mut sums = [[0.0; 4]; 9];
    let (mut rgb, mut converted): (Planes, Planes) = ([[0.0; CHUNK]; 3], [[0.0; CHUNK]; 3]);
    let mut weights = [0.0f32; CHUNK];
    for (pixels, mask) in photo.pixels.chunks(CHUNK).zip(mask.chunks(CHUNK)) {
        let Some(span) = crate::mask::span(mask, 0) else { continue };
        let (pixels, used) = (&pixels[span.clone()], span.len().next_multiple_of(LANES).min(CHUNK));
        weights[span.len()..used].fill(0.0);
        weights.iter_mut().zip(&mask[span]).for_each(|(weight, &inside)| *weight = f32::from(inside != 0));
        split(pixels, &mut rgb, f32::from);
        for space in (0..3).filter(|space| wanted[3 * space..][..3].contains(&true)) {
            if space == 1 {
                convert(&rgb, &mut converted, used, hsv);
                for hue in &mut converted[0][..used] {
                    *hue -= (*hue - centre[HUE]).round_ties_even();
                }
            } else if space == 2 {
                split(pixels, &mut rgb, |level| linear[usize::from(level)]);
                convert(&rgb, &mut converted, used, lab);
            }
            let planes = if space == 0 { &rgb } else { &converted };
            for (plane, channel) in planes.iter().zip(3 * space..).filter(|&(_, channel)| wanted[channel]) {
                add_powers(&plane[..used], &weights[..used], centre[channel], &mut sums[channel]);
            }
        }
    }
    let mut moments: [[f64; 4]; 9] =
        std::array::from_fn(|channel| central_moments(sums[channel], count, centre[channel]));
    moments[HUE][0] -= moments[HUE][0].round();
    moments
}

#[inline(always)]
fn split(pixels: &[[u8; 3]], [r, g, b]: &mut Planes, value: impl Fn(u8) -> f32) {
    for (((pixel, r), g), b) in pixels.iter().zip(r).zip(g).zip(b) {
        (*r, *g, *b) = (value(pixel[0]), value(pixel[1]), value(pixel[2]));
    }
}

#[inline(always)]
fn convert(from: &Planes, to: &mut Planes, used: usize, conversion: impl Fn([f32; 3]) -> [f32; 3]) {
    for at in 0..used.min(CHUNK) {
        [to[0][at], to[1][at], to[2][at]] = conversion([from[0][at], from[1][at], from[2][at]]);
    }
}

#[inline(always)]
fn hsv([r, g, b]: [f32; 3]) -> [f32; 3] {
    let (larger, smaller) = if r > g { (r, g) } else { (g, r) };
    let value = if b > larger { b } else { larger };
    let range = value - if b < smaller { b } else { smaller };
    let sixths = if b == value {
        4.0 * range + r - g
    } else if g == value {
        2.0 * range + b - r
    } else {
        g - b
    };
    let (hue, saturation) = (sixths / (6.0 * range), range / value);
    [if range > 0.0 { hue } else { 0.0 }, if range > 0.0 { saturation } else { 0.0 }, value * (1.0 / 255.0)]
}

/// Linear sRGB to CIELAB under D65, with scikit-image's constants.
#[inline(always)]
fn lab([r, g, b]: [f32; 3]) -> [f32; 3] {
    let x = lab_curve(0.412453 / 0.95047 * r + 0.35758 / 0.95047 * g + 0.180423 / 0.95047 * b);
    let y = lab_curve(0.212671 * r + 0.71516 * g + 0.072169 * b);
    let z = lab_curve(0.019334 / 1.08883 * r + 0.119193 / 1.08883 * g + 0.950227 / 1.08883 * b);
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

#[inline(always)]
fn lab_curve(value: f32) -> f32 {
    // A third of the exponent guesses the cube root to 4%; one step of fifth order brings that to f32 precision.
    let guess = f32::from_bits(((value.to_bits() >> 16) * 21845) + 0x2a51_4067);
    let cube = guess * guess * guess;
    let (vv, vc, cc) = (value * value, value * cube, cube * cube);
    let root = guess * (14.0 * vv + 35.0 * vc + 5.0 * cc) / (5.0 * vv + 35.0 * vc + 14.0 * cc);
    if value > 0.008856 { root } else { 7.787 * value + 16.0 / 116.0 }
}

#[inline(always)]
fn add_powers(values: &[f32], weights: &[f32], centre: f32, totals: &mut [f64; 4]) {
    let [mut first, mut second, mut third, mut fourth] = [[0.0f32; LANES]; 4];
    for (values, weights) in values.as_chunks::<LANES>().0.iter().zip(weights.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            let offset = (values[lane] - centre) * weights[lane];
            let square = offset * offset;
            first[lane] += offset;
            second[lane] += square;
            third[lane] += square * offset;
            fourth[lane] += square * square;
        }
    }
    for (total, lanes) in totals.iter_mut().zip([first, second, third, fourth]) {
        *total += lanes.iter().map(|&sum| f64::from(sum)).sum::<f64>();
    }
}

fn central_moments(sums: [f64; 4], count: usize, centre: f32) -> [f64; 4] {
    let [m1, m2, m3, m4] = sums.map(|sum| sum / count as f64);
    let mean = f64::from(centre) + m1;
    let variance = m2 - m1 * m1;
    if variance <= 1e-5 * m2 + 1e-12 {
        return [mean, 0.0, 0.0, 0.0];
    }
    let third = m3 - 3.0 * m1 * m2 + 2.0 * m1.powi(3);
    let fourth = m4 - 4.0 * m1 * m3 + 6.0 * m1 * m1 * m2 - 3.0 * m1.powi(4);
    [mean, variance.sqrt(), third / variance.powf(1.5), fourth / (variance * variance) - 3.0]
}
