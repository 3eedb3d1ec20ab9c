//! CART with cost-complexity pruning.

use crate::grow::{Grower, Nodes};
use sg_core::{Result, Rows, ensure};

pub struct Tree<Floats, Indices> {
    pub nodes: Nodes<Floats, Indices>,
    /// The least cost-complexity `alpha` at which each node is a leaf.
    pub prunes_at: Floats,
}

/// Grows the whole tree; `predict` prunes it.
pub fn fit(x: Rows, y: &[f64], classes: usize, min_leaf: usize) -> Result<Tree<Vec<f64>, Vec<u32>>> {
    let mut grower = Grower::new(x, y, classes, min_leaf)?;
    grower.grow(&vec![1; x.rows()], None);
    Ok(Tree { prunes_at: weakest_links(&grower.nodes.rights, &grower.risks), nodes: grower.nodes })
}

/// Each node's own pruning point, bottom-up. A subtree is kept as the steps in which it would collapse: (alpha, risk
/// added, leaves lost), ascending. A node absorbs the steps below it that come later than its own.
fn weakest_links(rights: &[u32], risks: &[f64]) -> Vec<f64> {
    let mut prunes_at = vec![0.0; rights.len()];
    let mut steps: Vec<Vec<(f64, f64, f64)>> = vec![Vec::new(); rights.len()];
    for node in (0..rights.len()).rev().filter(|&node| rights[node] != 0) {
        let (left, right) = (node + 1, rights[node] as usize);
        let mut below = [std::mem::take(&mut steps[left]), std::mem::take(&mut steps[right])].concat();
        below.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut added, mut lost) = ((risks[node] - risks[left] - risks[right]).max(0.0), 1.0);
        while let Some((_, risk, leaves)) = below.pop_if(|step| step.0 >= added / lost) {
            (added, lost) = (added + risk, lost + leaves);
        }
        prunes_at[node] = added / lost;
        below.push((added / lost, added, lost));
        steps[node] = below;
    }
    prunes_at
}

pub fn predict(tree: &Tree<&[f64], &[u32]>, x: Rows, alpha: f64) -> Result<Vec<f64>> {
    let values = tree.nodes.checked_values(x)?;
    ensure!(tree.prunes_at.len() == values.rows(), "the tree's arrays do not belong together");
    let leaf = |row| values.row(tree.nodes.leaf(0, row, |node| tree.prunes_at[node] > alpha));
    Ok(x.iter().flat_map(leaf).copied().collect())
}
