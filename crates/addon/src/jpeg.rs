use crate::arrays::*;
use napi_derive::napi;
use sg_formats::jpeg::{self, Area};

#[napi(object, object_from_js = false)]
pub struct JpegOutline {
    pub jpeg: Uint8Array,
    pub marks: Uint32Array,
}

#[napi(catch_unwind)]
pub fn jpeg_outline(bytes: &[u8]) -> Option<JpegOutline> {
    let (jpeg, marks) = jpeg::outline(bytes)?;
    let marks: Vec<u32> = marks.into_flattened().into_iter().map(i32::cast_unsigned).collect();
    Some(JpegOutline { jpeg: jpeg.into(), marks: marks.into() })
}

#[napi(object, object_from_js = false)]
pub struct JpegCrop {
    pub jpeg: Uint8Array,
    /// Where it lies in the whole photo.
    pub left: u32,
    pub top: u32,
}

#[napi(catch_unwind)]
pub fn jpeg_crop(bytes: &[u8], marks: &[u32], left: u32, top: u32, width: u32, height: u32) -> Option<JpegCrop> {
    let [left, top, width, height] = [left, top, width, height].map(|side| side as usize);
    let marks: Vec<_> = marks.as_chunks().0.iter().map(|mark| mark.map(u32::cast_signed)).collect();
    let (jpeg, area) = jpeg::crop(bytes, &marks, Area { left, top, width, height })?;
    Some(JpegCrop { jpeg: jpeg.into(), left: area.left as u32, top: area.top as u32 })
}
