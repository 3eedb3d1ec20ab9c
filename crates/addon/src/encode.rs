use crate::{
    Matrix,
    arrays::{self, writable},
    run,
};
use napi::{Result, bindgen_prelude::*};
use napi_derive::napi;
use sg_core::Error;
use sg_encode::{field::Kind, rewrite::Rewrite};

#[napi(catch_unwind)]
pub fn reflectance(source: Option<&[f64]>, mut out: Float64Array, white: &[f64], dark: &[f64]) -> Result<()> {
    run(|| sg_encode::calibrate::reflectance(Rewrite::new(source, writable!(out)), white, dark))
}

#[napi(catch_unwind)]
pub fn savgol(x: Matrix, axis: &[f64], window: u32, order: u32, derivative: u32, mut out: Float64Array) -> Result<()> {
    run(|| {
        let filter = sg_encode::savgol::SavGol::new(axis, window as usize, order as usize, derivative as usize)?;
        filter.apply(x.view()?, writable!(out))
    })
}

#[napi(catch_unwind)]
pub fn snv(source: Option<&[f64]>, mut out: Float64Array, bands: u32) -> Result<()> {
    run(|| sg_encode::scatter::snv(Rewrite::new(source, writable!(out)), bands as usize))
}

#[napi(object, object_to_js = false)]
pub struct FieldSettings {
    pub kind: String,
    pub size: u32,
    pub bins: u32,
    pub threshold: Option<f64>,
    pub unit_range: bool,
}

#[napi(catch_unwind)]
pub fn field(x: Matrix, settings: FieldSettings, mut out: Float32Array) -> Result<()> {
    run(|| {
        let kind = match settings.kind.as_str() {
            "gasf" => Kind::Gasf,
            "gadf" => Kind::Gadf,
            "mtf" => Kind::Mtf { bins: settings.bins as usize },
            "recurrence" => Kind::Recurrence { threshold: settings.threshold },
            other => return Err(Error(format!("kind must be gasf, gadf, mtf or recurrence, and is \"{other}\""))),
        };
        sg_encode::field::encode(x.view()?, kind, settings.size as usize, settings.unit_range, writable!(out))
    })
}

#[napi(catch_unwind)]
pub fn msc(source: Option<&[f64]>, mut out: Float64Array, reference: &[f64]) -> Result<()> {
    run(|| sg_encode::scatter::msc(Rewrite::new(source, writable!(out)), reference))
}

#[napi(catch_unwind, js_name = "l2")]
pub fn l2(source: Option<&[f64]>, mut out: Float64Array, bands: u32) -> Result<()> {
    run(|| sg_encode::scatter::l2(Rewrite::new(source, writable!(out)), bands as usize))
}

#[napi(catch_unwind)]
pub fn absorbance(source: Option<&[f64]>, mut out: Float64Array) -> Result<()> {
    run(|| sg_encode::calibrate::absorbance(Rewrite::new(source, writable!(out))))
}

#[napi(catch_unwind)]
pub fn resample(x: Matrix, from: &[f64], to: &[f64]) -> Result<arrays::Float64Array> {
    run(|| sg_encode::resample::resample(x.view()?, from, to)).map(Into::into)
}

#[napi(catch_unwind)]
pub fn size_and_likeness(x: Matrix, probes: &[u32], profile: &[f64]) -> Result<arrays::Float64Array> {
    run(|| sg_encode::survey::size_and_likeness(x.view()?, probes, profile)).map(Into::into)
}

#[napi(catch_unwind)]
pub fn padding(x: Matrix, trimmed: bool) -> Result<arrays::Uint32Array> {
    run(|| Ok(sg_encode::survey::padding(x.view()?, trimmed))).map(Into::into)
}
