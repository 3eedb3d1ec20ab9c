//! Breiman's random forest.

use crate::grow::{Grower, Nodes};
use fastrand::Rng;
use sg_core::{Result, Rows, ensure, lanes};

const ROWS_AT_ONCE: usize = 256;

pub struct Settings {
    pub trees: usize,
    /// How many columns each node tries.
    pub tries: usize,
    pub min_leaf: usize,
    pub seed: u64,
}

pub struct Forest {
    pub nodes: Nodes<Vec<f64>, Vec<u32>>,
    pub roots: Vec<u32>,
    /// Each column's share of the impurity that a tree's splits remove, averaged over the trees.
    pub importances: Vec<f64>,
}

pub fn fit(x: Rows, y: &[f64], classes: usize, settings: &Settings) -> Result<Forest> {
    ensure!(settings.trees > 0 && settings.tries > 0, "a forest needs at least 1 tree, and 1 column to try");
    let mut grower = Grower::new(x, y, classes, settings.min_leaf)?;
    let (mut random, mut roots, mut importances) = (Rng::with_seed(settings.seed), vec![], vec![0.0; x.cols()]);
    for _ in 0..settings.trees {
        let (root, mut counts) = (grower.risks.len(), vec![0; x.rows()]);
        (0..x.rows()).for_each(|_| counts[random.usize(..x.rows())] += 1);
        grower.grow(&counts, Some((settings.tries, &mut random)));
        roots.push(root as u32);

        let (Grower { nodes, risks, .. }, mut gains) = (&grower, vec![0.0; x.cols()]);
        for node in (root..risks.len()).filter(|&node| nodes.rights[node] != 0) {
            let gain = risks[node] - risks[node + 1] - risks[nodes.rights[node] as usize];
            gains[nodes.columns[node] as usize] += gain.max(0.0);
        }
        lanes::add_scaled(&mut importances, 1.0, &shares(gains));
    }
    Ok(Forest { nodes: grower.nodes, roots, importances: shares(importances) })
}

fn shares(values: Vec<f64>) -> Vec<f64> {
    let total = lanes::sum(&values, |value| value).max(f64::MIN_POSITIVE);
    values.into_iter().map(|value| value / total).collect()
}

/// The trees' mean class shares, or their mean number.
pub fn predict(nodes: &Nodes<&[f64], &[u32]>, roots: &[u32], x: Rows) -> Result<Vec<f64>> {
    let values = nodes.checked_values(x)?;
    let sound = !roots.is_empty() && roots.iter().all(|&root| (root as usize) < values.rows());
    ensure!(sound, "the forest's arrays do not belong together");
    let mut out = vec![0.0; x.rows() * values.cols()];
    // A tree at a time over a block of rows, so that both stay in the cache.
    for (block, out) in x.values().chunks(ROWS_AT_ONCE * x.cols()).zip(out.chunks_mut(ROWS_AT_ONCE * values.cols())) {
        for &root in roots {
            for (row, out) in x.like(block).iter().zip(out.chunks_exact_mut(values.cols())) {
                lanes::add_scaled(out, 1.0 / roots.len() as f64, values.row(nodes.leaf(root as usize, row, |_| true)));
            }
        }
    }
    Ok(out)
}
