use crate::arrays::*;
use crate::run;
use napi::{Result, bindgen_prelude as js};
use napi_derive::napi;
use sg_cube::{CubeFile, Interleave, Scan, linear, passes, regions, tally};

#[napi(object, object_to_js = false)]
pub struct CubeLayout {
    pub data_path: String,
    pub offset: f64,
    pub samples: u32,
    pub lines: u32,
    pub bands: u32,
    #[napi(ts_type = "'bil' | 'bip' | 'bsq'")]
    pub interleave: String,
    pub data_type: u32,
    pub big_endian: bool,
    /// The stored value that means no data, or NaN.
    pub ignore: f64,
}

impl CubeLayout {
    fn view(&self) -> CubeFile<'_> {
        let [samples, lines, bands] = [self.samples, self.lines, self.bands].map(|size| size as usize);
        let interleave = match self.interleave.as_str() {
            "bil" => Interleave::Bil,
            "bip" => Interleave::Bip,
            _ => Interleave::Bsq,
        };
        let Self { data_type, big_endian, .. } = *self;
        CubeFile {
            path: &self.data_path,
            offset: self.offset as u64,
            samples,
            lines,
            bands,
            interleave,
            data_type,
            big_endian,
        }
    }
}

/// How to read a cube's pixels; `sg_cube::Scan` says what each part is.
#[napi(object, object_to_js = false)]
pub struct CubeScan {
    pub layout: CubeLayout,
    pub places: Uint32Array,
    pub ceiling: f64,
    pub darks: Float32Array,
    pub gains: Float32Array,
    pub darkest: f64,
    pub brightest: f64,
    pub glare: f64,
}

impl CubeScan {
    fn view(&self) -> Scan<'_> {
        let Self { layout, places, darks, gains, .. } = self;
        let (ignore, ceiling, glare) = (layout.ignore as f32, self.ceiling as f32, self.glare as f32);
        let subject = (self.darkest as f32, self.brightest as f32);
        Scan { file: layout.view(), places, ignore, ceiling, darks, gains, subject, glare }
    }
}

#[napi(object, object_from_js = false)]
pub struct ColumnMeans {
    pub means: Float64Array,
    pub peak: f64,
}

#[napi(catch_unwind)]
pub fn cube_column_means(layout: CubeLayout, lines: &[u32], places: &[u32]) -> Result<ColumnMeans> {
    let (means, peak) = run(|| passes::column_means(&layout.view(), lines, places, layout.ignore as f32))?;
    Ok(ColumnMeans { means: means.into(), peak: peak.into() })
}

#[napi(object, object_from_js = false)]
pub struct CubeMean {
    pub values: Float64Array,
    pub counts: Vec<f64>,
}

#[napi(catch_unwind)]
pub fn cube_mean(scan: CubeScan, lines: &[u32]) -> Result<CubeMean> {
    let (values, counts) = run(|| passes::mean(&scan.view(), lines))?;
    Ok(CubeMean { values: values.into(), counts: counts.to_vec() })
}

#[napi(object, object_from_js = false)]
pub struct CubePixels {
    pub states: Uint8Array,
    pub values: Float64Array,
}

#[napi(catch_unwind)]
pub fn cube_pixels(scan: CubeScan, wanted: &[u32]) -> Result<CubePixels> {
    let (states, values) = run(|| passes::pixels(&scan.view(), wanted))?;
    Ok(CubePixels { states: states.into(), values: values.into() })
}

#[napi(catch_unwind)]
pub fn cube_scores(scan: CubeScan, lines: &[u32], weights: &[f32], offsets: &[f64], snv: bool) -> Result<CubePixels> {
    let (states, values) = run(|| linear::scores(&scan.view(), lines, &linear::Model { weights, offsets, snv }))?;
    Ok(CubePixels { states: states.into(), values: values.into() })
}

/// A strip's answers; `sg_cube::tally::Tally` says what each part is.
#[napi(object, object_to_js = false)]
pub struct MappedStrip {
    pub values: js::Float32Array,
    pub counts: js::Uint32Array,
    pub sizes: js::Uint32Array,
    pub totals: js::Float64Array,
}

/// Adds the pixels from `first` on.
#[napi(catch_unwind)]
pub fn cube_record(
    strip: MappedStrip,
    first: u32,
    states: &[u8],
    answers: &[f64],
    labels: Option<Uint32Array>,
) -> Result<()> {
    let MappedStrip { mut values, mut counts, mut sizes, mut totals } = strip;
    let (values, counts, sizes, totals) = (writable!(values), writable!(counts), writable!(sizes), writable!(totals));
    let tally = tally::Tally { values: &mut values[first as usize..], counts, sizes, totals };
    run(|| tally::record(tally, states, answers, labels.as_deref()))
}

#[napi(object, object_from_js = false)]
pub struct CubeImages {
    pub states: Uint8Array,
    pub brightness: Float32Array,
    pub scores: Float32Array,
}

#[napi(catch_unwind)]
pub fn cube_images(scan: CubeScan, lines: &[u32], directions: &[f32]) -> Result<CubeImages> {
    let passes::Images { states, brightness, scores } = run(|| passes::images(&scan.view(), lines, directions))?;
    Ok(CubeImages { states: states.into(), brightness: brightness.into(), scores: scores.into() })
}

#[napi(catch_unwind)]
pub fn cube_textures(
    scan: CubeScan,
    lines: &[u32],
    labels: &[u32],
    count: u32,
    brightness: &[f32],
    texture_bands: &[u32],
) -> Result<Float32Array> {
    let given = regions::Regions { labels, brightness, count: count as usize };
    run(|| Ok(regions::textures(&scan.view(), lines, &given, texture_bands)?.into()))
}
