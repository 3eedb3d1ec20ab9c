//! Chooses a level's split by CatBoost's cosine score.
//!
//! A histogram has leaves x borders cells, far more than a lab's data has rows. So rows are instead moved across the
//! border one at a time in sorted order, and only the moved row's leaf is scored again.

use super::{
    Prefix,
    features::{Feature, Features},
};
use fastrand::Rng;
use std::ops::{Add, Sub};
use wide::f32x4;

/// Outputs are scored this many at a time. Every supported CPU has vectors this wide, and few targets have more classes.
const LANES: usize = 4;
const NOISE_VALUES: usize = 4096;

/// Weighted sums of gradients over some rows of a prefix's body and of its tail.
#[derive(Clone, Copy, Default)]
struct Sums {
    body: f32x4,
    tail: f32x4,
    /// In every lane.
    body_weight: f32x4,
    tail_weight: f32x4,
}

/// A row's part in one prefix.
struct Entry {
    prefix: usize,
    sums: Sums,
}

/// One leaf of one prefix as the border moves, with its share of the score's numerator and denominator.
#[derive(Clone, Copy, Default)]
struct Cell {
    sides: [Sums; 2],
    agreement: f32x4,
    size: f32x4,
}

pub struct Search {
    l2: f32x4,
    normal: Vec<f32>,
    noise: f32,
    prefixes: usize,
    /// For each block of outputs, every row's entries; `starts` says where each row's begin.
    entries: Vec<Vec<Entry>>,
    starts: Vec<usize>,
}

impl Search {
    pub fn new(random: &mut Rng, l2: f64) -> Self {
        let normal = (0..NOISE_VALUES)
            .map(|_| (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos());
        Self {
            l2: f32x4::splat(l2 as f32),
            normal: normal.collect(),
            noise: 0.0,
            prefixes: 0,
            entries: vec![],
            starts: vec![],
        }
    }

    /// Draws the tree's Bayesian bootstrap weights. Gradients are scaled to unit size, in which `noise` is measured.
    pub fn start_tree(&mut self, prefixes: &[Prefix], outputs: usize, noise: f64, random: &mut Rng) {
        let last = &prefixes[prefixes.len() - 1];
        let rows = last.tail.end;
        let size =
            (last.gradients.iter().map(|gradient| gradient * gradient).sum::<f64>() / rows as f64).sqrt().max(1e-150);
        (self.noise, self.prefixes) = (noise as f32, prefixes.len());
        self.entries.resize_with(outputs.div_ceil(LANES), Vec::new);
        self.entries.iter_mut().for_each(Vec::clear);
        self.starts = vec![0];
        for row in 0..rows {
            let weight = -(1.0 - random.f32()).ln();
            for (index, prefix) in prefixes.iter().enumerate().filter(|(_, prefix)| row < prefix.tail.end) {
                let [body_weight, tail_weight] = [row < prefix.body, prefix.tail.contains(&row)]
                    .map(|is_in| f32x4::splat(weight * f32::from(is_in)));
                for (entries, gradients) in
                    self.entries.iter_mut().zip(prefix.gradients[row * outputs..][..outputs].chunks(LANES))
                {
                    let scaled = |lane: usize| gradients.get(lane).map_or(0.0, |gradient| (gradient / size) as f32);
                    let gradients = f32x4::new(std::array::from_fn(scaled));
                    let (body, tail) = (body_weight * gradients, tail_weight * gradients);
                    entries.push(Entry { prefix: index, sums: Sums { body, tail, body_weight, tail_weight } });
                }
            }
            self.starts.push(self.entries[0].len());
        }
    }

    /// The feature and border with the best noisy score.
    pub fn best_split(
        &self,
        features: &Features,
        candidates: &[usize],
        leaves: &[u16],
        level: usize,
        random: &mut Rng,
    ) -> Option<(usize, f64)> {
        let unsplit: Vec<Vec<Cell>> =
            self.entries.iter().map(|entries| self.unsplit_cells(entries, leaves, level)).collect();
        let (mut best, mut most) = (None, f32::MIN);
        let (mut cells, mut totals) = (Vec::new(), Vec::new());
        for &index in candidates {
            let feature = features.get(index);
            totals.clear();
            totals.resize(feature.borders.len(), (0.0, 0.0));
            for (entries, unsplit) in self.entries.iter().zip(&unsplit) {
                cells.clone_from(unsplit);
                sweep(self, entries, feature, leaves, (unsplit, &mut cells), &mut totals);
            }
            let offset = random.usize(..NOISE_VALUES);
            for (place, (agreement, size)) in totals.iter().enumerate() {
                let score =
                    agreement / size.max(1e-6).sqrt() + self.noise * self.normal[(offset + place) % NOISE_VALUES];
                if score > most {
                    (best, most) = (Some((index, feature.borders[place].0)), score);
                }
            }
        }
        best
    }

    /// Every row on the right of the border.
    fn unsplit_cells(&self, entries: &[Entry], leaves: &[u16], level: usize) -> Vec<Cell> {
        let mut cells = vec![Cell::default(); self.prefixes << level];
        for (span, &leaf) in self.starts.windows(2).zip(leaves) {
            for entry in &entries[span[0]..span[1]] {
                cells[usize::from(leaf) * self.prefixes + entry.prefix].sides[1].combine(&entry.sums, f32x4::add);
            }
        }
        cells.iter_mut().for_each(|cell| cell.rescore(self.l2));
        cells
    }
}

impl Sums {
    #[inline(always)]
    fn combine(&mut self, other: &Self, operation: impl Fn(f32x4, f32x4) -> f32x4) {
        *self = Self {
            body: operation(self.body, other.body),
            tail: operation(self.tail, other.tail),
            body_weight: operation(self.body_weight, other.body_weight),
            tail_weight: operation(self.tail_weight, other.tail_weight),
        };
    }
}

impl Cell {
    #[inline(always)]
    fn rescore(&mut self, l2: f32x4) {
        let [left, right] = &self.sides;
        let (near, far) = (left.body / (left.body_weight + l2), right.body / (right.body_weight + l2));
        self.agreement = near * left.tail + far * right.tail;
        self.size = near * near * left.tail_weight + far * far * right.tail_weight;
    }
}

fn summed(cells: &[Cell]) -> (f32x4, f32x4) {
    cells
        .iter()
        .fold((f32x4::ZERO, f32x4::ZERO), |(agreement, size), cell| (agreement + cell.agreement, size + cell.size))
}

/// Adds each border's numerator and denominator to `totals`.
fn sweep(
    search: &Search,
    entries: &[Entry],
    feature: &Feature,
    leaves: &[u16],
    (unsplit, cells): (&[Cell], &mut [Cell]),
    totals: &mut [(f32, f32)],
) {
    let (mut agreement, mut size) = summed(cells);
    let mut moved = 0;
    for (&(_, below), total) in feature.borders.iter().zip(totals) {
        let rows = feature.order[moved..below].iter().map(|&row| row as usize);
        // With more rows between borders than leaves, it is cheaper to score every leaf once they have all moved.
        if search.prefixes == 1 && rows.len() > cells.len() {
            rows.for_each(|row| cells[usize::from(leaves[row])].sides[0].combine(&entries[row].sums, f32x4::add));
            for (cell, whole) in cells.iter_mut().zip(unsplit) {
                let [left, right] = &mut cell.sides;
                *right = whole.sides[1];
                right.combine(left, f32x4::sub);
                cell.rescore(search.l2);
            }
            (agreement, size) = summed(cells);
        } else {
            for row in rows {
                for entry in &entries[search.starts[row]..search.starts[row + 1]] {
                    let cell = &mut cells[usize::from(leaves[row]) * search.prefixes + entry.prefix];
                    let before = (cell.agreement, cell.size);
                    cell.sides[0].combine(&entry.sums, f32x4::add);
                    cell.sides[1].combine(&entry.sums, f32x4::sub);
                    cell.rescore(search.l2);
                    agreement += cell.agreement - before.0;
                    size += cell.size - before.1;
                }
            }
        }
        moved = below;
        *total = (total.0 + agreement.reduce_add(), total.1 + size.reduce_add());
    }
}
