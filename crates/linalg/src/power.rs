//! The Yeo-Johnson power transform, which pulls in a column's long tail.

use sg_core::{Result, Rows, ensure};

/// The powers searched, evenly about 1 (no change). Stronger ones would blow up values outside the training range.
const POWERS: (f64, f64) = (-2.0, 4.0);
const PRECISION: f64 = 1e-3;

/// `log` is `ln(1 + |value|)` with the value's sign.
fn transformed(log: f64, power: f64) -> f64 {
    let power = if log >= 0.0 { power } else { power - 2.0 };
    if power.abs() < 1e-6 { log } else { ((power * log).exp() - 1.0) / power }
}

fn signed_log(value: f64) -> f64 {
    value.abs().ln_1p().copysign(value)
}

/// For each column, the power of greatest likelihood under a normal distribution.
pub fn fit(x: Rows) -> Vec<f64> {
    (0..x.cols()).map(|column| best_power(&x.iter().map(|row| signed_log(row[column])).collect::<Vec<_>>())).collect()
}

fn best_power(logs: &[f64]) -> f64 {
    if logs.iter().all(|&log| log == logs[0]) {
        return 1.0;
    }
    let (count, total) = (logs.len() as f64, logs.iter().sum::<f64>());
    let likelihood = |power: f64| {
        let values = logs.iter().map(|&log| transformed(log, power));
        let (sum, squares) = values.fold((0.0, 0.0), |(sum, squares), value| (sum + value, squares + value * value));
        (power - 1.0) * total - count / 2.0 * (squares / count - (sum / count).powi(2)).ln()
    };
    // Golden-section search: the likelihood is concave in the power.
    let ratio = (5f64.sqrt() - 1.0) / 2.0;
    let (mut near, mut far) = POWERS;
    let mut best = far + ratio * (near - far);
    let mut most = likelihood(best);
    while (far - near).abs() > PRECISION {
        let probe = near + ratio * (far - near);
        let value = likelihood(probe);
        if value > most {
            (near, best, most) = (best, probe, value);
        } else {
            (near, far) = (probe, near);
        }
    }
    best
}

pub fn apply(x: Rows, powers: &[f64]) -> Result<Vec<f64>> {
    ensure!(powers.len() == x.cols(), "{} columns need as many powers, and there are {}", x.cols(), powers.len());
    Ok(x.values()
        .iter()
        .zip(powers.iter().cycle())
        .map(|(&value, &power)| transformed(signed_log(value), power))
        .collect())
}
