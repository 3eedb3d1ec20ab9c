//! Support vector machines for classes (one against one) and numbers.

pub mod grid;
mod kernel;
pub mod kernel_ridge;
pub mod model;
mod problem;
pub mod rfe;
mod smo;

pub use kernel::Kernel;
pub use problem::{Problem, Target};
