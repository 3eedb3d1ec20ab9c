//! Hyperspectral cubes. Every pass streams lines, so memory does not grow with the cube.

mod file;
pub mod linear;
pub mod passes;
pub mod regions;
mod scan;
pub mod tally;

pub use file::{CubeFile, Interleave};
pub use scan::{Line, Scan, State};
