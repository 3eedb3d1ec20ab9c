use multiversion::multiversion;
use sg_core::{Result, Rows, ensure};
use sg_linalg::products::{dots, squared_distances};

#[derive(Clone, Copy)]
pub enum Kernel {
    Linear,
    Rbf { gamma: f64 },
}

impl Kernel {
    pub fn rbf(gamma: f64) -> Result<Self> {
        ensure!(gamma > 0.0 && gamma.is_finite(), "gamma must be above 0, and is {gamma}");
        Ok(Self::Rbf { gamma })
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

/// `exp(-gamma * value)` to 1e-14, written out so that it vectorises.
#[multiversion(targets = "simd")]
fn decay(values: &mut [f64], gamma: f64) {
    // Adding this rounds to a whole number, which is left in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0;
    // Far smaller values would make the solver's products subnormal, which is slow.
    const LOWEST: f64 = -200.0;
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut power) = ([1.0; 12], 1);
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    for value in values {
        let exponent = if -gamma * *value < LOWEST { LOWEST } else { -gamma * *value };
        let shifted = exponent * std::f64::consts::LOG2_E + ROUND;
        let rest = exponent - (shifted - ROUND) * std::f64::consts::LN_2;
        let series = TAYLOR.iter().rev().fold(0.0, |sum, term| sum * rest + term);
        *value = series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn decay_equals_exp() {
        let distances: Vec<f64> = (0..20_000).map(|step| f64::from(step) * 0.01).collect();
        let mut values = distances.clone();
        super::decay(&mut values, 1.0);
        for (distance, value) in distances.iter().zip(values) {
            assert!((value / (-distance).exp() - 1.0).abs() < 1e-13, "at {distance}");
        }
    }
}
