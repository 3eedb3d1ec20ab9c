//! Support vector machines for classes (one against one) and numbers.

mod cache;
mod decompose;
mod gram;
mod kernel;
pub mod kernel_ridge;
pub mod model;
pub mod predict;
mod problem;
pub mod rfe;
mod smo;
mod tiles;

pub use kernel::Kernel;
pub use problem::{Problem, Target};
