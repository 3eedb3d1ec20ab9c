//! Linear algebra on samples: projections, linear models, column statistics and neighbours.

pub mod banded;
pub mod calibration;
pub mod columns;
pub mod discriminant;
pub mod domain;
mod eigen;
pub mod kennard_stone;
pub mod linear;
pub mod neighbours;
pub mod pca;
pub mod pls;
pub mod power;
pub mod products;
pub mod shrinkage;
pub mod spa;
