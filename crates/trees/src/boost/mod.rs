//! CatBoost's algorithm (Prokhorenkova et al., 2018): oblivious trees on quantised borders with Newton leaves, plain or
//! ordered boosting, and ordered target statistics for categories.

mod features;
mod model;
mod search;

pub use model::{Model, Statistic, predict};

use fastrand::Rng;
use features::Features;
use search::Search;
use sg_core::{Result, Rows, ensure, lanes, responses};
use std::ops::Range;

pub struct Settings {
    pub trees: usize,
    pub depth: usize,
    pub rate: f64,
    pub l2: f64,
    pub borders: usize,
    pub ordered: bool,
    pub seed: u64,
}

/// The model as it stands for a prefix of the shuffled rows. Leaves are estimated on `body`, and a split is judged by
/// how well those predict the gradients on `tail`. In plain boosting both are all rows.
struct Prefix {
    body: usize,
    tail: Range<usize>,
    scores: Vec<f64>,
    gradients: Vec<f64>,
    curvatures: Vec<f64>,
}

impl Prefix {
    fn new(body: usize, tail: Range<usize>, base: &[f64]) -> Self {
        let scores = base.repeat(tail.end);
        Self { body, tail, gradients: scores.clone(), curvatures: vec![1.0; scores.len()], scores }
    }

    /// Of squared error for one output, and of softmax log loss for more.
    fn update_derivatives(&mut self, y: Rows) {
        let outputs = y.cols();
        let rows = self
            .scores
            .chunks_exact(outputs)
            .zip(self.gradients.chunks_exact_mut(outputs))
            .zip(self.curvatures.chunks_exact_mut(outputs));
        for (((scores, gradients), curvatures), y) in rows.zip(y.iter()) {
            if outputs == 1 {
                gradients[0] = y[0] - scores[0];
                continue;
            }
            let top = scores.iter().copied().fold(f64::MIN, f64::max);
            gradients.iter_mut().zip(scores).for_each(|(odds, score)| *odds = f64::from(((score - top) as f32).exp()));
            let total: f64 = gradients.iter().sum();
            for ((gradient, curvature), y) in gradients.iter_mut().zip(curvatures).zip(y) {
                let probability = *gradient / total;
                (*gradient, *curvature) = (y - probability, probability * (1.0 - probability));
            }
        }
    }

    /// Takes one Newton step in each leaf, and returns the leaves' values.
    fn step(&mut self, leaves: &[u16], outputs: usize, settings: &Settings) -> Vec<f64> {
        let mut values = vec![0.0; outputs << settings.depth];
        let mut curvatures = vec![settings.l2; values.len()];
        for (row, &leaf) in leaves[..self.body].iter().enumerate() {
            let (leaf, row) = (usize::from(leaf) * outputs, row * outputs..(row + 1) * outputs);
            lanes::add_scaled(&mut values[leaf..], 1.0, &self.gradients[row.clone()]);
            lanes::add_scaled(&mut curvatures[leaf..], 1.0, &self.curvatures[row]);
        }
        values.iter_mut().zip(curvatures).for_each(|(value, curvature)| *value *= settings.rate / curvature);
        for (scores, &leaf) in self.scores.chunks_exact_mut(outputs).zip(leaves) {
            lanes::add_scaled(scores, 1.0, &values[usize::from(leaf) * outputs..]);
        }
        values
    }
}

/// `categorical` columns hold codes from 0. With `classes` above 0 the scores are logits.
pub fn fit(x: Rows, y: &[f64], classes: usize, categorical: &[u32], settings: &Settings) -> Result<Model<Vec<f32>>> {
    let Settings { depth, rate, l2, borders, .. } = *settings;
    ensure!((1..=10).contains(&depth), "depth must be from 1 to 10, and is {depth}");
    ensure!(
        rate > 0.0 && l2 > 0.0 && borders > 0,
        "rate, l2 and borders must be above 0, and are {rate}, {l2} and {borders}"
    );
    ensure!(
        categorical.iter().all(|&column| (column as usize) < x.cols()),
        "a categorical column is past the {} there are",
        x.cols()
    );
    let (y, outputs, rows) = (responses(x, y, classes)?, classes.max(1), x.rows());
    let mut random = Rng::with_seed(settings.seed);
    let mut shuffle: Vec<usize> = (0..rows).collect();
    random.shuffle(&mut shuffle);
    let (shuffled_x, shuffled_y) = (x.gather(&shuffle), Rows::new(&y, outputs)?.gather(&shuffle));
    let y = Rows::new(&shuffled_y, outputs)?;
    let mut features = Features::new(x.like(&shuffled_x), y, categorical, borders);

    let base = if classes == 0 { y.column_means() } else { vec![0.0; outputs] };
    // The first prefix is the model itself. Ordered boosting adds others that double in length.
    let mut prefixes = vec![Prefix::new(rows, 0..rows, &base)];
    let mut body = (rows / 50).clamp(1, 100);
    while settings.ordered && body < rows {
        prefixes.push(Prefix::new(body, body..rows.min(2 * body), &base));
        body *= 2;
    }
    let mut search = Search::new(&mut random, l2);
    let mut model = Model { depth, base, features: vec![], borders: vec![], leaves: vec![], statistics: vec![] };
    for tree in 0..settings.trees {
        prefixes.iter_mut().for_each(|prefix| prefix.update_derivatives(y));
        // As in CatBoost, noise in the choice of splits fades once the model is large for its data.
        let noise = 1.0 / (1.0 + (tree as f64 * rate).exp() / rows as f64);
        search.start_tree(&prefixes[usize::from(settings.ordered)..], outputs, noise, &mut random);
        let mut leaves = vec![0u16; rows];
        let mut used = Vec::new();
        for level in 0..depth {
            let candidates = features.candidates(&used);
            // With no border anywhere, every row goes left and the tree learns the mean.
            let (feature, border) =
                search.best_split(&features, &candidates, &leaves, level, &mut random).unwrap_or((0, f64::MAX));
            let values = &features.get(feature).values;
            leaves.iter_mut().zip(values).for_each(|(leaf, &value)| *leaf |= u16::from(value > border) << level);
            used.push(feature);
            model.borders.push(border);
        }
        model.features.extend(used.iter().map(|&feature| features.export(feature, &mut model.statistics)));
        let values: Vec<Vec<f64>> = prefixes.iter_mut().map(|prefix| prefix.step(&leaves, outputs, settings)).collect();
        model.leaves.extend(values[0].iter().map(|&value| value as f32));
    }
    Ok(model)
}
