use crate::products::view;
use multiversion::multiversion;
use sg_core::{Result, Rows, lanes};

const BLOCK: usize = 1024;

/// The R of the centred rows' QR, whose columns have the same lengths and angles in far fewer rows.
fn triangle(x: Rows) -> Vec<f64> {
    let mean = x.column_means();
    x.values().chunks(BLOCK * x.cols()).fold(Vec::new(), |mut rows, block| {
        rows.extend(x.like(block).minus(&mean));
        view(x.like(&rows)).qr().thin_R().row_iter().flat_map(|row| row.iter().copied()).collect()
    })
}

/// Successive projections: starting from the centred column of most variance, each next is the one with the most
/// left after projecting out those before. Gives up to `count` in that order, and stops at the rank.
#[multiversion(targets = "simd")]
pub fn successive_projections(x: Rows, count: usize) -> Result<Vec<u32>> {
    x.require_finite()?;
    let mut rest = if x.rows() > 2 * x.cols() && x.cols() <= 2 * count { triangle(x) } else { x.centred() };
    let (mut chosen, mut first, mut overlaps) = (Vec::new(), None, vec![0.0; x.cols()]);
    while chosen.len() < count {
        let mut squares = vec![0.0; x.cols()];
        let last = chosen.last().map_or(0, |&last| last as usize);
        for row in rest.chunks_exact_mut(x.cols()) {
            let along = row[last];
            for ((value, overlap), square) in row.iter_mut().zip(&overlaps).zip(&mut squares) {
                *value -= along * overlap;
                *square += *value * *value;
            }
        }
        let best = (0..x.cols()).rev().max_by(|&a, &b| squares[a].total_cmp(&squares[b])).unwrap_or(0);
        if squares[best] <= 1e-20 * *first.get_or_insert(squares[best]) {
            break;
        }
        chosen.push(best as u32);
        overlaps.fill(0.0);
        for row in rest.chunks_exact(x.cols()) {
            lanes::add_scaled(&mut overlaps, row[best] / squares[best], row);
        }
    }
    Ok(chosen)
}
