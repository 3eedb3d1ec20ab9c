//! Decision trees.

pub mod boost;
pub mod cart;
pub mod forest;
mod grow;

pub use grow::Nodes;

/// Rows in ascending order of their value.
fn ascending(values: &[f64]) -> Vec<u32> {
    let mut order: Vec<u32> = (0..values.len() as u32).collect();
    order.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
    order
}

/// The least difference between two of a column's values that a split may rest on. Below it is rounding, such as is
/// left where a projection has collapsed a class to one point.
fn resolution(values: &[f64], order: &[u32]) -> f64 {
    1e-7 * (values[order[order.len() - 1] as usize] - values[order[0] as usize])
}
