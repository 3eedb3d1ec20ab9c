//! Interventional Shapley values: a coalition is worth the mean score of the background rows, once the columns of its
//! players are replaced by the sample's.

pub mod exact;
mod machine;
mod quadrature;
pub mod sampled;

pub use machine::{Machine, Players};
