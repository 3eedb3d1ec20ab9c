//! Shapley values of any model, from antithetic permutations.
//!
//! A walk goes from a background row to the sample, taking one player's columns at a time. Each order of the players is
//! walked forwards and backwards from the same row, which makes the pair exact for interactions of two players. The
//! caller scores the stops between the two ends, in any batches that it likes.

use crate::{Machine, Players};
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

#[derive(Clone, Copy)]
pub struct Walks<'a> {
    /// For each pair of walks, the players in order.
    orders: &'a [u32],
    /// For each pair, its background row.
    starts: &'a [u32],
    players: usize,
}

impl<'a> Walks<'a> {
    pub fn new(orders: &'a [u32], starts: &'a [u32], background_rows: usize) -> Result<Self> {
        let players = orders.len() / starts.len().max(1);
        ensure!(players > 0 && orders.len() == players * starts.len(), "each pair of walks needs an order");
        ensure!(orders.iter().all(|&player| (player as usize) < players), "players must be numbered below {players}");
        let inside = starts.iter().all(|&row| (row as usize) < background_rows);
        ensure!(inside, "walks must start from one of the {background_rows} background rows");
        Ok(Self { orders, starts, players })
    }

    pub fn players(&self) -> usize {
        self.players
    }

    fn stops(&self) -> usize {
        2 * self.starts.len() * (self.players - 1)
    }

    /// Each walk's background row and order.
    fn iter(&self) -> impl Iterator<Item = (usize, Vec<usize>)> {
        self.starts.iter().zip(self.orders.chunks_exact(self.players)).flat_map(|(&start, order)| {
            let order = order.iter().map(|&player| player as usize);
            [(start as usize, order.clone().collect()), (start as usize, order.rev().collect())]
        })
    }
}

/// The row at each stop.
pub fn rows_along(walks: Walks, players: Players, sample: Rows, background: Rows) -> Result<Vec<f64>> {
    ensure!(sample.rows() == 1 && players.count == walks.players, "the walks are for 1 sample and its players");
    players.require_columns("the sample", sample)?;
    players.require_columns("the background", background)?;
    let mut columns = vec![Vec::new(); players.count];
    players.owners.iter().enumerate().for_each(|(column, &owner)| columns[owner as usize].push(column));
    let mut out = Vec::with_capacity(walks.stops() * sample.cols());
    for (start, order) in walks.iter() {
        let mut row = background.row(start).to_vec();
        for &player in &order[..players.count - 1] {
            columns[player].iter().for_each(|&column| row[column] = sample.values()[column]);
            out.extend_from_slice(&row);
        }
    }
    Ok(out)
}

/// A machine's outputs at each stop, less those at the sample, from the [`Machine::terms`] of the sample and the
/// background. A stop then costs one operation for each vector, however many columns there are.
#[multiversion(targets = "simd")]
pub fn outputs_along(walks: Walks, machine: Machine, sample: &[f64], background: Rows) -> Result<Vec<f64>> {
    let (vectors, players) = (machine.vectors.rows(), walks.players);
    let fit = sample.len() == players * vectors && background.cols() == sample.len();
    ensure!(fit, "the terms are not those of {players} players and {vectors} vectors");
    let empty = if machine.gamma.is_some() { 1.0 } else { 0.0 };
    let join = |out: &mut [f64], a: &[f64], b: &[f64]| {
        for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
            *out = if machine.gamma.is_some() { a * b } else { a + b };
        }
    };
    let term = |player: usize| player * vectors..(player + 1) * vectors;
    let (mut taken, mut kernel) = (vec![empty; vectors], vec![empty; vectors]);
    for player in 0..players {
        join(&mut kernel, &taken, &sample[term(player)]);
        std::mem::swap(&mut taken, &mut kernel);
    }
    let at_sample: Vec<f64> = machine.coefficients.iter().map(|weights| lanes::dot(weights, &taken)).collect();

    // For each place in the order, the background's terms from there on.
    let mut rest = vec![empty; (players + 1) * vectors];
    let mut out = Vec::with_capacity(walks.stops() * at_sample.len());
    for (start, order) in walks.iter() {
        for place in (1..players).rev() {
            let (here, after) = rest[place * vectors..].split_at_mut(vectors);
            join(here, after, &background.row(start)[term(order[place])]);
        }
        taken.fill(empty);
        for place in 1..players {
            join(&mut kernel, &taken, &sample[term(order[place - 1])]);
            std::mem::swap(&mut taken, &mut kernel);
            join(&mut kernel, &taken, &rest[term(place)]);
            for (weights, own) in machine.coefficients.iter().zip(&at_sample) {
                out.push(lanes::dot(weights, &kernel) - own);
            }
        }
    }
    Ok(out)
}

pub struct Estimate {
    pub values: Vec<f64>,
    /// From the spread between pairs of walks. It errs high when their starts are spread evenly over the background.
    pub errors: Vec<f64>,
}

/// From the scores of each background row, each stop and the sample. Walks that start from only some of the rows add
/// up to a little more or less than `total`; the difference goes to the players in proportion to their variance.
pub fn estimate(walks: Walks, background: &[f64], stops: &[f64], sample: f64, total: f64) -> Result<Estimate> {
    ensure!(stops.len() == walks.stops(), "the walks have {} stops, and {} are scored", walks.stops(), stops.len());
    let (players, pairs) = (walks.players, walks.starts.len());
    let mut gains = vec![0.0; pairs * players];
    for (walk, (start, order)) in walks.iter().enumerate() {
        let mut before = background[start];
        for (&player, &score) in order.iter().zip(stops[walk * (players - 1)..][..players - 1].iter().chain([&sample]))
        {
            gains[walk / 2 * players + player] += 0.5 * (score - before);
            before = score;
        }
    }
    let gains = Rows::new(&gains, players)?;
    let mut values = gains.column_means();
    let squares: Vec<f64> = gains.minus(&values).iter().map(|gap| gap * gap).collect();
    let variances = gains.like(&squares).column_means();
    let (missing, spread) = (total - values.iter().sum::<f64>(), variances.iter().sum::<f64>());
    for (value, variance) in values.iter_mut().zip(&variances) {
        *value += missing * if spread > 0.0 { variance / spread } else { 1.0 / players as f64 };
    }
    let errors = variances.iter().map(|variance| (variance / (pairs - 1).max(1) as f64).sqrt()).collect();
    Ok(Estimate { values, errors })
}
