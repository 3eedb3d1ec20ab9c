use crate::arrays::*;
use crate::run;
use napi::{Result, bindgen_prelude::External};
use napi_derive::napi;
use sg_core::Error;
use sg_resnet::{Layer, Network, Scratch, Weights};
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    sync::{Arc, Mutex, PoisonError, Weak},
};

#[napi(object, object_to_js = false)]
#[derive(PartialEq)]
pub struct ResnetLayer {
    pub input: u32,
    /// Where the filters and the normalisation's four tensors start and end in the file. A max-pool has none.
    pub tensors: Vec<Vec<u32>>,
    pub width: u32,
    pub stride: u32,
    pub added: Option<u32>,
    pub rectified: bool,
}

#[napi(object, object_to_js = false)]
#[derive(PartialEq)]
pub struct ResnetPlan {
    pub path: String,
    pub size: u32,
    pub planes: u32,
    pub mixing: Vec<f64>,
    pub layers: Vec<ResnetLayer>,
}

pub struct OpenResnet(Arc<Network>, Scratch);

/// Workers share a network's weights.
static OPEN: Mutex<Vec<(ResnetPlan, Weak<Network>)>> = Mutex::new(Vec::new());

fn floats(mut file: &File, span: &[u32]) -> std::io::Result<Vec<f32>> {
    let mut values = vec![0.0; (span[1] - span[0]) as usize / size_of::<f32>()];
    file.seek(SeekFrom::Start(span[0].into()))?;
    file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
    Ok(values)
}

fn load(plan: &ResnetPlan) -> sg_core::Result<Network> {
    let unreadable = |error: std::io::Error| Error(format!("cannot read {}: {error}", plan.path));
    let file = File::open(&plan.path).map_err(unreadable)?;
    let layers = plan.layers.iter().map(|layer| {
        let tensors = layer.tensors.iter().map(|span| floats(&file, span).map_err(unreadable));
        let convolution = <[_; 5]>::try_from(tensors.collect::<sg_core::Result<Vec<_>>>()?).ok();
        Ok(Layer {
            input: layer.input as usize,
            convolution: convolution.map(|[filters, norm @ ..]| {
                (Weights { filters, width: layer.width as usize, norm }, layer.stride as usize)
            }),
            added: layer.added.map(|layer| layer as usize),
            is_rectified: layer.rectified,
        })
    });
    let mixing = Vec::from_iter(plan.mixing.iter().map(|&share| share as f32));
    Network::new(plan.size as usize, plan.planes as usize, &mixing, layers)
}

#[napi(catch_unwind, ts_return_type = "ExternalObject<'resnet'>")]
pub fn open_resnet(plan: ResnetPlan) -> Result<External<OpenResnet>> {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    open.retain(|(_, network)| network.strong_count() > 0);
    let known = open.iter().filter(|(own, _)| *own == plan).find_map(|(_, network)| network.upgrade());
    let network = known.map_or_else(|| run(|| load(&plan)).map(Arc::new), Ok)?;
    open.push((plan, Arc::downgrade(&network)));
    Ok(External::new(OpenResnet(network, Scratch::default())))
}

#[napi(catch_unwind, ts_args_type = "resnet: ExternalObject<'resnet'>, image: Float32Array")]
pub fn resnet_features(resnet: &mut External<OpenResnet>, image: &[f32]) -> Result<Float32Array> {
    let OpenResnet(network, scratch) = &mut **resnet;
    run(|| network.features(image, scratch)).map(Into::into)
}
