//! CART with cost-complexity pruning. Gini impurity is the variance of the class indicators, so classes and numbers
//! share one algorithm.

use crate::{ascending, resolution};
use sg_core::{Result, Rows, ensure, lanes, responses};

/// Nodes in depth-first order: a node's left child follows it.
pub struct Tree<Floats, Indices> {
    pub columns: Indices,
    /// A row goes left when its value is at most this.
    pub thresholds: Floats,
    /// The right child; 0 for a leaf.
    pub rights: Indices,
    /// The least cost-complexity `alpha` at which the node is a leaf.
    pub prunes_at: Floats,
    /// Each node's class shares, or its mean.
    pub values: Floats,
}

struct Grower<'a> {
    y: Rows<'a>,
    columns: Vec<Vec<f64>>,
    /// For each column, the rows sorted by it within each node's span.
    orders: Vec<Vec<u32>>,
    resolutions: Vec<f64>,
    min_leaf: usize,
}

/// Grows the whole tree; `predict` prunes it.
pub fn fit(x: Rows, y: &[f64], classes: usize, min_leaf: usize) -> Result<Tree<Vec<f64>, Vec<u32>>> {
    ensure!(min_leaf > 0, "minLeaf must be at least 1, and is 0");
    let y = responses(x, y, classes)?;
    let y = Rows::new(&y, classes.max(1))?;
    let (level, centred) = (y.column_means(), y.centred());
    let columns: Vec<Vec<f64>> = (0..x.cols()).map(|column| x.iter().map(|row| row[column]).collect()).collect();
    let orders: Vec<Vec<u32>> = columns.iter().map(|values| ascending(values)).collect();
    let resolutions = columns.iter().zip(&orders).map(|(values, order)| resolution(values, order)).collect();
    let mut grower = Grower { y: y.like(&centred), columns, orders, resolutions, min_leaf };

    let mut tree = Tree { columns: vec![], thresholds: vec![], rights: vec![], prunes_at: vec![], values: vec![] };
    let mut risks: Vec<f64> = Vec::new();
    let mut pending = vec![(0..x.rows(), None)];
    while let Some((span, parent)) = pending.pop() {
        let node = risks.len();
        if let Some(parent) = parent {
            tree.rights[parent] = node as u32;
        }
        let (mut total, mut squares) = (vec![0.0; y.cols()], 0.0);
        for &row in &grower.orders[0][span.clone()] {
            let response = grower.y.row(row as usize);
            lanes::add_scaled(&mut total, 1.0, response);
            squares += lanes::dot(response, response);
        }
        let impurity = squares - lanes::dot(&total, &total) / span.len() as f64;
        risks.push(impurity.max(0.0) / x.rows() as f64);
        tree.values.extend(total.iter().zip(&level).map(|(sum, level)| level + sum / span.len() as f64));
        let split = if impurity > 1e-12 * squares { grower.best_split(span.clone(), &total) } else { None };
        let (column, threshold, left) = split.unwrap_or_default();
        tree.columns.push(column as u32);
        tree.thresholds.push(threshold);
        tree.rights.push(0);
        if split.is_some() {
            grower.partition(span.clone(), column, threshold);
            pending.push((span.start + left..span.end, Some(node)));
            pending.push((span.start..span.start + left, None));
        }
    }
    tree.prunes_at = weakest_links(&tree.rights, &risks);
    Ok(tree)
}

impl Grower<'_> {
    /// The column, the threshold, and how many rows go left.
    fn best_split(&self, span: std::ops::Range<usize>, total: &[f64]) -> Option<(usize, f64, usize)> {
        let (mut best, mut most) = (None, -1.0);
        let mut left = vec![0.0; total.len()];
        for (column, (values, order)) in self.columns.iter().zip(&self.orders).enumerate() {
            left.fill(0.0);
            for (index, pair) in order[span.clone()].windows(2).enumerate() {
                lanes::add_scaled(&mut left, 1.0, self.y.row(pair[0] as usize));
                let (low, high, sizes) =
                    (values[pair[0] as usize], values[pair[1] as usize], (index + 1, span.len() - index - 1));
                if high - low <= self.resolutions[column] || sizes.0.min(sizes.1) < self.min_leaf {
                    continue;
                }
                let (near, far) = left
                    .iter()
                    .zip(total)
                    .fold((0.0, 0.0), |(near, far), (left, total)| (near + left * left, far + (total - left).powi(2)));
                let explained = near / sizes.0 as f64 + far / sizes.1 as f64;
                if explained > most * (1.0 + 1e-12) {
                    let middle = low + (high - low) / 2.0;
                    (best, most) = (Some((column, if middle < high { middle } else { low }, sizes.0)), explained);
                }
            }
        }
        best
    }

    fn partition(&mut self, span: std::ops::Range<usize>, column: usize, threshold: f64) {
        let (values, mut right) = (&self.columns[column], Vec::with_capacity(span.len()));
        for order in &mut self.orders {
            let (order, mut left) = (&mut order[span.clone()], 0);
            for index in 0..order.len() {
                let row = order[index];
                if values[row as usize] <= threshold {
                    order[left] = row;
                    left += 1;
                } else {
                    right.push(row);
                }
            }
            order[left..].copy_from_slice(&right);
            right.clear();
        }
    }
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
    let nodes = tree.rights.len();
    let sound = |node: usize| tree.rights[node] == 0 || (node + 1..nodes).contains(&(tree.rights[node] as usize));
    let lengths = [tree.columns.len(), tree.thresholds.len(), tree.prunes_at.len()];
    ensure!(nodes > 0 && lengths == [nodes; 3] && (0..nodes).all(sound), "the tree's arrays do not belong together");
    ensure!(
        tree.columns.iter().all(|&column| (column as usize) < x.cols()),
        "the tree reads more than {} columns",
        x.cols()
    );
    let values = Rows::new(tree.values, tree.values.len() / nodes)?;
    let leaf = |row: &[f64]| {
        let mut node = 0;
        while tree.rights[node] != 0 && tree.prunes_at[node] > alpha {
            node = if row[tree.columns[node] as usize] <= tree.thresholds[node] {
                node + 1
            } else {
                tree.rights[node] as usize
            };
        }
        values.row(node)
    };
    Ok(x.iter().flat_map(leaf).copied().collect())
}
