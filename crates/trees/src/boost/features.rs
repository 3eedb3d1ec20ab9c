//! What a tree may split on: numeric columns, and target statistics of categories and their combinations.

use super::model::{Statistic, key_of};
use crate::{ascending, resolution};
use sg_core::Rows;
use std::collections::BTreeMap;

/// Keys stay exact in an f64 up to this many columns.
const MOST_COMBINED: usize = 3;
/// Statistics are noisy, and CatBoost quantises them coarsely too.
const STATISTIC_BORDERS: usize = 15;

pub struct Feature {
    pub values: Vec<f64>,
    pub order: Vec<u32>,
    /// Each border, and how many of `order` lie below it.
    pub borders: Vec<(f64, usize)>,
    /// For a statistic: its table over all rows, and its place in the model once a tree has used it.
    statistic: Option<Statistic>,
    exported: Option<u32>,
}

impl Feature {
    /// Borders fall midway between values, with about as many rows between each two.
    fn new(values: Vec<f64>, most_borders: usize, statistic: Option<Statistic>) -> Self {
        let order = ascending(&values);
        let (resolution, at) = (resolution(&values, &order), |rank: usize| values[order[rank] as usize]);
        let mut ranks: Vec<usize> = (1..order.len()).filter(|&rank| at(rank) - at(rank - 1) > resolution).collect();
        if ranks.len() > most_borders {
            ranks.dedup_by_key(|rank| *rank * most_borders / order.len());
        }
        let borders = ranks.into_iter().map(|rank| (at(rank - 1) + (at(rank) - at(rank - 1)) / 2.0, rank)).collect();
        Self { values, order, borders, statistic, exported: None }
    }
}

pub struct Features<'a> {
    x: Rows<'a>,
    y: Rows<'a>,
    categorical: &'a [u32],
    /// The columns of `x`, then statistics as they are first needed.
    all: Vec<Feature>,
    combinations: BTreeMap<Vec<u32>, std::ops::Range<usize>>,
}

impl<'a> Features<'a> {
    pub fn new(x: Rows<'a>, y: Rows<'a>, categorical: &'a [u32], borders: usize) -> Self {
        let all = (0..x.cols())
            .map(|column| Feature::new(x.iter().map(|row| row[column]).collect(), borders, None))
            .collect();
        Self { x, y, categorical, all, combinations: BTreeMap::new() }
    }

    pub fn get(&self, feature: usize) -> &Feature {
        &self.all[feature]
    }

    /// Numeric columns, each categorical one, and each of those joined to a combination that the tree already uses.
    pub fn candidates(&mut self, used: &[usize]) -> Vec<usize> {
        let stems = used.iter().filter_map(|&feature| Some(self.all[feature].statistic.as_ref()?.columns.clone()));
        let stems: Vec<Vec<u32>> = stems.filter(|stem| stem.len() < MOST_COMBINED).chain([Vec::new()]).collect();
        let mut candidates: Vec<usize> =
            (0..self.x.cols()).filter(|&column| !self.categorical.contains(&(column as u32))).collect();
        for stem in &stems {
            for &column in self.categorical.iter().filter(|column| !stem.contains(column)) {
                let mut columns = [&stem[..], &[column]].concat();
                columns.sort_unstable();
                candidates.extend(self.statistics_of(columns));
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// For each output, a row's value is the smoothed mean target of the rows before it in the same category, so it
    /// never holds the row's own target.
    fn statistics_of(&mut self, columns: Vec<u32>) -> std::ops::Range<usize> {
        if let Some(known) = self.combinations.get(&columns) {
            return known.clone();
        }
        let start = self.all.len();
        // The second of two classes says nothing new.
        let outputs = if self.y.cols() == 2 { 1 } else { self.y.cols() };
        for (output, prior) in self.y.column_means().into_iter().enumerate().take(outputs) {
            let mut seen: BTreeMap<u64, (f64, f64)> = BTreeMap::new();
            let before = |(row, y): (&[f64], &[f64])| {
                let (sum, count) = seen.entry(key_of(row, &columns) as u64).or_insert((prior, 1.0));
                let mean = *sum / *count;
                (*sum, *count) = (*sum + y[output], *count + 1.0);
                mean
            };
            let values = self.x.iter().zip(self.y.iter()).map(before).collect();
            let (keys, means) = seen.iter().map(|(&key, (sum, count))| (key as f64, sum / count)).unzip();
            self.all.push(Feature::new(
                values,
                STATISTIC_BORDERS,
                Some(Statistic { columns: columns.clone(), keys, means, prior }),
            ));
        }
        self.combinations.insert(columns, start..self.all.len());
        start..self.all.len()
    }

    /// The feature's number in the model, where statistics follow the columns.
    pub fn export(&mut self, feature: usize, statistics: &mut Vec<Statistic>) -> u32 {
        let Feature { statistic: Some(statistic), exported, .. } = &mut self.all[feature] else {
            return feature as u32;
        };
        *exported.get_or_insert_with(|| {
            statistics.push(statistic.clone());
            (self.x.cols() + statistics.len() - 1) as u32
        })
    }
}
