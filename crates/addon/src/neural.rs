use crate::arrays::*;
use crate::{Matrix, run};
use napi::{Result, bindgen_prelude::Function};
use napi_derive::napi;
use sg_core::{Error, ensure};
use sg_neural::{Design, Network, Schedule, Targets};

/// `size` is a count of units, channels or positions, the rate of `dropout`, or the columns of a `branch`.
#[napi(object, object_to_js = false)]
pub struct Layer {
    #[napi(
        ts_type = "'dense' | 'conv' | 'batch-norm' | 'relu' | 'max-pool' | 'mean-pool' | 'dropout' | 'residual' | 'branches' | 'branch'"
    )]
    pub kind: String,
    pub size: Option<f64>,
    pub layers: Option<Vec<Layer>>,
}

fn design_of(layers: &[Layer]) -> sg_core::Result<Vec<Design>> {
    let count = |layer: &Layer| layer.size.unwrap_or(0.0) as u32 as usize;
    fn inner(layer: &Layer) -> &[Layer] {
        layer.layers.as_deref().unwrap_or_default()
    }
    let design = |layer: &Layer| {
        Ok(match layer.kind.as_str() {
            "dense" => Design::Dense(count(layer)),
            "conv" => Design::Conv(count(layer)),
            "batch-norm" => Design::BatchNorm,
            "relu" => Design::Relu,
            "max-pool" => Design::MaxPool,
            "mean-pool" => Design::MeanPool(count(layer)),
            "dropout" => Design::Dropout(layer.size.unwrap_or(0.0) as f32),
            "residual" => Design::Residual(design_of(inner(layer))?),
            "branches" => {
                let branches = inner(layer).iter().map(|branch| Ok((count(branch), design_of(inner(branch))?)));
                Design::Branches(branches.collect::<sg_core::Result<_>>()?)
            }
            other => return Err(Error(format!("there is no layer \"{other}\""))),
        })
    };
    layers.iter().map(design).collect()
}

fn network_of(layers: &[Layer], x: &Matrix) -> sg_core::Result<Network> {
    Network::new(&design_of(layers)?, x.view()?.cols())
}

#[napi(object, object_to_js = false)]
pub struct NetworkSchedule {
    pub epochs: u32,
    pub batch: u32,
    pub rate: f64,
    pub decay: f64,
    pub l2: f64,
    pub held_out: Vec<u32>,
    pub patience: u32,
    pub plateau: u32,
    pub class_weights: Vec<f64>,
    pub seed: i64,
    pub start: Option<Float32Array>,
}

#[napi(object, object_from_js = false)]
pub struct Epoch {
    pub loss: f64,
    pub held_out_loss: Option<f64>,
    pub rate: f64,
}

#[napi(object, object_from_js = false)]
pub struct NetworkFit {
    pub parameters: Float32Array,
    pub statistics: Float32Array,
    pub history: Vec<Epoch>,
}

/// `is_cancelled` runs while the arrays are borrowed, so it must not touch them.
#[napi(catch_unwind)]
pub fn network_fit(
    layers: Vec<Layer>,
    x: Matrix,
    y: &[f64],
    given: NetworkSchedule,
    is_cancelled: Function<(), bool>,
) -> Result<NetworkFit> {
    let NetworkSchedule { rate, decay, l2, .. } = given;
    let [epochs, batch, patience, plateau] =
        [given.epochs, given.batch, given.patience, given.plateau].map(|count| count as usize);
    let held_out = given.held_out.iter().map(|&row| row as usize).collect();
    let schedule = Schedule { epochs, batch, rate, decay, l2, held_out, patience, plateau, seed: given.seed as u64 };
    // The call also fails when the process is exiting.
    let goes_on = || {
        ensure!(matches!(is_cancelled.call(()), Ok(false)), "training was cancelled");
        Ok(())
    };
    let targets = Targets { y, class_weights: &given.class_weights };
    let fitted = run(|| {
        sg_neural::fit(&mut network_of(&layers, &x)?, x.view()?, targets, &schedule, given.start.as_deref(), goes_on)
    })?;
    let history = fitted.history.iter().map(|&sg_neural::Epoch { loss, held_out_loss, rate }| Epoch {
        loss,
        held_out_loss,
        rate,
    });
    Ok(NetworkFit {
        history: history.collect(),
        parameters: fitted.parameters.into(),
        statistics: fitted.statistics.into(),
    })
}

#[napi(catch_unwind)]
pub fn network_predict(
    layers: Vec<Layer>,
    parameters: &[f32],
    statistics: &[f32],
    x: Matrix,
) -> Result<NetworkOutputs> {
    run(|| {
        let mut network = network_of(&layers, &x)?;
        Ok(NetworkOutputs {
            data: network.predict(parameters, statistics, x.view()?)?.into(),
            cols: network.outputs() as u32,
        })
    })
}

#[napi(object, object_from_js = false)]
pub struct NetworkOutputs {
    pub data: Float64Array,
    pub cols: u32,
}

#[napi(object, object_from_js = false)]
pub struct NetworkGradient {
    pub loss: f64,
    pub gradient: Float32Array,
}

#[napi(catch_unwind)]
pub fn network_gradient(
    layers: Vec<Layer>,
    parameters: &[f32],
    x: Matrix,
    y: &[f64],
    class_weights: Vec<f64>,
) -> Result<NetworkGradient> {
    let targets = Targets { y, class_weights: &class_weights };
    let (loss, gradient) = run(|| sg_neural::gradient(&mut network_of(&layers, &x)?, parameters, x.view()?, targets))?;
    Ok(NetworkGradient { loss, gradient: gradient.into() })
}
