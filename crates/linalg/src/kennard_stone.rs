//! Kennard-Stone: the two rows farthest apart, then each time the row farthest from all those picked.

use multiversion::multiversion;
use sg_core::{Rows, lanes};

#[inline(always)]
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    lanes::sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// `count` of the finite rows, or all if there are fewer, in the order picked. Ties go to the earlier row.
#[multiversion(targets = "simd")]
pub fn pick(x: Rows, count: usize) -> Vec<usize> {
    let count = count.min(x.rows());
    if count == 0 {
        return Vec::new();
    }
    let mut picked = vec![end_of_farthest_pair(x)];
    let mut nearest = vec![f64::INFINITY; x.rows()];
    while picked.len() < count {
        let (last, mut farthest) = (picked[picked.len() - 1], (-1.0, 0));
        nearest[last] = -1.0;
        for (row, (nearest, values)) in nearest.iter_mut().zip(x.iter()).enumerate() {
            *nearest = nearest.min(squared_distance(values, x.row(last)));
            if *nearest > farthest.0 {
                farthest = (*nearest, row);
            }
        }
        picked.push(farthest.1);
    }
    picked
}

/// Two rows are no farther apart than their distances from the mean added up, which rules out most pairs.
#[inline(always)]
fn end_of_farthest_pair(x: Rows) -> usize {
    const ROUNDING: f64 = 1.0 + 1e-9;
    let (mean, mut outward) = (x.column_means(), Vec::with_capacity(x.rows()));
    for (row, values) in x.iter().enumerate() {
        outward.push((ROUNDING * squared_distance(values, &mean).sqrt(), row));
    }
    outward.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut longest, mut end) = (0.0, 0);
    for (place, &(radius, a)) in outward.iter().enumerate() {
        for &(other, b) in &outward[place + 1..] {
            if (radius + other).powi(2) <= longest {
                break;
            }
            let distance = squared_distance(x.row(a), x.row(b));
            if distance > longest || (distance == longest && a.min(b) < end) {
                (longest, end) = (distance, a.min(b));
            }
        }
    }
    end
}
