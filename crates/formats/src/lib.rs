//! Readers whose speed matters.

mod dialect;
mod feed;
mod number;
pub mod table;
