//! Kernel ridge regression on the centred target, or on centred class indicators: the least-squares SVM's close kin.

use crate::Kernel;
use sg_core::{Result, Rows, ensure, responses};
use sg_linalg::{linear::affine, shrinkage::solve_shifted};

/// The kernel matrix is held whole: 800 MB at this size.
const MOST_ROWS: usize = 10_000;
/// Rows scored at once, which bounds the kernel block in memory.
const BATCH: usize = 256;

/// The responses' means, and the centred responses with a row for each output.
fn centred_responses(x: Rows, y: &[f64], classes: usize) -> Result<(Vec<f64>, Vec<f64>)> {
    ensure!(x.rows() <= MOST_ROWS, "kernel ridge takes at most {MOST_ROWS} training rows, and there are {}", x.rows());
    let y = responses(x, y, classes)?;
    let y = Rows::new(&y, classes.max(1))?;
    let means = y.column_means();
    let centred =
        means.iter().enumerate().flat_map(|(output, mean)| y.iter().map(move |row| row[output] - mean)).collect();
    Ok((means, centred))
}

/// A row of coefficients and an offset for each output.
pub fn fit(x: Rows, y: &[f64], classes: usize, kernel: Kernel, penalty: f64) -> Result<(Vec<f64>, Vec<f64>)> {
    let (offsets, centred) = centred_responses(x, y, classes)?;
    Ok((solve_shifted(&kernel.matrix(x, x), x.rows(), penalty, &centred)?, offsets))
}

pub fn predict(vectors: &[f64], coefficients: &[f64], offsets: &[f64], kernel: Kernel, x: Rows) -> Result<Vec<f64>> {
    let vectors = Rows::new(vectors, x.cols())?;
    ensure!(
        vectors.rows() > 0 && coefficients.len() == offsets.len() * vectors.rows(),
        "the model was not fitted on {} columns",
        x.cols()
    );
    let mut out = Vec::new();
    for batch in x.values().chunks(BATCH * x.cols()) {
        out.extend(affine(Rows::new(&kernel.matrix(x.like(batch), vectors), vectors.rows())?, coefficients, offsets));
    }
    Ok(out)
}

/// Outputs on `test` for each RBF kernel and penalty, from one distance matrix.
pub fn grid(x: Rows, y: &[f64], classes: usize, test: Rows, settings: &[(f64, f64)]) -> Result<Vec<Vec<f64>>> {
    ensure!(test.cols() == x.cols(), "the training rows have {} columns and the test rows {}", x.cols(), test.cols());
    let (offsets, centred) = centred_responses(x, y, classes)?;
    let distances = [x, test].map(|rows| Kernel::Rbf { gamma: 1.0 }.base(rows, x));
    let mut order: Vec<usize> = (0..settings.len()).collect();
    order.sort_by(|&a, &b| settings[a].0.total_cmp(&settings[b].0));
    let mut out = vec![Vec::new(); settings.len()];
    for same_gamma in order.chunk_by(|&a, &b| settings[a].0 == settings[b].0) {
        let (kernel, [mut own, mut held_out]) = (Kernel::rbf(settings[same_gamma[0]].0)?, distances.clone());
        kernel.finish(&mut own);
        kernel.finish(&mut held_out);
        for &index in same_gamma {
            let coefficients = solve_shifted(&own, x.rows(), settings[index].1, &centred)?;
            out[index] = affine(Rows::new(&held_out, x.rows())?, &coefficients, &offsets);
        }
    }
    Ok(out)
}
