use crate::arrays::*;
use crate::{Matrix, run};
use napi::Result;
use napi_derive::napi;
use sg_core::ensure;
use sg_svm::{Kernel, Problem, Target, kernel_ridge, model::Model, predict};

/// Classes when there are `class_weights`, else numbers.
#[napi(object, object_to_js = false)]
pub struct SvmProblem {
    pub x: Matrix,
    pub y: Float64Array,
    pub class_weights: Option<Vec<f64>>,
    pub epsilon: f64,
    pub tolerance: f64,
    pub cache_mb: u32,
}

impl SvmProblem {
    fn checked(&self) -> sg_core::Result<Problem<'_>> {
        let target = match &self.class_weights {
            Some(weights) => Target::Classes { labels: &self.y, weights },
            None => Target::Numbers { values: &self.y, epsilon: self.epsilon },
        };
        Problem::new(self.x.view()?, target, self.tolerance, self.cache_mb as usize * 1_000_000)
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
    let Model { vectors, counts, coefficients, biases, .. } =
        run(|| sg_svm::model::fit(&problem.checked()?, &[kernel(gamma)?], &[c]))?;
    Ok(SvmModel { gamma, vectors: vectors.into(), counts, coefficients: coefficients.into(), biases: biases.into() })
}

#[napi(catch_unwind)]
pub fn svm_decisions(model: SvmModel, x: Matrix) -> Result<Float64Array> {
    let SvmModel { gamma, vectors, counts, coefficients, biases } = &model;
    let model = Model::<&[f64], &[u32]> { vectors, counts, coefficients, biases, candidates: 1 };
    run(|| Ok(predict::decisions(&model, &[kernel(*gamma)?], x.view()?)?.into()))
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
        let (cols, test) = (problem.x.cols as usize, test.view()?);
        ensure!(test.cols() == cols, "the training rows have {cols} columns and the test rows {}", test.cols());
        let model = sg_svm::model::fit(&problem.checked()?, &kernels, &cs)?;
        Ok(predict::decisions(&model.borrowed(), &kernels, test)?.into())
    })
}

#[napi(catch_unwind)]
pub fn svm_rfe(problem: SvmProblem, c: f64, keep: u32, step: u32) -> Result<Vec<u32>> {
    run(|| sg_svm::rfe::eliminate(&problem.checked()?, c, keep as usize, step as usize))
}

#[napi(object)]
pub struct KernelRidgeModel {
    pub gamma: f64,
    pub vectors: Float64Array,
    pub coefficients: Float64Array,
    pub offsets: Float64Array,
}

#[napi(catch_unwind)]
pub fn kernel_ridge_fit(x: Matrix, y: &[f64], classes: u32, gamma: f64, penalty: f64) -> Result<KernelRidgeModel> {
    let (coefficients, offsets) =
        run(|| kernel_ridge::fit(x.view()?, y, classes as usize, Kernel::rbf(gamma)?, penalty))?;
    Ok(KernelRidgeModel {
        gamma,
        vectors: x.data.to_vec().into(),
        coefficients: coefficients.into(),
        offsets: offsets.into(),
    })
}

#[napi(catch_unwind)]
pub fn kernel_ridge_predict(model: KernelRidgeModel, x: Matrix) -> Result<Float64Array> {
    let KernelRidgeModel { gamma, vectors, coefficients, offsets } = &model;
    run(|| Ok(kernel_ridge::predict(vectors, coefficients, offsets, Kernel::rbf(*gamma)?, x.view()?)?.into()))
}

#[napi(catch_unwind)]
pub fn kernel_ridge_grid(
    x: Matrix,
    y: &[f64],
    classes: u32,
    test: Matrix,
    gammas: Vec<f64>,
    penalties: Vec<f64>,
) -> Result<Vec<Float64Array>> {
    let settings: Vec<(f64, f64)> = gammas.into_iter().zip(penalties).collect();
    run(|| {
        Ok(kernel_ridge::grid(x.view()?, y, classes as usize, test.view()?, &settings)?
            .into_iter()
            .map(Into::into)
            .collect())
    })
}
