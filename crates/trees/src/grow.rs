//! Grows one tree, for CART and for forests. Gini impurity is the variance of the class indicators, so classes and
//! numbers share one algorithm.

use crate::{ascending, resolution};
use fastrand::Rng;
use sg_core::{Result, Rows, bytes::prefetch, class_members, ensure, lanes, responses};
use std::cell::OnceCell;

/// Columns that share a line of the cache are sorted together.
const NEIGHBOURS: usize = 8;
const PREFETCHED_ROWS: usize = 256;

/// Trees one after the other, each in depth-first order: a node's left child follows it.
#[derive(Default)]
pub struct Nodes<Floats, Indices> {
    pub columns: Indices,
    /// A row goes left when its value is at most this.
    pub thresholds: Floats,
    /// The right child; 0 for a leaf.
    pub rights: Indices,
    /// Each node's class shares, or its mean.
    pub values: Floats,
}

impl<'a> Nodes<&'a [f64], &'a [u32]> {
    /// Checks the arrays against each other, and gives a row of values for each node.
    pub(crate) fn checked_values(&self, x: Rows) -> Result<Rows<'a>> {
        let nodes = self.rights.len();
        let sound = |(node, &right): (usize, &u32)| right == 0 || (node + 1..nodes).contains(&(right as usize));
        let whole = nodes > 0 && [self.columns.len(), self.thresholds.len()] == [nodes; 2];
        ensure!(whole && self.rights.iter().enumerate().all(sound), "the tree's arrays do not belong together");
        let widest = self.columns.iter().max().map_or(0, |&column| column as usize);
        ensure!(widest < x.cols(), "the tree reads more than {} columns", x.cols());
        Rows::new(self.values, self.values.len() / nodes)
    }

    #[inline]
    pub(crate) fn leaf(&self, mut node: usize, row: &[f64], goes_on: impl Fn(usize) -> bool) -> usize {
        while self.rights[node] != 0 && goes_on(node) {
            let left = row[self.columns[node] as usize] <= self.thresholds[node];
            node = std::hint::select_unpredictable(left, node + 1, self.rights[node] as usize);
        }
        node
    }
}

struct Column {
    /// Ascending.
    values: Vec<f64>,
    /// Twice each row's place in those, plus 1 if the next value is surely a different one. That spares reading them.
    marks: Vec<u32>,
    resolution: f64,
}

impl Column {
    fn of(x: Rows, column: usize) -> Self {
        let given: Vec<f64> = x.iter().map(|row| row[column]).collect();
        let (rows, mut marks) = (ascending(&given), vec![0; given.len()]);
        let resolution = resolution(&given, &rows);
        let values: Vec<f64> = rows.iter().map(|&row| given[row as usize]).collect();
        for (rank, &row) in rows.iter().enumerate() {
            let stands_apart = values.get(rank + 1).is_some_and(|next| next - values[rank] > resolution);
            marks[row as usize] = 2 * rank as u32 + u32::from(stands_apart);
        }
        Self { values, marks, resolution }
    }
}

/// A row's mark in some column, and below it the row, so that these sort by rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    fn of(column: &Column, row: u32) -> Self {
        Self(u64::from(column.marks[row as usize]) << 32 | u64::from(row))
    }

    fn row(self) -> usize {
        self.0 as u32 as usize
    }

    fn rank(self) -> usize {
        (self.0 >> 33) as usize
    }

    fn stands_apart(self) -> bool {
        self.0 >> 32 & 1 == 1
    }
}

/// A row as a tree sees it: it adds `amount` to the total of `output`.
#[derive(Clone, Copy)]
struct Draw {
    output: usize,
    amount: f64,
    weight: f64,
}

struct Split {
    column: usize,
    /// The rank of the last row on the left, and of the first on the right.
    ranks: (usize, usize),
    explained: f64,
}

pub(crate) struct Grower<'a> {
    x: Rows<'a>,
    /// Neighbours are sorted when one is first wanted: a small forest on many columns may never try them.
    columns: Vec<OnceCell<Vec<Column>>>,
    responses: Vec<Draw>,
    outputs: usize,
    /// The mean that was taken off numbers, so that their sums keep their digits.
    level: f64,
    min_leaf: usize,
    pub nodes: Nodes<Vec<f64>, Vec<u32>>,
    /// Each node's impurity times its share of the rows.
    pub risks: Vec<f64>,
}

impl<'a> Grower<'a> {
    pub fn new(x: Rows<'a>, y: &[f64], classes: usize, min_leaf: usize) -> Result<Self> {
        ensure!(min_leaf > 0, "minLeaf must be at least 1, and is 0");
        responses(x, y, 0)?;
        let level = match classes {
            0 => lanes::sum(y, |y| y) / y.len() as f64,
            _ => class_members(x, y, classes).map(|_| 0.0)?,
        };
        let response = |&y: &f64| match classes {
            0 => Draw { output: 0, amount: y - level, weight: 1.0 },
            _ => Draw { output: y as usize, amount: 1.0, weight: 1.0 },
        };
        let columns = (0..x.cols()).step_by(NEIGHBOURS).map(|_| OnceCell::new()).collect();
        let responses = y.iter().map(response).collect();
        Ok(Self {
            x,
            columns,
            responses,
            outputs: classes.max(1),
            level,
            min_leaf,
            nodes: Nodes::default(),
            risks: vec![],
        })
    }

    /// Adds a tree on rows drawn `counts` times each. With `subset`, a node tries only so many random columns that vary.
    pub fn grow(&mut self, counts: &[u32], mut subset: Option<(usize, &mut Rng)>) {
        let weigh = |(draw, &count): (&Draw, &u32)| Draw {
            amount: draw.amount * f64::from(count),
            weight: f64::from(count),
            ..*draw
        };
        let sorted = |column: usize| {
            let neighbours = (column - column % NEIGHBOURS..self.x.cols()).take(NEIGHBOURS);
            let sort = || neighbours.map(|column| Column::of(self.x, column)).collect();
            &self.columns[column / NEIGHBOURS].get_or_init(sort)[column % NEIGHBOURS]
        };
        let draws: Vec<Draw> = self.responses.iter().zip(counts).map(weigh).collect();
        let mut rows: Vec<u32> = (0..counts.len() as u32).filter(|&row| counts[row as usize] > 0).collect();
        let mut candidates: Vec<usize> = (0..self.x.cols()).collect();
        let mut scan = Scan {
            bits: vec![0; counts.len().div_ceil(64)],
            by_rank: vec![Entry(0); counts.len()],
            entries: vec![],
            left: vec![0.0; self.outputs],
        };
        let (mut pending, mut totals) = (vec![(0..rows.len(), None)], vec![0.0; self.outputs]);

        while let Some((span, parent)) = pending.pop() {
            let (node, own) = (self.risks.len(), &mut rows[span.clone()]);
            if let Some(parent) = parent {
                self.nodes.rights[parent] = node as u32;
            }
            let (mut weight, mut squares) = (0.0, 0.0);
            totals.fill(0.0);
            for draw in own.iter().map(|&row| draws[row as usize]) {
                totals[draw.output] += draw.amount;
                (weight, squares) = (weight + draw.weight, squares + draw.amount * draw.amount / draw.weight);
            }
            let impurity = squares - lanes::dot(&totals, &totals) / weight;
            self.risks.push(impurity.max(0.0) / counts.len() as f64);
            self.nodes.values.extend(totals.iter().map(|total| self.level + total / weight));

            let mut best = Split { column: 0, ranks: (0, 0), explained: -1.0 };
            let mut tries = subset.as_ref().map_or(usize::MAX, |subset| subset.0);
            for place in 0..if impurity > 1e-12 * squares { candidates.len() } else { 0 } {
                if let Some((_, random)) = &mut subset {
                    candidates.swap(place, random.usize(place..self.x.cols()));
                    // The column after this one is asked for now, since a small node would mostly wait for it.
                    if tries > 1 && place + 1 < self.x.cols() {
                        let Column { marks, .. } = sorted(candidates[random.clone().usize(place + 1..self.x.cols())]);
                        prefetch(marks.as_ptr(), marks.len().min(PREFETCHED_ROWS));
                    }
                }
                let column = sorted(candidates[place]);
                scan.sort(own.iter().map(|&row| Entry::of(column, row)));
                if let Some((ranks, explained)) = scan.best_cut(column, &draws, &totals, weight, self.min_leaf) {
                    if explained > best.explained * (1.0 + 1e-12) {
                        best = Split { column: candidates[place], ranks, explained };
                    }
                    tries -= 1;
                }
                if tries == 0 {
                    break;
                }
            }

            let column = sorted(best.column);
            let (low, high) = (column.values[best.ranks.0], column.values[best.ranks.1]);
            let middle = low + (high - low) / 2.0;
            self.nodes.columns.push(best.column as u32);
            self.nodes.thresholds.push(if middle < high { middle } else { low });
            self.nodes.rights.push(0);
            if low < high {
                let mut left = 0;
                for place in 0..own.len() {
                    let goes_left = Entry::of(column, own[place]).rank() <= best.ranks.0;
                    own.swap(left, place);
                    left += usize::from(goes_left);
                }
                pending.push((span.start + left..span.end, Some(node)));
                pending.push((span.start..span.start + left, None));
            }
        }
    }
}

/// Scratch for walking a node's rows in the order of one column.
struct Scan {
    bits: Vec<u64>,
    by_rank: Vec<Entry>,
    entries: Vec<Entry>,
    left: Vec<f64>,
}

impl Scan {
    /// Ranks are distinct, so marking them in a bit set sorts them, unless they are too few to pay for crossing it.
    fn sort(&mut self, entries: impl ExactSizeIterator<Item = Entry>) {
        self.entries.clear();
        if 4 * entries.len() < self.bits.len() {
            self.entries.extend(entries);
            return self.entries.sort_unstable();
        }
        for entry in entries {
            self.bits[entry.rank() / 64] |= 1 << (entry.rank() % 64);
            self.by_rank[entry.rank()] = entry;
        }
        for (word, start) in self.bits.iter_mut().zip((0..).step_by(64)) {
            while *word != 0 {
                self.entries.push(self.by_rank[start + word.trailing_zeros() as usize]);
                *word &= *word - 1;
            }
        }
    }

    /// The ranks on either side of the cut that explains most, and how much. There is none in a constant column.
    fn best_cut(
        &mut self,
        column: &Column,
        draws: &[Draw],
        totals: &[f64],
        weight: f64,
        min_leaf: usize,
    ) -> Option<((usize, usize), f64)> {
        self.left.fill(0.0);
        // The summed squares of the totals on each side.
        let (mut near, mut far, mut passed) = (0.0, lanes::dot(totals, totals), 0.0);
        let (mut best, mut most) = (0, -1.0);
        for (place, pair) in self.entries.windows(2).enumerate().take(self.entries.len().saturating_sub(min_leaf)) {
            let (low, high) = (pair[0], pair[1]);
            let Draw { output, amount, weight: own } = draws[low.row()];
            let left = self.left[output];
            self.left[output] = left + amount;
            near += amount * (2.0 * left + amount);
            far -= amount * (2.0 * (totals[output] - left) - amount);
            passed += own;
            let explained = (near * (weight - passed) + far * passed) / (passed * (weight - passed));
            let differ =
                low.stands_apart() || column.values[high.rank()] - column.values[low.rank()] > column.resolution;
            let allowed = differ & (place + 1 >= min_leaf);
            (best, most) =
                std::hint::select_unpredictable(allowed & (explained > most), (place, explained), (best, most));
        }
        (most > -1.0).then(|| ((self.entries[best].rank(), self.entries[best + 1].rank()), most))
    }
}
