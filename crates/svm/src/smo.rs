//! Sequential minimal optimisation with second-order selection (Fan, Chen and Lin, 2005).
//!
//! Classes and numbers are one problem: minimise `b'Kb / 2 - y'b + epsilon |b|` over `lower <= b <= upper` with
//! `sum(b) = 0`. For classes `y` is +1 or -1, `epsilon` is 0 and one bound of each row is 0.

use multiversion::multiversion;

/// Stands in for a curvature that rounding made zero or negative.
const LEAST_CURVATURE: f64 = 1e-12;
/// libsvm's limit, which grows for a large problem. The solution reached by then is used.
const MOST_STEPS: usize = 10_000_000;
const MOST_STEPS_PER_ROW: usize = 5000;
/// Marks a row that cannot move one way. Finite, so that sums with it stay numbers.
const BLOCKED: f64 = 1e100;

#[derive(Clone)]
pub struct Smo {
    targets: Vec<f64>,
    /// Each row's bounds at C = 1.
    unit_bounds: Vec<(f64, f64)>,
    epsilon: f64,
    c: f64,
    pub steps_left: usize,
    pub coefficients: Vec<f64>,
    /// `y - Kb`. Whoever changes the kernel matrix between solves must keep this in step.
    pub residuals: Vec<f64>,
    /// Added to a residual, these give the gain from raising the row's coefficient and the loss from lowering it.
    raise: Vec<f64>,
    lower: Vec<f64>,
}

impl Smo {
    pub fn new(targets: Vec<f64>, unit_bounds: Vec<(f64, f64)>, epsilon: f64) -> Self {
        let zeros = vec![0.0; targets.len()];
        let (residuals, coefficients, raise, lower) = (targets.clone(), zeros.clone(), zeros.clone(), zeros);
        Self { targets, unit_bounds, epsilon, c: 0.0, steps_left: 0, coefficients, residuals, raise, lower }
    }

    /// Solves for a square `kernel` matrix, starting from the last solution.
    pub fn solve(&mut self, kernel: &[f64], tolerance: f64) {
        iterate(self, kernel, tolerance);
    }

    /// The problem of moving `rows` alone.
    pub fn part(&self, rows: &[usize]) -> Self {
        let own = |values: &[f64]| rows.iter().map(|&row| values[row]).collect();
        Self {
            targets: own(&self.targets),
            unit_bounds: rows.iter().map(|&row| self.unit_bounds[row]).collect(),
            coefficients: own(&self.coefficients),
            residuals: own(&self.residuals),
            raise: own(&self.raise),
            lower: own(&self.lower),
            ..*self
        }
    }

    /// Takes a part's coefficients, and gives the rows that moved and how far. The residuals are left to the caller.
    pub fn adopt(&mut self, rows: &[usize], part: &Self) -> (Vec<usize>, Vec<f64>) {
        self.steps_left = part.steps_left;
        let change = |(&row, &coefficient): (&usize, &f64)| {
            let change = coefficient - self.coefficients[row];
            self.set(row, coefficient);
            (change != 0.0).then_some((row, change))
        };
        rows.iter().zip(&part.coefficients).filter_map(change).unzip()
    }

    #[inline(always)]
    pub fn gain(&self, row: usize) -> f64 {
        self.residuals[row] + self.raise[row]
    }

    #[inline(always)]
    pub fn loss(&self, row: usize) -> f64 {
        self.residuals[row] + self.lower[row]
    }

    /// The largest gain and the smallest loss. At the solution, the first does not exceed the second.
    pub fn extremes(&self) -> (f64, f64) {
        extremes(&self.residuals, &self.raise, &self.lower)
    }

    pub fn is_free(&self, row: usize) -> bool {
        self.coefficients[row] != 0.0 && !self.is_at_c(row)
    }

    fn bounds(&self, row: usize) -> (f64, f64) {
        (self.c * self.unit_bounds[row].0, self.c * self.unit_bounds[row].1)
    }

    fn is_at_c(&self, row: usize) -> bool {
        let (coefficient, (low, high)) = (self.coefficients[row], self.bounds(row));
        coefficient != 0.0 && (coefficient <= low || coefficient >= high)
    }

    /// Prepares to solve for `c`.
    pub fn move_bounds(&mut self, c: f64) {
        self.steps_left = MOST_STEPS.max(MOST_STEPS_PER_ROW * self.targets.len());
        let rows = 0..self.targets.len();
        let at_c: Vec<bool> = rows.clone().map(|row| self.is_at_c(row)).collect();
        let support = self.coefficients.iter().filter(|&&coefficient| coefficient != 0.0).count();
        let ratio = c / std::mem::replace(&mut self.c, c);
        // Where most support vectors sit at C, the next solution is nearer to this one scaled than to this one.
        if ratio < 1.0 || (ratio > 1.0 && 2 * at_c.iter().filter(|&&at_c| at_c).count() > support) {
            for row in rows.clone() {
                let (scaled, (low, high)) = (self.coefficients[row] * ratio, self.bounds(row));
                self.coefficients[row] = if !at_c[row] {
                    scaled
                } else if scaled > 0.0 {
                    high
                } else {
                    low
                };
                self.residuals[row] = self.targets[row] - ratio * (self.targets[row] - self.residuals[row]);
            }
        }
        rows.for_each(|row| self.set(row, self.coefficients[row]));
    }

    #[inline(always)]
    fn set(&mut self, row: usize, coefficient: f64) {
        let ((low, high), epsilon) = (self.bounds(row), self.epsilon);
        self.coefficients[row] = coefficient;
        self.raise[row] = if coefficient >= high {
            -BLOCKED
        } else if coefficient >= 0.0 {
            -epsilon
        } else {
            epsilon
        };
        self.lower[row] = if coefficient <= low {
            BLOCKED
        } else if coefficient <= 0.0 {
            epsilon
        } else {
            -epsilon
        };
    }

    pub fn bias(&self) -> f64 {
        let free: Vec<usize> = (0..self.targets.len()).filter(|&row| self.is_free(row)).collect();
        if !free.is_empty() {
            return free.iter().map(|&row| self.gain(row)).sum::<f64>() / free.len() as f64;
        }
        let (at_least, at_most) = self.extremes();
        (at_least + at_most) / 2.0
    }
}

#[multiversion(targets = "simd")]
fn extremes(residuals: &[f64], raise: &[f64], lower: &[f64]) -> (f64, f64) {
    let (mut gain, mut loss) = (ordered(f64::MIN.to_bits() as i64), ordered(f64::MAX.to_bits() as i64));
    for ((residual, raise), lower) in residuals.iter().zip(raise).zip(lower) {
        gain = gain.max(ordered((residual + raise).to_bits() as i64));
        loss = loss.min(ordered((residual + lower).to_bits() as i64));
    }
    (f64::from_bits(ordered(gain) as u64), f64::from_bits(ordered(loss) as u64))
}

/// Turns a float's bits into an integer that orders as the float does, and back.
#[inline(always)]
fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

const ROW_BITS: i64 = (1 << 20) - 1;

/// An integer that orders as `value` does, with `row` in its lowest bits. A vectorised integer maximum then finds the
/// best row, and the same one at every vector width.
#[inline(always)]
fn ranked(value: f64, row: usize) -> i64 {
    (ordered(value.to_bits() as i64) & !ROW_BITS) | row as i64
}

#[multiversion(targets = "simd")]
fn iterate(smo: &mut Smo, kernel: &[f64], tolerance: f64) {
    let size = smo.targets.len();
    let diagonal: Vec<f64> = kernel.iter().step_by(size + 1).copied().collect();
    let diagonal = &diagonal[..size];
    let mut first = (0..size).map(|row| ranked(smo.residuals[row] + smo.raise[row], row)).fold(i64::MIN, i64::max);
    while smo.steps_left > 0 {
        smo.steps_left -= 1;
        let i = (first & ROW_BITS) as usize;
        let (gain, row_i) = (smo.residuals[i] + smo.raise[i], &kernel[i * size..][..size]);
        let (residuals, lower) = (&smo.residuals[..size], &smo.lower[..size]);
        let curvature = |row: usize| {
            let curvature = diagonal[i] + diagonal[row] - 2.0 * row_i[row];
            if curvature > LEAST_CURVATURE { curvature } else { LEAST_CURVATURE }
        };
        let (mut second, mut violated) = (0, 0);
        for row in 0..size {
            let gap = gain - residuals[row] - lower[row];
            let gap = if gap > 0.0 { gap } else { 0.0 };
            violated = violated.max(gap.to_bits() as i64);
            second = second.max((gap * gap / curvature(row)).to_bits() as i64 & !ROW_BITS | row as i64);
        }
        if f64::from_bits(violated as u64) < tolerance {
            return;
        }
        let j = (second & ROW_BITS) as usize;

        // A step stops at zero as at a bound, since the slope of `epsilon |b|` changes there.
        let (from_i, from_j) = (smo.coefficients[i], smo.coefficients[j]);
        let stop_i = if from_i < 0.0 { 0.0 } else { smo.bounds(i).1 };
        let stop_j = if from_j > 0.0 { 0.0 } else { smo.bounds(j).0 };
        let step = ((gain - residuals[j] - lower[j]) / curvature(j)).min(stop_i - from_i).min(from_j - stop_j);
        smo.set(i, if step >= stop_i - from_i { stop_i } else { from_i + step });
        smo.set(j, if step >= from_j - stop_j { stop_j } else { from_j - step });

        let (residuals, raise, row_j) = (&mut smo.residuals[..size], &smo.raise[..size], &kernel[j * size..][..size]);
        first = i64::MIN;
        for row in 0..size {
            residuals[row] -= step * (row_i[row] - row_j[row]);
            first = first.max(ranked(residuals[row] + raise[row], row));
        }
    }
}
