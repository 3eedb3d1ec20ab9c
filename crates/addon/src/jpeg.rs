use crate::arrays::*;
use napi::bindgen_prelude as js;
use napi_derive::napi;
use sg_formats::jpeg::{self, Area};

/// Fills `rgb` and gives the marks that it found, unless the file is left to a general decoder.
#[napi(catch_unwind)]
pub fn decode_jpeg(
    bytes: &[u8],
    shrink: u32,
    area: Rectangle,
    marks: &[u32],
    mut rgb: js::Uint8Array,
) -> Option<Uint32Array> {
    let [left, top, width, height] = [area.left, area.top, area.width, area.height].map(|side| side as usize);
    let area = Area { left, top, width, height };
    let marks = bytemuck::try_cast_slice(marks).unwrap_or_default();
    let found = jpeg::decode(bytes, shrink as usize, area, marks, writable!(rgb))?;
    Some(bytemuck::cast_slice(&found).to_vec().into())
}

#[napi(object, object_to_js = false)]
pub struct Rectangle {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
}
