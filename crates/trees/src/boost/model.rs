use multiversion::multiversion;
use sg_core::{Result, Rows, ensure};

/// Codes run below this, and one more stands for any code unseen in training.
const CODES: f64 = 131_071.0;
/// Rows scored at once, with their features laid out by column.
const BATCH: usize = 128;

/// The smoothed mean target for each combination of some columns' categories.
#[derive(Clone)]
pub struct Statistic {
    pub columns: Vec<u32>,
    /// Ascending.
    pub keys: Vec<f64>,
    pub means: Vec<f64>,
    /// For a combination unseen in training.
    pub prior: f64,
}

pub struct Model<Leaves> {
    pub depth: usize,
    /// The score before any tree, for each output.
    pub base: Vec<f64>,
    /// For each level of each tree: a column, or past the columns a statistic; and the border that sets the level's bit.
    pub features: Vec<u32>,
    pub borders: Vec<f64>,
    /// By tree, leaf and output.
    pub leaves: Leaves,
    pub statistics: Vec<Statistic>,
}

pub(super) fn key_of(row: &[f64], columns: &[u32]) -> f64 {
    let code = |column: u32| Some(row[column as usize]).filter(|code| (0.0..CODES).contains(code)).unwrap_or(CODES);
    columns.iter().fold(0.0, |key, &column| key * (CODES + 1.0) + code(column))
}

#[multiversion(targets = "simd")]
pub fn predict(model: &Model<&[f32]>, x: Rows) -> Result<Vec<f64>> {
    let (depth, outputs, width) = (model.depth, model.base.len(), x.cols() + model.statistics.len());
    let whole = (1..=10).contains(&depth) && outputs > 0 && model.borders.len() == model.features.len();
    ensure!(
        whole && model.leaves.len() == ((model.features.len() / depth) << depth) * outputs,
        "the model's arrays do not belong together"
    );
    let mut columns = model.statistics.iter().flat_map(|statistic| &statistic.columns);
    let fits = model.features.iter().all(|&feature| (feature as usize) < width)
        && columns.all(|&column| (column as usize) < x.cols());
    ensure!(fits, "the model reads more than {} columns", x.cols());

    let mut out = model.base.repeat(x.rows());
    let mut values = vec![[0.0; BATCH]; width];
    for (batch, out) in x.values().chunks(BATCH * x.cols()).zip(out.chunks_mut(BATCH * outputs)) {
        for (place, row) in x.like(batch).iter().enumerate() {
            let means = model.statistics.iter().map(|statistic| {
                let key = key_of(row, &statistic.columns);
                statistic
                    .keys
                    .binary_search_by(|known| known.total_cmp(&key))
                    .map_or(statistic.prior, |at| statistic.means[at])
            });
            values.iter_mut().zip(row.iter().copied().chain(means)).for_each(|(column, value)| column[place] = value);
        }
        let levels = model.features.chunks_exact(depth).zip(model.borders.chunks_exact(depth));
        for ((features, borders), leaf_values) in levels.zip(model.leaves.chunks_exact(outputs << depth)) {
            let mut leaves = [0u64; BATCH];
            for (level, (&feature, &border)) in features.iter().zip(borders).enumerate() {
                for (leaf, &value) in leaves.iter_mut().zip(&values[feature as usize]) {
                    *leaf |= u64::from(value > border) << level;
                }
            }
            for (scores, &leaf) in out.chunks_exact_mut(outputs).zip(&leaves) {
                scores
                    .iter_mut()
                    .zip(&leaf_values[leaf as usize * outputs..])
                    .for_each(|(score, &value)| *score += f64::from(value));
            }
        }
    }
    Ok(out)
}
