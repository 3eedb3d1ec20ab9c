//! Thermo OMNIC: SPA, and SPG groups. A directory lists a header and a block of values for each spectrum.

use super::{
    INTERFEROGRAM, Quantity, Spectra, Spectrum, Unit,
    bytes::{Bytes, Number::F32},
    even_axis,
};
use sg_core::{Result, ensure};

const ENTRY_COUNT_AT: usize = 294;
const DIRECTORY_AT: usize = 304;
const ENTRY_BYTES: usize = 16;
const HEADER: u8 = 2;
const VALUES: u8 = 3;
const HISTORY: u8 = 27;
const DATA_POINTS: usize = 2;

pub fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"Spectral Data File") && head.get(18..30).is_none_or(|rest| rest.contains(&0))
}

pub fn read(file: &[u8]) -> Result<Spectra> {
    let file = Bytes::little_endian(file);
    let (mut headers, mut blocks, mut interferograms) = (Vec::new(), Vec::new(), false);
    for entry in (0..file.u16(ENTRY_COUNT_AT)?).map(|index| DIRECTORY_AT + ENTRY_BYTES * index) {
        let key = file.u8(entry)?;
        if !matches!(key, HEADER | VALUES | HISTORY | 100..=103) {
            continue;
        }
        let block = Bytes::little_endian(file.slice(file.u32(entry + 2)?, file.u32(entry + 6)?)?);
        match key {
            HEADER => headers.push(block),
            VALUES => blocks.push(block),
            _ => interferograms |= key != HISTORY,
        }
    }
    ensure!(headers.len() == blocks.len(), "it is damaged: its headers and spectra do not pair up");
    let mut found = Spectra::default();
    for (header, block) in headers.into_iter().zip(blocks) {
        let unit = match header.u32(8)? {
            DATA_POINTS => return Err(crate::failure(INTERFEROGRAM)),
            1 | 32 => Some(Unit::Wavenumbers),
            3 => Some(Unit::Nanometres),
            4 => Some(Unit::Micrometres),
            _ => None,
        };
        let quantity = match header.u32(12)? {
            12 | 17 => Some(Quantity::Absorbance),
            11 | 21 => Some(Quantity::Reflectance),
            16 => Some(Quantity::Transmittance),
            20 => Some(Quantity::KubelkaMunk),
            15 | 22 => Some(Quantity::Counts),
            _ => None,
        };
        let values = block.numbers(0, header.u32(4)?, F32)?;
        let axis = even_axis(header.number(16, F32)?, header.number(20, F32)?, values.len());
        found.push(Spectrum { axis, values, unit, quantity })?;
    }
    found.choice = interferograms.then(|| "the spectrum, not the interferograms stored with it".into());
    Ok(found)
}
