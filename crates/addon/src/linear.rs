use crate::arrays::*;
use crate::{Matrix, linalg::Subspace, run};
use napi::Result;
use napi_derive::napi;
use sg_core::Error;
use sg_encode::{rewrite::Rewrite, scatter::snv};
use sg_linalg::{
    discriminant::{self, Method},
    domain, linear, pls, shrinkage, spa,
};

/// `(x - mean) * weights' + offsets`, with a row of weights for each output.
#[napi(object)]
pub struct Linear {
    pub mean: Float64Array,
    pub weights: Float64Array,
    pub offsets: Float64Array,
}

impl From<linear::Linear> for Linear {
    fn from(linear::Linear { mean, weights, offsets }: linear::Linear) -> Self {
        Self { mean: mean.into(), weights: weights.into(), offsets: offsets.into() }
    }
}

#[napi(catch_unwind)]
pub fn apply_linear(model: Linear, x: Matrix) -> Result<Float64Array> {
    run(|| Ok(linear::apply(x.view()?, &model.mean, &model.weights, &model.offsets)?.into()))
}

#[napi(object, object_from_js = false)]
pub struct SnvScores {
    pub scores: Float64Array,
    pub distances: Float64Array,
}

/// `snv`, and then `apply_linear` and `subspace_distances` on its result, a block of rows at a time.
#[napi(catch_unwind)]
pub fn score_after_snv(x: Matrix, model: Linear, subspace: Subspace) -> Result<SnvScores> {
    run(|| {
        let (x, mut scores, mut distances, mut values) = (x.view()?, Vec::new(), Vec::new(), Vec::new());
        for block in x.values().chunks(domain::block_of(x)) {
            values.resize(block.len(), 0.0);
            snv(Rewrite::new(Some(block), &mut values), x.cols())?;
            scores.extend(linear::apply(x.like(&values), &model.mean, &model.weights, &model.offsets)?);
            domain::add_distances(&mut values, x.cols(), &subspace.view(), &mut distances)?;
        }
        Ok(SnvScores { scores: scores.into(), distances: distances.into() })
    })
}

#[napi(catch_unwind)]
pub fn deflate(x: Matrix, mean: &[f64], weights: &[f64], directions: &[f64]) -> Result<Float64Array> {
    run(|| Ok(linear::deflate(x.view()?, mean, weights, directions)?.into()))
}

#[napi(object, object_from_js = false)]
pub struct PlsFit {
    pub models: Vec<Linear>,
    pub rank: u32,
}

#[napi(catch_unwind)]
pub fn pls_fit(x: Matrix, y: &[f64], classes: u32, counts: Vec<u32>, by_lda: bool) -> Result<PlsFit> {
    let counts: Vec<usize> = counts.into_iter().map(|count| count as usize).collect();
    let (models, rank) = run(|| pls::fit(x.view()?, y, classes as usize, &counts))?;
    let models = if by_lda && classes > 0 { run(|| pls::decided_by_lda(&models, x.view()?, y))? } else { models };
    Ok(PlsFit { models: models.into_iter().map(Linear::from).collect(), rank: rank as u32 })
}

#[napi(catch_unwind)]
pub fn lda_fit(x: Matrix, y: &[f64], classes: u32, shrinkages: Vec<f64>) -> Result<Vec<Linear>> {
    run(|| Ok(shrinkage::lda(x.view()?, y, classes as usize, &shrinkages)?.into_iter().map(Linear::from).collect()))
}

#[napi(catch_unwind)]
pub fn ridge_fit(x: Matrix, y: &[f64], shrinkages: Vec<f64>) -> Result<Vec<Linear>> {
    run(|| Ok(shrinkage::ridge(x.view()?, y, &shrinkages)?.into_iter().map(Linear::from).collect()))
}

#[napi(object, object_from_js = false)]
pub struct Discriminant {
    pub projection: Linear,
    pub has_null_space: bool,
}

#[napi(catch_unwind)]
pub fn discriminant(x: Matrix, y: &[f64], classes: u32, method: String) -> Result<Discriminant> {
    let found = run(|| {
        let method = match method.as_str() {
            "alda" => Method::Approximate,
            "clda" => Method::CommonVector,
            "mlda" => Method::MaximumUncertainty,
            "nlda" => Method::NullSpace,
            other => return Err(Error(format!("method must be alda, clda, mlda or nlda, and is \"{other}\""))),
        };
        discriminant::fit(x.view()?, y, classes as usize, method)
    })?;
    Ok(Discriminant { projection: found.projection.into(), has_null_space: found.has_null_space })
}

#[napi(catch_unwind)]
pub fn successive_projections(x: Matrix, count: u32) -> Result<Vec<u32>> {
    run(|| spa::successive_projections(x.view()?, count as usize))
}
