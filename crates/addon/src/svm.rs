use crate::{Matrix, run};
use napi::{Result, bindgen_prelude::*};
use napi_derive::napi;
use sg_svm::{Kernel, Problem, Target, model::Model};

/// Classes when there are `class_weights`, else numbers.
#[napi(object, object_to_js = false)]
pub struct SvmProblem {
    pub x: Matrix,
    pub y: Float64Array,
    pub class_weights: Option<Vec<f64>>,
    pub epsilon: f64,
    pub tolerance: f64,
}

impl SvmProblem {
    fn checked(&self) -> sg_core::Result<Problem<'_>> {
        let target = match &self.class_weights {
            Some(weights) => Target::Classes { labels: &self.y, weights },
            None => Target::Numbers { values: &self.y, epsilon: self.epsilon },
        };
        Problem::new(self.x.view()?, target, self.tolerance)
    }
}

/// Linear when there is no gamma.
fn kernel(gamma: Option<f64>) -> sg_core::Result<Kernel> {
    gamma.map_or(Ok(Kernel::Linear), Kernel::rbf)
}

#[napi(object)]
pub struct SvmModel {
    pub gamma: Option<f64>,
    pub vectors: Float64Array,
    pub counts: Vec<u32>,
    pub coefficients: Float64Array,
    pub biases: Float64Array,
}

#[napi(catch_unwind)]
pub fn svm_fit(problem: SvmProblem, c: f64, gamma: Option<f64>) -> Result<SvmModel> {
    let Model { vectors, counts, coefficients, biases } =
        run(|| sg_svm::model::fit(&problem.checked()?, kernel(gamma)?, c))?;
    Ok(SvmModel { gamma, vectors: vectors.into(), counts, coefficients: coefficients.into(), biases: biases.into() })
}

#[napi(catch_unwind)]
pub fn svm_decisions(model: SvmModel, x: Matrix) -> Result<Float64Array> {
    let SvmModel { gamma, vectors, counts, coefficients, biases } = &model;
    let model = Model::<&[f64], &[u32]> { vectors, counts, coefficients, biases };
    run(|| Ok(sg_svm::model::decisions(&model, kernel(*gamma)?, x.view()?)?.into()))
}

#[napi(catch_unwind)]
pub fn svm_class_scores(decisions: &[f64], classes: u32) -> Result<Float64Array> {
    run(|| Ok(sg_svm::model::class_scores(decisions, classes as usize)?.into()))
}

#[napi(catch_unwind)]
pub fn svm_grid(problem: SvmProblem, test: Matrix, cs: Vec<f64>, gammas: Option<Vec<f64>>) -> Result<Float64Array> {
    run(|| {
        let kernels =
            gammas.map_or(Ok(vec![Kernel::Linear]), |gammas| gammas.into_iter().map(Kernel::rbf).collect())?;
        Ok(sg_svm::grid::decisions(&problem.checked()?, test.view()?, &kernels, &cs)?.into())
    })
}

#[napi(catch_unwind)]
pub fn svm_rfe(problem: SvmProblem, c: f64, keep: u32, step: u32) -> Result<Vec<u32>> {
    run(|| sg_svm::rfe::eliminate(&problem.checked()?, c, keep as usize, step as usize))
}
