use multiversion::multiversion;
use sg_core::{Result, Rows, cpu, ensure, float::Float, lanes};
use sg_linalg::products::{dots, squared_distances};

#[derive(Clone, Copy, PartialEq)]
pub enum Kernel {
    Linear,
    Rbf { gamma: f64 },
}

impl Kernel {
    pub fn rbf(gamma: f64) -> Result<Self> {
        ensure!(gamma > 0.0 && gamma.is_finite(), "gamma must be above 0, and is {gamma}");
        Ok(Self::Rbf { gamma })
    }

    pub(crate) fn gamma(self) -> Option<f64> {
        if let Self::Rbf { gamma } = self { Some(gamma) } else { None }
    }

    /// The part of the kernel matrix that does not depend on gamma: dot products or squared distances.
    pub(crate) fn base(self, a: Rows, b: Rows) -> Vec<f64> {
        match self {
            Self::Linear => dots(a, b),
            Self::Rbf { .. } => {
                let centre = b.column_means();
                let centred = b.minus(&centre);
                let other = (!std::ptr::eq(a.values(), b.values())).then(|| a.minus(&centre));
                squared_distances(a.like(other.as_ref().unwrap_or(&centred)), b.like(&centred))
            }
        }
    }

    pub(crate) fn matrix(self, a: Rows, b: Rows) -> Vec<f64> {
        let mut matrix = self.base(a, b);
        self.finish(&mut matrix);
        matrix
    }

    /// Turns a `base` matrix into kernel values, in place.
    pub(crate) fn finish(self, base: &mut [f64]) {
        if let Self::Rbf { gamma } = self {
            decay(base, gamma);
        }
    }
}

#[multiversion(targets = "simd")]
fn decay(values: &mut [f64], gamma: f64) {
    for value in values {
        *value = value.decay(gamma, cpu!());
    }
}

/// The normal of a linear machine's plane.
#[multiversion(targets = "simd")]
pub(crate) fn weights(x: Rows, rows: impl Iterator<Item = usize>, coefficients: &[f64]) -> Vec<f64> {
    let mut weights = vec![0.0; x.cols()];
    for (row, &coefficient) in rows.zip(coefficients) {
        if coefficient != 0.0 {
            lanes::add_scaled(&mut weights, coefficient, x.row(row));
        }
    }
    weights
}
