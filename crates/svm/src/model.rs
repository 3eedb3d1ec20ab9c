//! A fitted machine, in libsvm's layout.

use crate::{
    Kernel, Problem,
    problem::{check_c, pairs},
};
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Rows scored at once, which bounds the kernel block in memory.
const BATCH: usize = 256;

/// Owns its arrays when fitted, and borrows them to score.
pub struct Model<Floats, Counts> {
    /// Support vectors, class by class.
    pub vectors: Floats,
    /// How many each class has; a single count for numbers.
    pub counts: Counts,
    /// A row for each of a vector's opposing classes (one row for numbers), and a column for each vector.
    pub coefficients: Floats,
    /// One for each machine.
    pub biases: Floats,
}

/// Where in a vector's column of coefficients its machine against `other` is.
fn opponent(own: usize, other: usize) -> usize {
    other - usize::from(other > own)
}

pub fn fit(problem: &Problem, kernel: Kernel, c: f64) -> Result<Model<Vec<f64>, Vec<u32>>> {
    check_c(c)?;
    let (x, classes) = (problem.x, problem.members.len());
    let mut by_opponent = vec![vec![0.0; x.rows()]; classes.max(2) - 1];
    let mut biases = Vec::new();
    for (mut machine, (first, second)) in problem.machines().into_iter().zip(pairs(classes.max(2))) {
        let own = x.gather(&machine.rows);
        let matrix = kernel.matrix(x.like(&own), x.like(&own));
        biases.push(machine.smo.solve(&matrix, c, problem.tolerance));
        for (place, (&row, &coefficient)) in machine.rows.iter().zip(&machine.smo.coefficients).enumerate() {
            let in_first = place < problem.members[first].len();
            by_opponent[if in_first { opponent(first, second) } else { opponent(second, first) }][row] = coefficient;
        }
    }
    let supports = |row: &usize| by_opponent.iter().any(|coefficients| coefficients[*row] != 0.0);
    let by_class: Vec<Vec<usize>> =
        problem.members.iter().map(|rows| rows.iter().copied().filter(supports).collect()).collect();
    let rows = by_class.concat();
    Ok(Model {
        vectors: x.gather(&rows),
        counts: by_class.iter().map(|rows| rows.len() as u32).collect(),
        coefficients: by_opponent.iter().flat_map(|coefficients| rows.iter().map(|&row| coefficients[row])).collect(),
        biases,
    })
}

/// Each machine's decision value for each row.
#[multiversion(targets = "simd")]
pub fn decisions(model: &Model<&[f64], &[u32]>, kernel: Kernel, x: Rows) -> Result<Vec<f64>> {
    let mut starts = vec![0];
    model.counts.iter().for_each(|&count| starts.push(starts[starts.len() - 1] + count as usize));
    let (classes, total) = (model.counts.len(), starts[model.counts.len()]);
    ensure!(model.vectors.len() == total * x.cols(), "the model was not fitted on {} columns", x.cols());
    let whole =
        model.coefficients.len() == (classes.max(2) - 1) * total && model.biases.len() == pairs(classes.max(2)).count();
    ensure!(classes > 0 && whole, "the model's arrays do not belong together");
    if total == 0 {
        return Ok(model.biases.repeat(x.rows()));
    }
    let mut out = Vec::with_capacity(x.rows() * model.biases.len());
    for batch in x.values().chunks(BATCH * x.cols()) {
        let matrix = kernel.matrix(x.like(batch), x.like(model.vectors));
        for row in matrix.chunks_exact(total) {
            for ((first, second), bias) in pairs(classes.max(2)).zip(model.biases) {
                let mut decision = *bias;
                for (own, other) in [(first, second), (second, first)].into_iter().take(classes) {
                    let vectors = starts[own]..starts[own + 1];
                    decision +=
                        lanes::dot(&row[vectors.clone()], &model.coefficients[opponent(own, other) * total..][vectors]);
                }
                out.push(decision);
            }
        }
    }
    Ok(out)
}

/// A score for each class: its decision value against its closest rival. A class that wins all its pairs is then the
/// only one with a positive score.
pub fn class_scores(decisions: &[f64], classes: usize) -> Result<Vec<f64>> {
    let decisions = Rows::new(decisions, pairs(classes).count())?;
    let mut out = vec![f64::INFINITY; decisions.rows() * classes];
    for (decisions, scores) in decisions.iter().zip(out.chunks_exact_mut(classes)) {
        for ((first, second), &decision) in pairs(classes).zip(decisions) {
            scores[first] = scores[first].min(decision);
            scores[second] = scores[second].min(-decision);
        }
    }
    Ok(out)
}
