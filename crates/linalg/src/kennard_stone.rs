//! Kennard-Stone: the two rows farthest apart, then each time the row farthest from all those picked.

use crate::products::squared_distances;
use multiversion::multiversion;
use sg_core::{Rows, lanes};

/// Where one row in this many is picked and they are this long, one matrix product for all pairs is quicker.
const ALL_PAIRS: (usize, usize) = (4, 512);

#[inline(always)]
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    lanes::sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// From `table`, if there is one.
#[inline(always)]
fn between(x: Rows, table: &[f64], a: usize, b: usize) -> f64 {
    if table.is_empty() { squared_distance(x.row(a), x.row(b)) } else { table[a * x.rows() + b] }
}

/// `count` of the finite rows, or all if there are fewer, in the order picked. Ties go to the earlier row.
#[multiversion(targets = "simd")]
pub fn pick(x: Rows, count: usize) -> Vec<usize> {
    let count = count.min(x.rows());
    if count == 0 {
        return Vec::new();
    }
    let mut table = Vec::new();
    if x.rows() <= (ALL_PAIRS.0 * count).min(x.cols()) && x.cols() >= ALL_PAIRS.1 {
        let centred = x.centred();
        table = squared_distances(x.like(&centred), x.like(&centred));
    }
    let mut picked = vec![end_of_farthest_pair(x, &table)];
    let mut nearest = vec![f64::INFINITY; x.rows()];
    while picked.len() < count {
        let (last, mut farthest) = (picked[picked.len() - 1], (-1.0, 0));
        nearest[last] = -1.0;
        for (row, nearest) in nearest.iter_mut().enumerate() {
            *nearest = nearest.min(between(x, &table, row, last));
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
fn end_of_farthest_pair(x: Rows, table: &[f64]) -> usize {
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
            let distance = between(x, table, a, b);
            if distance > longest || (distance == longest && a.min(b) < end) {
                (longest, end) = (distance, a.min(b));
            }
        }
    }
    end
}
