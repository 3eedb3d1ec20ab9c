//! ASD FieldSpec and LabSpec, versions 1 to 8. From version 2 on, a file stores counts and then the white reference's.

use super::{
    Quantity, Spectra, Spectrum, Unit,
    bytes::{Bytes, Number},
};
use sg_core::{Error, Result};

const HEADER_BYTES: usize = 484;
/// A flag and two times come before the length of the reference's description.
const DESCRIPTION_AT: usize = 18;

pub fn recognises(head: &[u8]) -> bool {
    matches!(head, [b'A', b'S', b'D', ..] | [b'a', b's', b'd' | b'2'..=b'8', ..])
        && head.iter().take(HEADER_BYTES).any(|&byte| byte == 0)
}

pub fn read(file: &[u8]) -> Result<Spectra> {
    let has_reference_block = !file.starts_with(b"ASD");
    let file = Bytes::little_endian(file);
    let mut quantity = match file.u8(186)? {
        1 => Quantity::Reflectance,
        6 => Quantity::Transmittance,
        8 => Quantity::Absorbance,
        _ => Quantity::Counts,
    };
    let (first, step, bands) = (file.number(191, Number::F32)?, file.number(195, Number::F32)?, file.u16(204)?);
    let kind = match file.u8(199)? {
        0 => Number::F32,
        1 => Number::I16,
        2 => Number::F64,
        other => return Err(Error(format!("it is damaged: its numbers are of the unknown type {other}"))),
    };
    let mut values = file.numbers(HEADER_BYTES, bands, kind)?;
    let mut found = Spectra::default();
    if has_reference_block {
        let description = HEADER_BYTES + bands * kind.size() + DESCRIPTION_AT;
        let white = file.numbers(description + 2 + file.u16(description)?, bands, kind)?;
        if quantity == Quantity::Counts {
            found.choice = Some("the stored counts, since the file was not saved as reflectance".into());
        } else if white.iter().all(|&count| count == 0.0) {
            found.choice = Some("the stored counts, since the file has no white reference".into());
            quantity = Quantity::Counts;
        } else {
            found.choice = Some("the stored counts over the file's white reference".into());
            for (value, white) in values.iter_mut().zip(white) {
                *value = if quantity == Quantity::Absorbance { (white / *value).log10() } else { *value / white };
            }
        }
    }
    let axis = (0..bands).map(|band| first + step * band as f64).collect();
    found.push(Spectrum { axis, values, unit: Some(Unit::Nanometres), quantity: Some(quantity) })?;
    Ok(found)
}
