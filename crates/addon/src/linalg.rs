use crate::arrays::*;
use crate::{Matrix, run};
use napi::Result;
use napi_derive::napi;
use sg_linalg::{banded, calibration, columns, domain, neighbours, pca, power};

#[napi(object, object_from_js = false)]
pub struct ColumnScale {
    pub means: Float64Array,
    pub deviations: Float64Array,
}

#[napi(catch_unwind)]
pub fn column_scale(x: Matrix) -> Result<ColumnScale> {
    let (means, deviations) = run(|| Ok(columns::mean_and_deviation(x.view()?)))?;
    Ok(ColumnScale { means: means.into(), deviations: deviations.into() })
}

#[napi(object, object_from_js = false)]
pub struct ColumnRanges {
    pub lows: Float64Array,
    pub spans: Float64Array,
}

#[napi(catch_unwind)]
pub fn column_ranges(x: Matrix) -> Result<ColumnRanges> {
    let (lows, spans) = run(|| Ok(columns::low_and_span(x.view()?)))?;
    Ok(ColumnRanges { lows: lows.into(), spans: spans.into() })
}

#[napi(catch_unwind)]
pub fn standardize(x: Matrix, means: &[f64], deviations: &[f64]) -> Result<Float64Array> {
    run(|| Ok(columns::standardize(x.view()?, means, deviations)?.into()))
}

#[napi(catch_unwind)]
pub fn pick_columns(x: Matrix, picked: &[u32]) -> Result<Float64Array> {
    run(|| Ok(columns::pick(x.view()?, picked)?.into()))
}

#[napi(catch_unwind)]
pub fn non_finite_rows(x: Matrix) -> Result<Vec<u32>> {
    run(|| Ok(columns::non_finite_rows(x.view()?)))
}

/// For one spectrum, where passing a matrix would take longer than the check.
#[napi(catch_unwind)]
pub fn all_finite(values: &[f64]) -> bool {
    sg_core::Rows::new(values, values.len()).is_ok_and(|row| columns::non_finite_rows(row).is_empty())
}

#[napi(catch_unwind)]
pub fn spearman(x: Matrix, targets: Matrix) -> Result<Float64Array> {
    run(|| Ok(columns::spearman(x.view()?, targets.view()?)?.into()))
}

#[napi(catch_unwind)]
pub fn pooled_variance(x: Matrix, groups: &[u32]) -> Result<f64> {
    run(|| columns::pooled_variance(x.view()?, groups))
}

#[napi(object, object_from_js = false)]
pub struct Screen {
    pub distances: Float64Array,
    pub components: u32,
    pub limit: f64,
}

#[napi(catch_unwind)]
pub fn mahalanobis_screen(x: Matrix, variance: f64, quantile: f64) -> Result<Screen> {
    let screen = run(|| pca::mahalanobis_screen(x.view()?, variance, quantile))?;
    Ok(Screen { distances: screen.distances.into(), components: screen.components as u32, limit: screen.limit })
}

#[napi(object, object_from_js = false)]
pub struct Neighbours {
    pub rows: Uint32Array,
    pub distances: Float64Array,
}

#[napi(catch_unwind)]
pub fn nearest(x: Matrix, queries: Matrix, count: u32) -> Result<Neighbours> {
    let found = run(|| neighbours::nearest(x.view()?, queries.view()?, count as usize))?;
    Ok(Neighbours { rows: found.rows.into(), distances: found.distances.into() })
}

#[napi(catch_unwind)]
pub fn nearest_within(x: Matrix, count: u32) -> Result<Neighbours> {
    let found = run(|| neighbours::nearest_within(x.view()?, count as usize))?;
    Ok(Neighbours { rows: found.rows.into(), distances: found.distances.into() })
}

#[napi(catch_unwind)]
pub fn log_losses(probabilities: Matrix, truth: &[f64]) -> Result<Float64Array> {
    run(|| Ok(calibration::log_losses(probabilities.view()?, truth)?.into()))
}

#[napi(catch_unwind)]
pub fn fit_sharpness(scores: Matrix, truth: &[f64]) -> Result<f64> {
    run(|| calibration::fit_sharpness(scores.view()?, truth))
}

#[napi(catch_unwind)]
pub fn fit_powers(x: Matrix) -> Result<Float64Array> {
    run(|| Ok(power::fit(x.view()?).into()))
}

#[napi(catch_unwind)]
pub fn apply_powers(x: Matrix, powers: &[f64]) -> Result<Float64Array> {
    run(|| Ok(power::apply(x.view()?, powers)?.into()))
}

#[napi(object, object_from_js = false)]
pub struct Pca {
    pub mean: Float64Array,
    pub variances: Float64Array,
    pub components: Float64Array,
}

#[napi(catch_unwind)]
pub fn pca(x: Matrix, most_components: u32) -> Result<Pca> {
    let found = run(|| pca::pca(x.view()?, |_| most_components as usize))?;
    Ok(Pca { mean: found.mean.into(), variances: found.variances.into(), components: found.components.into() })
}

#[napi(catch_unwind)]
pub fn rescale_along(x: Matrix, components: &[f64], factors: &[f64]) -> Result<Float64Array> {
    run(|| Ok(pca::rescale_along(x.view()?, components, factors)?.into()))
}

#[napi(catch_unwind)]
pub fn noise_variances(x: Matrix) -> Result<Float64Array> {
    run(|| Ok(columns::noise_variances(x.view()?)?.into()))
}

/// Principal components of `(x - mean) * gains`.
#[napi(object, object_to_js = false)]
pub struct Subspace {
    pub mean: Float64Array,
    pub gains: Float64Array,
    pub components: Float64Array,
    pub variances: Float64Array,
}

impl Subspace {
    pub(crate) fn view(&self) -> domain::Subspace<'_> {
        let Self { mean, gains, components, variances } = self;
        domain::Subspace { mean, gains, components, variances }
    }
}

#[napi(catch_unwind)]
pub fn subspace_distances(x: Matrix, subspace: Subspace) -> Result<Float64Array> {
    run(|| Ok(domain::distances(x.view()?, &subspace.view())?.into()))
}

#[napi(catch_unwind)]
pub fn banded_fit(x: Matrix, y: Matrix, reach: u8, pool: u32, ridge: f64) -> Result<Float64Array> {
    run(|| Ok(banded::fit(x.view()?, y.view()?, reach.into(), pool as usize, ridge)?.into()))
}

#[napi(catch_unwind)]
pub fn apply_banded(x: Matrix, weights: &[f64], offsets: &[f64]) -> Result<Float64Array> {
    run(|| Ok(banded::apply(x.view()?, weights, offsets)?.into()))
}
