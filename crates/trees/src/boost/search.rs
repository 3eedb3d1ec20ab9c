//! Chooses a level's split by CatBoost's cosine score.
//!
//! A histogram has leaves x borders cells, far more than a lab's data has rows. So rows are instead moved across the
//! border one at a time in sorted order, and only the moved row's leaf is scored again.

use super::{
    Prefix,
    features::{Feature, Features},
};
use fastrand::Rng;
use multiversion::multiversion;

/// Outputs are scored this many at a time.
const LANES: usize = 8;
type Lanes = [f32; LANES];
const NOISE_VALUES: usize = 4096;

/// Weighted sums of gradients over some rows of a prefix's body and of its tail.
#[derive(Clone, Copy, Default)]
struct Sums {
    body: Lanes,
    tail: Lanes,
    body_weight: f32,
    tail_weight: f32,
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
    agreement: Lanes,
    size: Lanes,
}

pub struct Search {
    l2: f32,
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
        Self { l2: l2 as f32, normal: normal.collect(), noise: 0.0, prefixes: 0, entries: vec![], starts: vec![] }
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
                let [body_weight, tail_weight] =
                    [row < prefix.body, prefix.tail.contains(&row)].map(|is_in| weight * f32::from(is_in));
                for (entries, gradients) in
                    self.entries.iter_mut().zip(prefix.gradients[row * outputs..][..outputs].chunks(LANES))
                {
                    let gradients: Lanes = std::array::from_fn(|lane| {
                        gradients.get(lane).map_or(0.0, |gradient| (gradient / size) as f32)
                    });
                    let [body, tail] =
                        [body_weight, tail_weight].map(|weight| gradients.map(|gradient| weight * gradient));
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
                sweep(self, entries, feature, leaves, &mut cells, &mut totals);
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
                cells[usize::from(leaf) * self.prefixes + entry.prefix].sides[1].add(1.0, &entry.sums);
            }
        }
        cells.iter_mut().for_each(|cell| cell.rescore(self.l2));
        cells
    }
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, sign: f32, other: &Self) {
        for lane in 0..LANES {
            self.body[lane] += sign * other.body[lane];
            self.tail[lane] += sign * other.tail[lane];
        }
        self.body_weight += sign * other.body_weight;
        self.tail_weight += sign * other.tail_weight;
    }
}

impl Cell {
    #[inline(always)]
    fn rescore(&mut self, l2: f32) {
        let [left, right] = &self.sides;
        let (left_share, right_share) = (1.0 / (left.body_weight + l2), 1.0 / (right.body_weight.max(0.0) + l2));
        for lane in 0..LANES {
            let (near, far) = (left.body[lane] * left_share, right.body[lane] * right_share);
            self.agreement[lane] = near * left.tail[lane] + far * right.tail[lane];
            self.size[lane] = near * near * left.tail_weight + far * far * right.tail_weight;
        }
    }
}

#[inline(always)]
fn accumulate(totals: &mut [Lanes; 2], sign: f32, cell: &Cell) {
    for (total, part) in totals.iter_mut().zip([&cell.agreement, &cell.size]) {
        for lane in 0..LANES {
            total[lane] += sign * part[lane];
        }
    }
}

#[inline(always)]
fn sum_lanes(lanes: &Lanes) -> f32 {
    let halves: [f32; 4] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}

/// Adds each border's numerator and denominator to `totals`.
#[multiversion(targets = "simd")]
fn sweep(
    search: &Search,
    entries: &[Entry],
    feature: &Feature,
    leaves: &[u16],
    cells: &mut [Cell],
    totals: &mut [(f32, f32)],
) {
    let mut running = [[0.0; LANES]; 2];
    for cell in cells.iter() {
        accumulate(&mut running, 1.0, cell);
    }
    let mut moved = 0;
    for (&(_, below), total) in feature.borders.iter().zip(totals) {
        for &row in &feature.order[moved..below] {
            let row = row as usize;
            for entry in &entries[search.starts[row]..search.starts[row + 1]] {
                let slot = &mut cells[usize::from(leaves[row]) * search.prefixes + entry.prefix];
                let mut cell = *slot;
                accumulate(&mut running, -1.0, &cell);
                cell.sides[0].add(1.0, &entry.sums);
                cell.sides[1].add(-1.0, &entry.sums);
                cell.rescore(search.l2);
                accumulate(&mut running, 1.0, &cell);
                *slot = cell;
            }
        }
        moved = below;
        *total = (total.0 + sum_lanes(&running[0]), total.1 + sum_lanes(&running[1]));
    }
}
