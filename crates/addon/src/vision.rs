use crate::arrays::*;
use crate::run;
use napi::{Result, bindgen_prelude as js};
use napi_derive::napi;
use sg_core::ensure;
use sg_vision::{Photo, features, reduce, segment, shape};

#[napi(object, object_to_js = false)]
pub struct Pixels {
    pub rgb: Uint8Array,
    pub width: u32,
    pub height: u32,
}

impl Pixels {
    fn view(&self) -> sg_core::Result<Photo<'_>> {
        Photo::new(&self.rgb, self.width as usize, self.height as usize)
    }
}

/// A rectangle of the frame, and which of its pixels are the subject.
#[napi(object, object_from_js = false)]
pub struct Region {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
    pub mask: Uint8Array,
}

#[napi(object, object_from_js = false)]
pub struct Segmentation {
    pub region: Option<Region>,
    /// The subject's share of the frame.
    pub share: f64,
    pub dark_backdrop: bool,
    pub distinct: bool,
}

/// Segments a preview, and gives the region in a frame of `width` x `height`.
#[napi(catch_unwind)]
pub fn segment(preview: Pixels, width: u32, height: u32, threshold: Option<u8>) -> Result<Segmentation> {
    let found = run(|| {
        ensure!(
            width >= preview.width && height >= preview.height,
            "the frame must be at least as large as its preview"
        );
        Ok(segment::segment(preview.view()?, threshold))
    })?;
    let share = found.subject.as_ref().map_or(0.0, |mask| mask.area() as f64 / (mask.width * mask.height) as f64);
    let region = found.subject.and_then(|mask| mask.cropped_in(width as usize, height as usize)).map(|crop| Region {
        left: crop.left as u32,
        top: crop.top as u32,
        width: crop.width as u32,
        height: crop.height as u32,
        mask: crop.inside.into(),
    });
    Ok(Segmentation { region, share, dark_backdrop: found.dark_backdrop, distinct: found.distinct })
}

#[napi(catch_unwind)]
pub fn photo_feature_names() -> Vec<String> {
    features::names()
}

#[napi(catch_unwind)]
pub fn photo_features(photo: Pixels, mask: &[u8], names: Vec<String>) -> Result<Float64Array> {
    run(|| Ok(features::compute(photo.view()?, mask, &names)?.into()))
}

#[napi(catch_unwind)]
pub fn halve(photo: Pixels, mask: &[u8], mut rgb: js::Uint8Array, mut inside: js::Uint8Array) -> Result<()> {
    run(|| sg_vision::halve::halve(photo.view()?, mask, writable!(rgb), writable!(inside)))
}

#[napi(object, object_to_js = false)]
pub struct ReducedAxis {
    pub ratio: f64,
    pub given: u32,
    pub start: u32,
    pub length: u32,
}

#[napi(catch_unwind)]
pub fn reduce(
    photo: Pixels,
    across: ReducedAxis,
    down: ReducedAxis,
    is_linear: bool,
    mut out: js::Uint8Array,
) -> Result<()> {
    let [across, down] = [across, down].map(|ReducedAxis { ratio, given, start, length }| reduce::Axis {
        ratio,
        given: given as usize,
        start: start as usize,
        length: length as usize,
    });
    let kernel = if is_linear { reduce::Kernel::Linear } else { reduce::Kernel::Lanczos };
    run(|| reduce::reduce(photo.view()?, across, down, kernel, writable!(out)))
}

#[napi(catch_unwind)]
pub fn turn(photo: Pixels, way: u8, mut out: js::Uint8Array) -> Result<()> {
    run(|| sg_vision::turn::turn_photo(photo.view()?, way, writable!(out)))
}

#[napi(catch_unwind)]
pub fn turn_mask(photo: Pixels, mask: &[u8], way: u8, mut out: js::Uint8Array) -> Result<()> {
    run(|| sg_vision::turn::turn_mask(photo.view()?, mask, way, writable!(out)))
}

#[napi(catch_unwind)]
pub fn square(photo: Pixels, size: u32, mask: Option<&[u8]>) -> Result<Float32Array> {
    run(|| Ok(sg_vision::square::square(photo.view()?, mask, size as usize)?.into()))
}

#[napi(catch_unwind)]
pub fn red_ratio_and_circularity(photo: Pixels, mask: &[u8]) -> Result<Vec<f64>> {
    run(|| Ok(shape::red_ratio_and_circularity(photo.view()?, mask)?.to_vec()))
}
