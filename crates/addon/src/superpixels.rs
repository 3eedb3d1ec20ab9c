use crate::arrays::*;
use crate::{Matrix, run};
use napi::Result;
use napi_derive::napi;
use sg_vision::slic::Image;

#[napi(object, object_to_js = false)]
pub struct ChannelImage {
    pub data: Float32Array,
    pub width: u32,
    pub height: u32,
    pub channels: u32,
    pub mask: Option<Uint8Array>,
}

#[napi(object, object_from_js = false)]
pub struct Superpixels {
    pub labels: Uint32Array,
    pub count: u32,
}

#[napi(catch_unwind)]
pub fn slic(image: ChannelImage, side: u32, compactness: f64) -> Result<Superpixels> {
    let ChannelImage { data, width, height, channels, mask } = &image;
    run(|| {
        let image = Image::new(data, *width as usize, *height as usize, *channels as usize, mask.as_deref())?;
        let (labels, count) = sg_vision::slic::superpixels(image, side as usize, compactness as f32)?;
        Ok(Superpixels { labels: labels.into(), count })
    })
}

#[napi(catch_unwind)]
pub fn kennard_stone(x: Matrix, count: u32) -> Result<Vec<u32>> {
    run(|| {
        let x = x.view()?;
        x.require_finite()?;
        Ok(sg_linalg::kennard_stone::pick(x, count as usize).into_iter().map(|row| row as u32).collect())
    })
}
