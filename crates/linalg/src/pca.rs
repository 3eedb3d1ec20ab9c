use crate::domain::{Subspace, distances};
use crate::products::{product, symmetric_product, view};
use faer::MatRef;
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Variance this far below the first component's is rounding.
const RANK_TOLERANCE: f64 = 1e-13;

pub struct Pca {
    pub mean: Vec<f64>,
    /// Descending, one for each direction in which the rows vary.
    pub variances: Vec<f64>,
    /// Unit rows, each with its largest entry positive.
    pub components: Vec<f64>,
}

/// Decomposes the smaller of the two cross-product matrices, and keeps as many components as `count` asks for on
/// seeing the variances.
pub fn pca(x: Rows, count: impl FnOnce(&[f64]) -> usize) -> Result<Pca> {
    ensure!(x.rows() >= 2, "PCA needs at least 2 rows, and there are {}", x.rows());
    let (mean, centred) = mean_and_centred(x);
    if !mean.iter().all(|mean| mean.is_finite()) {
        x.require_finite()?;
    }
    let centred = view(x.like(&centred));
    let wide = x.rows() < x.cols();
    let short_side = if wide { centred } else { centred.transpose() };
    let size = short_side.nrows();
    let cross = symmetric_product(short_side);
    let mut variances = Vec::new();
    let vectors = crate::eigen::leading(MatRef::from_column_major_slice(&cross, size, size), |values| {
        let real = values.iter().take(x.rows() - 1).take_while(|&&value| value > RANK_TOLERANCE * values[0]);
        variances.extend(real.map(|value| value / (x.rows() - 1) as f64));
        count(&variances).min(variances.len())
    })?;
    let leading = vectors.transpose();
    let mut components = match wide {
        true => product(leading, centred),
        false => leading.row_iter().flat_map(|row| row.iter().copied()).collect(),
    };
    normalize_directions(&mut components, x.cols());
    Ok(Pca { mean, variances, components })
}

#[multiversion(targets = "simd")]
fn mean_and_centred(x: Rows) -> (Vec<f64>, Vec<f64>) {
    let mean = x.column_means();
    let centred = x.minus(&mean);
    (mean, centred)
}

/// Gives each direction unit length, and the sign that makes its largest entry positive.
pub(crate) fn normalize_directions(directions: &mut [f64], cols: usize) {
    for direction in directions.chunks_exact_mut(cols) {
        let largest = direction.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0);
        let scale = largest.signum() / sg_core::lanes::dot(direction, direction).sqrt();
        direction.iter_mut().for_each(|value| *value *= scale);
    }
}

pub struct Screen {
    /// Each row's squared Mahalanobis distance in the space of the leading components.
    pub distances: Vec<f64>,
    pub components: usize,
    pub limit: f64,
}

/// Measures rows on the fewest components that hold `variance` of the total, against a chi-square quantile.
pub fn mahalanobis_screen(x: Rows, variance: f64, quantile: f64) -> Result<Screen> {
    ensure!(quantile > 0.0 && quantile < 1.0, "quantile must be between 0 and 1, and is {quantile}");
    let pca = pca(x, |variances| {
        let mut missing = variance * variances.iter().sum::<f64>();
        let last = variances.iter().position(|explained| {
            missing -= explained;
            missing <= 0.0
        });
        last.map_or(variances.len(), |last| last + 1)
    })?;
    let components = pca.components.len() / x.cols();
    let Ok(chi_square) = ChiSquared::new(components as f64) else {
        return Ok(Screen { distances: vec![0.0; x.rows()], components, limit: 0.0 });
    };
    let (gains, variances) = (&vec![1.0; x.cols()], &pca.variances[..components]);
    let both = distances(x, &Subspace { mean: &pca.mean, gains, components: &pca.components, variances })?;
    Ok(Screen { distances: both.into_iter().step_by(2).collect(), components, limit: chi_square.inverse_cdf(quantile) })
}

/// Multiplies each row's part along each unit component by that component's factor, and leaves the rest as it is.
pub fn rescale_along(x: Rows, components: &[f64], factors: &[f64]) -> Result<Vec<f64>> {
    ensure!(components.len() == factors.len() * x.cols(), "the components were not fitted on {} columns", x.cols());
    let mut scores = crate::products::dots(x, x.like(components));
    scores.iter_mut().zip(factors.iter().cycle()).for_each(|(score, factor)| *score *= factor - 1.0);
    let mut out = product(MatRef::from_row_major_slice(&scores, x.rows(), factors.len()), view(x.like(components)));
    sg_core::lanes::add_scaled(&mut out, 1.0, x.values());
    Ok(out)
}
