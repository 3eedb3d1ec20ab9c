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
    // A key's lowest bits give way to its row, so that it sorts as one word; those that then tie are sorted again.
    let rows = (values.len() as u64).next_power_of_two() - 1;
    let mut order: Vec<u64> = values.iter().zip(0..).map(|(value, row)| key(value) & !rows | row).collect();
    order.sort_unstable();
    for tied in order.chunk_by_mut(|a, b| a ^ b <= rows).filter(|tied| tied.len() > 1) {
        tied.sort_by_key(|packed| key(&values[(packed & rows) as usize]));
    }
    order.into_iter().map(|packed| (packed & rows) as u32).collect()
}

/// The least difference between two of a column's values that a split may rest on. Below it is rounding, such as is
/// left where a projection has collapsed a class to one point.
fn resolution(values: &[f64], order: &[u32]) -> f64 {
    1e-7 * (values[order[order.len() - 1] as usize] - values[order[0] as usize])
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_that_differ_only_in_their_last_bits_are_sorted_too() {
        let near = |row: u64| {
            f64::from_bits(1f64.to_bits() + row * 7919 % 300) * if row.is_multiple_of(3) { -1.0 } else { 1.0 }
        };
        let (values, mut rows) = (Vec::from_iter((0..1000).map(near)), Vec::from_iter(0..1000u32));
        rows.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        assert_eq!(super::ascending(&values), rows);
    }
}
