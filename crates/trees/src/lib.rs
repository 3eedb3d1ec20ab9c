//! Decision trees.

pub mod boost;
pub mod cart;
pub mod forest;
mod grow;

pub use grow::Nodes;

/// Rows in ascending order of their value.
fn ascending(values: &[f64]) -> Vec<u32> {
    // These keys order as `total_cmp` does, and sort several times faster than lookups would.
    let key = |value: &f64| if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 63 };
    let mut order: Vec<u128> = values.iter().zip(0..).map(|(value, row)| u128::from(key(value)) << 32 | row).collect();
    order.sort_unstable();
    order.into_iter().map(|packed| packed as u32).collect()
}

/// The least difference between two of a column's values that a split may rest on. Below it is rounding, such as is
/// left where a projection has collapsed a class to one point.
fn resolution(values: &[f64], order: &[u32]) -> f64 {
    1e-7 * (values[order[order.len() - 1] as usize] - values[order[0] as usize])
}
