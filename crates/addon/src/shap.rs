use crate::arrays::*;
use crate::{Matrix, run};
use napi::Result;
use napi_derive::napi;
use sg_core::Rows;
use sg_shap::{Machine, Players, exact, sampled};

/// RBF with a gamma, linear without. `coefficients` has a row for each output and a column for each vector.
#[napi(object, object_to_js = false)]
pub struct ShapMachine {
    pub vectors: Matrix,
    pub coefficients: Matrix,
    pub gamma: Option<f64>,
}

impl ShapMachine {
    fn checked(&self) -> sg_core::Result<Machine<'_>> {
        Machine::new(self.vectors.view()?, self.coefficients.view()?, self.gamma)
    }
}

/// For each pair of walks, an order of the players and a background row.
#[napi(object, object_to_js = false)]
pub struct ShapWalks {
    pub orders: Uint32Array,
    pub starts: Uint32Array,
}

impl ShapWalks {
    fn checked(&self, background_rows: usize) -> sg_core::Result<sampled::Walks<'_>> {
        sampled::Walks::new(&self.orders, &self.starts, background_rows)
    }
}

#[napi(object)]
pub struct ShapEstimate {
    pub values: Float64Array,
    pub errors: Float64Array,
}

#[napi(catch_unwind)]
pub fn shap_exact(
    machine: ShapMachine,
    owners: &[u32],
    players: u32,
    x: Matrix,
    background: Matrix,
) -> Result<Float64Array> {
    run(|| {
        let players = Players::new(owners, players as usize)?;
        Ok(exact::values(machine.checked()?, players, x.view()?, background.view()?)?.into())
    })
}

#[napi(catch_unwind)]
pub fn shap_terms(machine: ShapMachine, owners: &[u32], players: u32, x: Matrix) -> Result<Float64Array> {
    run(|| Ok(machine.checked()?.terms(Players::new(owners, players as usize)?, x.view()?)?.into()))
}

#[napi(catch_unwind)]
pub fn shap_rows_along(walks: ShapWalks, owners: &[u32], sample: Matrix, background: Matrix) -> Result<Float64Array> {
    run(|| {
        let walks = walks.checked(background.view()?.rows())?;
        let players = Players::new(owners, walks.players())?;
        Ok(sampled::rows_along(walks, players, sample.view()?, background.view()?)?.into())
    })
}

#[napi(catch_unwind)]
pub fn shap_outputs_along(
    walks: ShapWalks,
    machine: ShapMachine,
    sample: &[f64],
    background: &[f64],
) -> Result<Float64Array> {
    run(|| {
        let background = Rows::new(background, sample.len())?;
        Ok(sampled::outputs_along(walks.checked(background.rows())?, machine.checked()?, sample, background)?.into())
    })
}

#[napi(catch_unwind)]
pub fn shap_estimate(
    walks: ShapWalks,
    background: &[f64],
    stops: &[f64],
    sample: f64,
    total: f64,
) -> Result<ShapEstimate> {
    let sampled::Estimate { values, errors } =
        run(|| sampled::estimate(walks.checked(background.len())?, background, stops, sample, total))?;
    Ok(ShapEstimate { values: values.into(), errors: errors.into() })
}
