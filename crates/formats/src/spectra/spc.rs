//! Galactic SPC, old and new: a header, perhaps an axis, then a subheader and values for each spectrum.

use super::{
    INTERFEROGRAM, Quantity, Spectra, Spectrum, Unit,
    bytes::{Bytes, Number},
    check_bands, even_axis,
};
use sg_core::{Result, ensure};

const NEW: u8 = 0x4b;
const NEW_BIG_ENDIAN: u8 = 0x4c;
const OLD: u8 = 0x4d;

const SHORT_VALUES: u8 = 0x01;
const SEVERAL: u8 = 0x04;
const AXIS_FOR_EACH: u8 = 0x40;
const AXIS_STORED: u8 = 0x80;

/// In place of an exponent: the values are floats.
const FLOATS: i8 = -128;
const SUBHEADER_BYTES: usize = 32;

pub fn recognises(head: &[u8]) -> bool {
    matches!(head, [_, NEW | NEW_BIG_ENDIAN | OLD, ..]) && head.iter().take(32).any(|&byte| byte == 0)
}

struct Header {
    exponent: i8,
    bands: usize,
    ends: [f64; 2],
    count: usize,
    /// The codes of the axis and of the values.
    types: [u8; 2],
    bytes: usize,
}

fn new_header(file: Bytes) -> Result<Header> {
    Ok(Header {
        exponent: file.u8(3)? as i8,
        bands: file.u32(4)?,
        ends: [file.number(8, Number::F64)?, file.number(16, Number::F64)?],
        count: file.u32(24)?.max(1),
        types: [file.u8(28)?, file.u8(29)?],
        bytes: 512,
    })
}

/// It does not count its spectra, which run to the end of the file.
fn old_header(file: Bytes, value_bytes: usize) -> Result<Header> {
    let (bands, bytes) = (check_bands(file.number(4, Number::F32)? as usize)?, 224);
    Ok(Header {
        exponent: file.u8(2)? as i8,
        bands,
        ends: [file.number(8, Number::F32)?, file.number(12, Number::F32)?],
        count: file.all.len().saturating_sub(bytes).div_ceil(SUBHEADER_BYTES + bands * value_bytes).max(1),
        types: [file.u8(16)?, file.u8(17)?],
        bytes,
    })
}

pub fn read(all: &[u8]) -> Result<Spectra> {
    let (flags, version) = (all[0], all[1]);
    let has = |flag: u8| flags & flag != 0;
    let file = Bytes { all, big_endian: version == NEW_BIG_ENDIAN };
    let whole = if has(SHORT_VALUES) { Number::I16 } else { Number::I32 };
    let header = if version == OLD { old_header(file, whole.size())? } else { new_header(file)? };
    let [axis_type, value_type] = header.types;
    ensure!(axis_type != 255 && value_type != 1, "{INTERFEROGRAM}");
    let unit = match axis_type {
        1 | 13 => Some(Unit::Wavenumbers),
        2 => Some(Unit::Micrometres),
        3 => Some(Unit::Nanometres),
        _ => None,
    };
    let quantity = match value_type {
        2 | 10 => Some(Quantity::Absorbance),
        3 => Some(Quantity::KubelkaMunk),
        4 => Some(Quantity::Counts),
        128 => Some(Quantity::Transmittance),
        129 => Some(Quantity::Reflectance),
        _ => None,
    };

    let mut at = header.bytes;
    let take = |at: &mut usize, bands: usize, kind: Number| {
        file.numbers(*at, bands, kind).inspect(|_| *at += bands * kind.size())
    };
    let shared_axis = match (has(AXIS_FOR_EACH), has(AXIS_STORED)) {
        (true, _) => None,
        (_, true) => Some(take(&mut at, header.bands, Number::F32)?),
        _ => Some(even_axis(header.ends[0], header.ends[1], check_bands(header.bands)?)),
    };
    let mut found = Spectra::default();
    for _ in 0..if has(SEVERAL) { header.count } else { 1 } {
        let exponent = if has(SEVERAL) && header.exponent != FLOATS { file.u8(at + 1)? as i8 } else { header.exponent };
        let own_bands = file.u32(at + 16)?;
        at += SUBHEADER_BYTES;
        let axis = shared_axis.clone().map_or_else(|| take(&mut at, own_bands, Number::F32), Ok)?;
        let kind = if exponent == FLOATS { Number::F32 } else { whole };
        let mut values = take(&mut at, axis.len(), kind)?;
        if kind != Number::F32 {
            let scale = 2f64.powi(i32::from(exponent) - 8 * kind.size() as i32);
            // The old format stores the high half of each number first.
            let swap = if version == OLD && kind == Number::I32 { 16 } else { 0 };
            values.iter_mut().for_each(|value| *value = scale * f64::from((*value as i32).rotate_left(swap)));
        }
        found.push(Spectrum { axis, values, unit, quantity })?;
    }
    Ok(found)
}
