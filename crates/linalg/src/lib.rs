//! Linear algebra on samples: products, PCA, column statistics and neighbours.

pub mod columns;
pub mod neighbours;
pub mod pca;
pub mod power;
pub mod products;
