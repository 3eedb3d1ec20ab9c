//! Decision values. A row gets the same ones in any batch: it has a lane to itself, and the model sets the precision.

use crate::{
    Kernel,
    kernel::weights,
    model::{Model, opponent},
    problem::pairs,
    tiles::{Frame, TILE, distances},
};
use multiversion::multiversion;
use sg_core::{Result, Rows, cpu, ensure, float::Float, lanes};
use std::ops::Range;

/// From this many support vectors, distances are in f32, unless the expected rounding reaches `MOST_ROUNDING`.
const LARGE: usize = 1024;
/// The solver's usual tolerance.
const MOST_ROUNDING: f64 = 1e-3;
/// Rows are scored in batches that fit the second-level cache.
const BATCH_BYTES: usize = 640_000;
/// Support vectors weighed at once.
const BLOCK: usize = 4 * TILE;

/// A checked model with at least one support vector.
struct Machines<'a> {
    vectors: Rows<'a>,
    /// Each class's vectors.
    classes: Vec<Range<usize>>,
    /// For each candidate, a row for each opposing class.
    coefficients: Rows<'a>,
    opponents: usize,
    /// For each class and opposing class, their machine.
    machine: Vec<usize>,
    /// For each candidate, one for each machine.
    biases: Rows<'a>,
}

/// Indexed by candidate, row and machine. The kernels have equally many candidates, and are all linear or all RBF.
pub fn decisions(model: &Model<&[f64], &[u32]>, kernels: &[Kernel], x: Rows) -> Result<Vec<f64>> {
    let (mut total, sides) = (0, model.counts.len().max(2));
    let next = |&count: &u32| {
        total += count as usize;
        total - count as usize..total
    };
    let classes: Vec<Range<usize>> = model.counts.iter().map(next).collect();
    ensure!(model.vectors.len() == total * x.cols(), "the model was not fitted on {} columns", x.cols());
    let (opponents, count) = (sides - 1, sides * (sides - 1) / 2);
    let whole = model.coefficients.len() == model.candidates * opponents * total
        && model.biases.len() == model.candidates * count;
    ensure!(!classes.is_empty() && whole, "the model's arrays do not belong together");
    let biases = Rows::new(model.biases, count)?;
    let mut out = Vec::with_capacity(x.rows() * model.biases.len());
    biases.iter().for_each(|biases| (0..x.rows()).for_each(|_| out.extend_from_slice(biases)));
    if total == 0 || out.is_empty() {
        return Ok(out);
    }
    let mut machine = vec![0; sides * opponents];
    for (index, (first, second)) in pairs(sides).enumerate() {
        machine[first * opponents + opponent(first, second)] = index;
        machine[second * opponents + opponent(second, first)] = index;
    }
    let (vectors, coefficients) = (x.like(model.vectors), Rows::new(model.coefficients, total)?);
    let machines = Machines { vectors, classes, coefficients, opponents, machine, biases };
    let gammas: Vec<f64> = kernels.iter().filter_map(|kernel| kernel.gamma()).collect();
    let Some(largest) = gammas.iter().copied().reduce(f64::max) else {
        add_linear(&machines, x, &mut out);
        return Ok(out);
    };
    let frame = Frame::around(total, |index| vectors.row(index), largest);
    if total >= LARGE && rounding(coefficients, &frame) < MOST_ROUNDING {
        add_rbf::<f32, 32>(&machines, &frame, &gammas, x, &mut out);
    } else {
        add_rbf::<f64, 16>(&machines, &frame, &gammas, x, &mut out);
    }
    Ok(out)
}

/// How far f32 is expected to move a decision: each kernel value errs in proportion to the squared lengths. Outlying
/// rows move several times as far.
fn rounding(coefficients: Rows, frame: &Frame) -> f64 {
    let norm = coefficients.iter().map(|row| lanes::dot(row, row)).fold(0.0, f64::max).sqrt();
    f64::from(f32::EPSILON) * frame.spread * norm
}

#[multiversion(targets = "simd")]
fn add_linear(machines: &Machines, x: Rows, out: &mut [f64]) {
    let Machines { vectors, classes, coefficients, opponents, machine, biases } = machines;
    for (candidate, out) in out.chunks_exact_mut(x.rows() * biases.cols()).enumerate() {
        let mut planes = vec![0.0; biases.cols() * x.cols()];
        for (own, machines) in classes.iter().zip(machine.chunks_exact(*opponents)) {
            for (other, machine) in machines.iter().enumerate() {
                let factors = &coefficients.row(candidate * opponents + other)[own.clone()];
                let plane = &mut planes[machine * x.cols()..][..x.cols()];
                lanes::add_scaled(plane, 1.0, &weights(*vectors, own.clone(), factors));
            }
        }
        for (row, out) in x.iter().zip(out.chunks_exact_mut(biases.cols())) {
            for (out, plane) in out.iter_mut().zip(x.like(&planes).iter()) {
                *out += lanes::dot(row, plane);
            }
        }
    }
}

#[multiversion(targets = "simd")]
fn add_rbf<T: Float, const W: usize>(machines: &Machines, frame: &Frame, gammas: &[f64], x: Rows, out: &mut [f64]) {
    let Machines { vectors, classes, coefficients, opponents, machine, biases } = machines;
    let (cpu, depth, outputs) = (cpu!(), x.cols() + 1, coefficients.rows());
    let batch_rows = W * BATCH_BYTES.div_ceil(W * (depth * size_of::<T>() + outputs * size_of::<f64>()));
    let mut decayed = vec![T::default(); W * BLOCK];
    let (mut placed, mut block, mut values) = (Vec::new(), [[T::default(); W]; BLOCK], [[0.0; W]; BLOCK]);
    for (first_row, batch) in (0..).step_by(batch_rows).zip(x.values().chunks(batch_rows * x.cols())) {
        let batch = x.like(batch);
        let panels = frame.panels::<T, W>(batch.iter());
        for (own, machine) in classes.iter().zip(machine.chunks_exact(*opponents)) {
            let mut sums = vec![[0.0; W]; panels.len() / depth * outputs];
            for first in own.clone().step_by(BLOCK) {
                let members = first..own.end.min(first + BLOCK);
                placed.clear();
                for member in members.clone() {
                    frame.place(vectors.row(member), &mut placed);
                }
                for (panel, sums) in panels.chunks_exact(depth).zip(sums.chunks_exact_mut(outputs)) {
                    for (vectors, tile) in placed.chunks(TILE * depth).zip(block.as_chunks_mut().0) {
                        distances(vectors, panel, tile, cpu);
                    }
                    let mut rows = sums.iter_mut().zip(coefficients.iter());
                    for gamma in gammas {
                        let gamma = gamma / frame.unit;
                        for (value, distance) in decayed.iter_mut().zip(block[..members.len()].as_flattened()) {
                            *value = distance.decay(gamma, cpu);
                        }
                        for (value, &decayed) in values[..members.len()].as_flattened_mut().iter_mut().zip(&decayed) {
                            *value = Into::<f64>::into(decayed) + Into::<f64>::into(T::OFFSET);
                        }
                        for (sums, coefficients) in rows.by_ref().take(outputs / gammas.len()) {
                            let mut total = *sums;
                            for (&coefficient, values) in coefficients[members.clone()].iter().zip(&values) {
                                for lane in 0..W {
                                    total[lane] = cpu.mul_add(coefficient, values[lane], total[lane]);
                                }
                            }
                            *sums = total;
                        }
                    }
                }
            }
            for row in 0..batch.rows() {
                let sums = sums[row / W * outputs..][..outputs].chunks_exact(*opponents);
                for (candidate, sums) in sums.enumerate() {
                    let out = &mut out[(candidate * x.rows() + first_row + row) * biases.cols()..];
                    for (&machine, sums) in machine.iter().zip(sums) {
                        out[machine] += sums[row % W];
                    }
                }
            }
        }
    }
}
