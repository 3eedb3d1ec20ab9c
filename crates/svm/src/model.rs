//! A fitted machine, in libsvm's layout.

use crate::{
    Kernel, Problem,
    cache::Cache,
    decompose,
    gram::Gram,
    problem::{Machine, check_c, pairs},
};
use sg_core::{Result, Rows, ensure};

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
    /// The settings of a grid share the vectors, and each has its own coefficients and biases, one after another.
    pub candidates: usize,
}

/// Where in a vector's column of coefficients its machine against `other` is.
pub(crate) fn opponent(own: usize, other: usize) -> usize {
    other - usize::from(other > own)
}

/// A candidate for each kernel and C: distances serve every gamma, and each C starts from the one below. The kernels are
/// all linear or all RBF.
pub fn fit(problem: &Problem, kernels: &[Kernel], cs: &[f64]) -> Result<Model<Vec<f64>, Vec<u32>>> {
    ensure!(!kernels.is_empty(), "the grid needs at least 1 kernel");
    cs.iter().try_for_each(|&c| check_c(c))?;
    let mut ascending: Vec<usize> = (0..cs.len()).collect();
    ascending.sort_by(|&a, &b| cs[a].total_cmp(&cs[b]));
    let (x, sides, candidates) = (problem.x, problem.members.len().max(2), kernels.len() * cs.len());
    let (outputs, machines) = (candidates * (sides - 1), pairs(sides).count());
    // A row's coefficients exist only once it is a support vector.
    let mut by_row: Vec<Vec<f64>> = vec![Vec::new(); x.rows()];
    let (mut biases, mut cache) = (vec![0.0; candidates * machines], Cache::new(problem.cache_bytes));
    for (machine, (first, second)) in pairs(sides).enumerate() {
        let Machine { rows, smo: cold } = problem.machine((first, second));
        let mut gram = Gram::new(x, rows, kernels[0]);
        gram.claim(&mut cache);
        for (index, &kernel) in kernels.iter().enumerate() {
            let mut smo = cold.clone();
            gram.kernel = kernel;
            for &c in &ascending {
                let candidate = index * cs.len() + c;
                smo.move_bounds(cs[c]);
                decompose::solve(&mut smo, &mut gram, &mut cache, problem.tolerance);
                biases[candidate * machines + machine] = smo.bias();
                for (place, (&row, &coefficient)) in gram.rows().iter().zip(&smo.coefficients).enumerate() {
                    if coefficient != 0.0 {
                        let in_first = place < problem.members[first].len();
                        let other = if in_first { opponent(first, second) } else { opponent(second, first) };
                        by_row[row].resize(outputs, 0.0);
                        by_row[row][candidate * (sides - 1) + other] = coefficient;
                    }
                }
            }
        }
    }
    drop(cache);
    let supports = |row: &usize| !by_row[*row].is_empty();
    let by_class: Vec<Vec<usize>> =
        problem.members.iter().map(|rows| rows.iter().copied().filter(supports).collect()).collect();
    let rows = by_class.concat();
    let mut coefficients = vec![0.0; outputs * rows.len()];
    for (place, &row) in rows.iter().enumerate() {
        for (output, &coefficient) in by_row[row].iter().enumerate() {
            coefficients[output * rows.len() + place] = coefficient;
        }
    }
    let counts = by_class.iter().map(|rows| rows.len() as u32).collect();
    Ok(Model { vectors: x.gather(&rows), counts, coefficients, biases, candidates })
}

impl Model<Vec<f64>, Vec<u32>> {
    pub fn borrowed(&self) -> Model<&[f64], &[u32]> {
        let Self { vectors, counts, coefficients, biases, candidates } = self;
        Model { vectors, counts, coefficients, biases, candidates: *candidates }
    }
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
