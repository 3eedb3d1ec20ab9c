//! Closed forms for linear and RBF machines.
//!
//! An RBF kernel is a product over players. With `a` and `b` the factors at the sample and at a background row, player
//! `i` gets `(a[i] - b[i])` times the integral over t in [0, 1] of the product of the others' `t a + (1 - t) b`. The
//! integral is taken by Gauss-Legendre quadrature, as in QuadraSHAP.

use crate::{
    Machine, Players,
    quadrature::{nodes_needed, rule},
};
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use multiversion::multiversion;
use sg_core::{
    Result, Rows, cpu, ensure,
    float::{Cpu, Float},
    lanes,
};
use std::array::from_fn;

/// Vectors taken side by side.
const LANES: usize = 8;
/// Nodes taken side by side, so that one product's latency hides behind the others.
const NODES: usize = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([f64; LANES]);

const ZEROS: Block = Block([0.0; LANES]);

impl Block {
    #[inline(always)]
    fn with(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self(from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }
}

/// Each player's value for each row of `x`, for a machine with one output.
pub fn values(machine: Machine, players: Players, x: Rows, background: Rows) -> Result<Vec<f64>> {
    ensure!(machine.coefficients.rows() == 1, "the machine must have 1 output");
    ensure!(background.rows() > 0, "the background needs at least 1 row");
    for (what, rows) in [("the vectors", machine.vectors), ("the rows", x), ("the background", background)] {
        players.require_columns(what, rows)?;
    }
    Ok(match machine.gamma {
        Some(gamma) => rbf(machine, gamma, players, x, background),
        None => linear(machine, players, x, background),
    })
}

fn linear(machine: Machine, players: Players, x: Rows, background: Rows) -> Vec<f64> {
    let (mut weights, mean) = (vec![0.0; x.cols()], background.column_means());
    for (vector, &coefficient) in machine.vectors.iter().zip(machine.coefficients.values()) {
        lanes::add_scaled(&mut weights, coefficient, vector);
    }
    let mut out = vec![0.0; x.rows() * players.count];
    for (row, out) in x.iter().zip(out.chunks_exact_mut(players.count)) {
        for (column, &owner) in players.owners.iter().enumerate() {
            out[owner as usize] += weights[column] * (row[column] - mean[column]);
        }
    }
    out
}

/// For each row and player, the logarithm of its factor with each of a block's vectors, and the factor.
#[derive(Default)]
struct Factors {
    logarithms: Vec<Block>,
    values: Vec<Block>,
}

impl Factors {
    #[inline(always)]
    fn fill(&mut self, vectors: &[Block], gamma: f64, players: Players, rows: Rows, cpu: Cpu) {
        self.logarithms.resize(rows.rows() * players.count, ZEROS);
        self.values.resize(self.logarithms.len(), ZEROS);
        let by_row = self.logarithms.chunks_exact_mut(players.count).zip(self.values.chunks_exact_mut(players.count));
        for (row, (logarithms, values)) in rows.iter().zip(by_row) {
            logarithms.fill(ZEROS);
            for ((value, column), &owner) in row.iter().zip(vectors).zip(players.owners) {
                let total = &mut logarithms[owner as usize];
                *total = total.with(*column, |total, own| total - gamma * (value - own) * (value - own));
            }
            // As one flat loop, or the compiler gathers across blocks.
            let (logarithms, values): (&[f64], &mut [f64]) = (cast_slice(logarithms), cast_slice_mut(values));
            for (value, logarithm) in values.iter_mut().zip(logarithms) {
                *value = logarithm.decay(-1.0, cpu);
            }
        }
    }
}

#[multiversion(targets = "simd")]
fn rbf(machine: Machine, gamma: f64, players: Players, x: Rows, background: Rows) -> Vec<f64> {
    let (count, coefficients) = (players.count, machine.coefficients.values());
    let used: Vec<usize> = (0..coefficients.len()).filter(|&vector| coefficients[vector] != 0.0).collect();
    let most_passes = count.div_ceil(2 * NODES);
    let mut rules = vec![Vec::new(); most_passes + 1];
    let (mut own, mut theirs) = (Factors::default(), Factors::default());
    let (mut totals, mut prefixes) = (vec![ZEROS; count], vec![[ZEROS; NODES]; count]);
    let mut out = vec![0.0; x.rows() * count];
    for block in used.chunks(LANES) {
        // A short block repeats its last vector, with no weight.
        let vector = |lane: usize| machine.vectors.row(block[lane.min(block.len() - 1)]);
        let vectors: Vec<Block> = (0..x.cols()).map(|column| Block(from_fn(|lane| vector(lane)[column]))).collect();
        let weights: [f64; LANES] = from_fn(|lane| block.get(lane).map_or(0.0, |&vector| coefficients[vector]));
        theirs.fill(&vectors, gamma, players, background, cpu!());
        for (row, out) in x.iter().zip(out.chunks_exact_mut(count)) {
            own.fill(&vectors, gamma, players, x.like(row), cpu!());
            totals.fill(ZEROS);
            for (logarithms, factors) in theirs.logarithms.chunks_exact(count).zip(theirs.values.chunks_exact(count)) {
                let passes = (nodes_between(&own.logarithms, logarithms) / NODES as f64).ceil() as usize;
                let passes = passes.clamp(1, most_passes);
                if rules[passes].is_empty() {
                    rules[passes] = rule(passes * NODES);
                }
                for nodes in rules[passes].as_chunks().0 {
                    integrate(&own.values, factors, nodes, &mut prefixes, &mut totals);
                }
            }
            for (out, total) in out.iter_mut().zip(&totals) {
                *out += lanes::dot(&total.0, &weights) / background.rows() as f64;
            }
        }
    }
    out
}

/// Rows that are far apart need more nodes. About its midpoint a factor is `1 + u tanh(gap / 2)`, for the gap between
/// the two logarithms, and `tanh` is within a third of its argument's cube of that argument.
#[inline(always)]
fn nodes_between(a: &[Block], b: &[Block]) -> f64 {
    let (mut sums, mut squares, mut cubes) = (ZEROS, ZEROS, ZEROS);
    for (a, b) in a.iter().zip(b) {
        let half = a.with(*b, |a, b| 0.5 * (a - b));
        sums = sums.with(half, |sum, half| sum + half);
        squares = squares.with(half, |sum, half| sum + half * half);
        cubes = cubes.with(half, |sum, half| sum + half * half * half.abs());
    }
    let needed = sums.with(cubes, |sum, cubes| sum.abs() + cubes / 3.0).with(squares, nodes_needed);
    needed.0.into_iter().fold(0.0, f64::max)
}

/// Adds these nodes' part of each player's integral to `totals`, as products over the players before and after it.
#[inline(always)]
fn integrate(
    a: &[Block],
    b: &[Block],
    nodes: &[(f64, f64); NODES],
    prefixes: &mut [[Block; NODES]],
    totals: &mut [Block],
) {
    let mut products: [Block; NODES] = from_fn(|node| Block([nodes[node].1; LANES]));
    for ((a, b), prefix) in a.iter().zip(b).zip(prefixes.iter_mut()) {
        let gap = a.with(*b, |a, b| a - b);
        for node in 0..NODES {
            prefix[node] = products[node];
            products[node] = products[node].with(b.with(gap, |b, gap| b + nodes[node].0 * gap), |a, b| a * b);
        }
    }
    products = [Block([1.0; LANES]); NODES];
    for (((a, b), prefix), total) in a.iter().zip(b).zip(prefixes.iter()).zip(totals).rev() {
        let gap = a.with(*b, |a, b| a - b);
        let mut integral = prefix[0].with(products[0], |a, b| a * b);
        for node in 1..NODES {
            integral = integral.with(prefix[node].with(products[node], |a, b| a * b), |a, b| a + b);
        }
        for node in 0..NODES {
            products[node] = products[node].with(b.with(gap, |b, gap| b + nodes[node].0 * gap), |a, b| a * b);
        }
        *total = total.with(integral.with(gap, |a, b| a * b), |a, b| a + b);
    }
}
