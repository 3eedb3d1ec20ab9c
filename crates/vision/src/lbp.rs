//! Rotation-invariant uniform local binary patterns, with eight points per unit of radius.

use crate::subject::{BLOCK, Subject, block};
use multiversion::multiversion;

/// An equal neighbour counts as 1. This allows for f32 rounding in its interpolation.
const TIE: f32 = 1e-4;
const IGNORED: u8 = 31;

pub fn bins(radius: usize) -> usize {
    8 * radius + 2
}

/// A point on the circle: the offset of the pixel up and left of it, and its bilinear weights unless it is on a pixel.
struct Point {
    offset: isize,
    weights: Option<[f32; 4]>,
}

pub fn histogram(subject: &Subject, radius: usize) -> Vec<f64> {
    let count = 8 * radius;
    let point = |index: usize| {
        let (sin, cos) = (std::f64::consts::TAU * index as f64 / count as f64).sin_cos();
        // Rounded as scikit-image rounds, which also puts the four axial points exactly on pixels.
        let [y, x] = [-sin, cos].map(|unit| (unit * radius as f64 * 1e5).round() / 1e5);
        let (down, right) = (y - y.floor(), x - x.floor());
        let weights = [(1.0 - down) * (1.0 - right), (1.0 - down) * right, down * (1.0 - right), down * right];
        Point {
            offset: y.floor() as isize * subject.stride as isize + x.floor() as isize,
            weights: (down + right > 0.0).then_some(weights.map(|weight| weight as f32)),
        }
    };
    let counts = count_patterns(subject, &(0..count).map(point).collect::<Vec<_>>(), subject.margin(radius));
    let counts: Vec<f64> = (0..bins(radius)).map(|bin| counts.iter().map(|part| f64::from(part[bin])).sum()).collect();
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| count / total).collect()
}

#[multiversion(targets = "simd")]
fn count_patterns(subject: &Subject, points: &[Point], margin: u8) -> [[u32; 256]; 4] {
    let cpu = sg_core::cpu!();
    let (grey, stride, count) = (subject.grey(), subject.stride, points.len() as u32);
    // Four histograms in turn, so that equal labels in a row do not wait for each other.
    let mut counts = [[0; 256]; 4];
    for run in subject.runs(margin) {
        for at in run.positions() {
            let mut floor = *block(grey, at);
            floor.iter_mut().for_each(|centre| *centre -= TIE);
            let mut codes = [0u32; BLOCK];
            for (index, point) in points.iter().enumerate() {
                let (corner, bit) = (at.wrapping_add_signed(point.offset), 1 << index);
                let a = block(grey, corner);
                if let Some([wa, wb, wc, wd]) = point.weights {
                    let (b, c, d) =
                        (block(grey, corner + 1), block(grey, corner + stride), block(grey, corner + stride + 1));
                    for lane in 0..BLOCK {
                        let upper = cpu.mul_add(wb, b[lane], wa * a[lane]);
                        let value = cpu.mul_add(wd, d[lane], cpu.mul_add(wc, c[lane], upper));
                        codes[lane] |= if value >= floor[lane] { bit } else { 0 };
                    }
                } else {
                    for lane in 0..BLOCK {
                        codes[lane] |= if a[lane] >= floor[lane] { bit } else { 0 };
                    }
                }
            }
            let depth = block(&subject.depth, at);
            let mut labels = [0u8; BLOCK];
            for lane in 0..BLOCK {
                let code = codes[lane];
                let changes = ((code ^ (code >> 1)) & ((1 << (count - 1)) - 1)).count_ones();
                let label = if changes <= 2 { code.count_ones() } else { count + 1 };
                labels[lane] = if depth[lane] > margin { label as u8 } else { IGNORED };
            }
            for labels in std::hint::black_box(&labels).as_chunks::<4>().0 {
                for (counts, &label) in counts.iter_mut().zip(labels) {
                    counts[usize::from(label)] += 1;
                }
            }
        }
    }
    counts
}
