//! Gauss-Legendre rules on [0, 1].

use std::f64::consts::PI;

/// Nodes and weights. A rule is exact for polynomials of degree below twice its `count`.
pub(crate) fn rule(count: usize) -> Vec<(f64, f64)> {
    let n = count as f64;
    let node = |index: usize| {
        let (mut root, mut slope) = ((PI * (index as f64 + 0.75) / (n + 0.5)).cos(), 1.0);
        // From this start, Newton's method is at rounding error after four steps.
        for _ in 0..6 {
            let (mut value, mut before) = (1.0, 0.0);
            for degree in (1..=count).map(|degree| degree as f64) {
                (value, before) = (((2.0 * degree - 1.0) * root * value - (degree - 1.0) * before) / degree, value);
            }
            slope = n * (root * value - before) / (root * root - 1.0);
            root -= value / slope;
        }
        (0.5 * (1.0 - root), 1.0 / ((1.0 - root * root) * slope * slope))
    };
    (0..count).map(node).collect()
}

/// The nodes that integrate the product of `1 + u r[j]` over u in [-1, 1] within about 1e-9 at worst, given bounds on the size of
/// the sum of `r` and on the sum of its squares. Within `radius` of 0 in the complex plane, the product is at most
/// `exp(radius * sum + radius^2 * squares / 2)`, and each node divides the error by the square of `growth`.
#[inline(always)]
pub(crate) fn nodes_needed(sum: f64, squares: f64) -> f64 {
    const LOG_TOLERANCE: f64 = 21.0;
    /// A radius, and twice the logarithm of the Bernstein ellipse inside it: `2 acosh(radius)`.
    const CIRCLES: [(f64, f64); 4] = [(1.5, 1.92), (3.0, 3.52), (6.0, 4.95), (12.0, 6.35)];
    let within = |(radius, growth): (f64, f64)| (radius * (sum + 0.5 * radius * squares) + LOG_TOLERANCE) / growth;
    CIRCLES.into_iter().map(within).fold(f64::INFINITY, f64::min)
}
