//! Bruker OPUS: a directory of blocks, in which each block of values has a block of parameters that gives its axis.

use super::{
    INTERFEROGRAM, Quantity, Spectra, Spectrum, Unit,
    bytes::{Bytes, Number},
    check_bands, even_axis,
};
use sg_core::{Error, Result, ensure};
use std::collections::{BTreeSet, HashMap};

/// The bit by which the code of a block's parameters differs from its own.
const PARAMETERS: usize = 0x10;
/// Set on what was measured; a block that OPUS worked out from it later, such as a corrected spectrum, lacks it.
const AS_MEASURED: usize = 1 << 30;
const SINGLE_CHANNEL: usize = 1;
const INTERFEROGRAMS: [usize; 2] = [2, 8];
const REFERENCE: usize = 2;
const SERIES: usize = 2;
const COMPACT: usize = 4;

/// The kinds of block that are spectra, best first.
const KINDS: [(usize, &str, Option<Quantity>); 13] = [
    (4, "absorbance", Some(Quantity::Absorbance)),
    (12, "reflectance", Some(Quantity::Reflectance)),
    (5, "transmittance", Some(Quantity::Transmittance)),
    (15, "log reflectance", Some(Quantity::Absorbance)),
    (16, "ATR", Some(Quantity::Absorbance)),
    (6, "Kubelka-Munk", Some(Quantity::KubelkaMunk)),
    (19, "calculated absorbance", Some(Quantity::Absorbance)),
    (18, "calculated transmittance", Some(Quantity::Transmittance)),
    (10, "Raman", None),
    (11, "emission", None),
    (17, "photoacoustic", None),
    (14, "power", None),
    (SINGLE_CHANNEL, "single channel", Some(Quantity::Counts)),
];

#[derive(Clone, Copy)]
struct Block<'a> {
    code: usize,
    bytes: Bytes<'a>,
}

impl Block<'_> {
    fn field(self, from: u32, bits: u32) -> usize {
        (self.code >> from) & ((1 << bits) - 1)
    }

    fn holds_values(self) -> bool {
        self.field(4, 6) == 0
    }

    /// Its place in `KINDS`.
    fn kind(self) -> Option<usize> {
        KINDS.iter().position(|kind| kind.0 == self.field(10, 5)).filter(|_| self.holds_values())
    }

    fn is_reference(self) -> bool {
        self.field(2, 2) == REFERENCE
    }

    fn derivative(self) -> usize {
        self.field(17, 2)
    }

    fn form(self) -> usize {
        self.field(19, 3)
    }

    fn name(self, kind: usize) -> String {
        let prefix = if self.is_reference() { "reference " } else { "" };
        format!("{prefix}{}{}", KINDS[kind].1, if self.derivative() > 0 { " derivative" } else { "" })
    }
}

pub fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"\n\n\xfe\xfe")
}

fn directory(file: Bytes<'_>) -> Result<Vec<Block<'_>>> {
    let (start, count) = (file.u32(12)?, file.u32(20)?);
    file.slice(start, 12 * count)?;
    let block = |entry: usize| {
        let bytes = Bytes::little_endian(file.slice(file.u32(entry + 8)?, 4 * file.u32(entry + 4)?)?);
        Ok(Block { code: file.u32(entry)?, bytes })
    };
    (0..count).map(|index| block(start + 12 * index)).collect()
}

/// Each parameter is three letters, a type, a length in pairs of bytes, and a value.
fn parameter<'a>(block: Bytes<'a>, name: &[u8; 3]) -> Result<Option<Bytes<'a>>> {
    let mut at = 0;
    while at < block.all.len() && block.slice(at, 3)? != b"END" {
        let length = 2 * block.u16(at + 6)?;
        if block.slice(at, 3)? == name {
            return Ok(Some(Bytes::little_endian(block.slice(at + 8, length)?)));
        }
        at += 8 + length;
    }
    Ok(None)
}

pub fn read(file: &[u8]) -> Result<Spectra> {
    let blocks = directory(Bytes::little_endian(file))?;
    let by_code: HashMap<usize, Bytes> = blocks.iter().map(|block| (block.code, block.bytes)).collect();
    let spectra = || {
        blocks.iter().rev().filter_map(|&block| Some((block, block.kind()?, *by_code.get(&(block.code | PARAMETERS))?)))
    };
    let best = spectra().min_by_key(|&(block, kind, _)| {
        let raw = KINDS[kind].0 == SINGLE_CHANNEL;
        (block.is_reference(), raw, block.derivative(), block.form() == COMPACT, block.code & AS_MEASURED, kind)
    });
    let has_interferogram = |reference: bool| {
        let is_one = |block: &Block| block.holds_values() && INTERFEROGRAMS.contains(&block.field(10, 5));
        blocks.iter().any(|block| is_one(block) && (reference || !block.is_reference()))
    };
    // A background's spectrum must not stand in for a sample that has only its interferogram.
    ensure!(best.is_some_and(|best| !best.0.is_reference()) || !has_interferogram(best.is_none()), "{INTERFEROGRAM}");
    let (block, kind, parameters) = best.ok_or(Error("it holds no block that is a spectrum".into()))?;

    let mut found = read_block(block, parameters, KINDS[kind].2)?;
    let name = block.name(kind);
    let others: BTreeSet<String> = spectra()
        .filter(|other| other.0.code != block.code)
        .map(|(other, kind, _)| other.name(kind))
        .map(|other| if other == name { format!("earlier {other}") } else { other })
        .collect();
    let others = Vec::from_iter(others).join(", ");
    found.choice = Some(format!("the {name} block{}{others}", if others.is_empty() { "" } else { ", not: " }));
    Ok(found)
}

fn read_block(block: Block, parameters: Bytes, quantity: Option<Quantity>) -> Result<Spectra> {
    let needed = |name| parameter(parameters, name)?.ok_or(Error("it is damaged: its spectrum has no axis".into()));
    let optional = |name, kind| parameter(parameters, name)?.map_or(Ok(1.0), |value| value.number(0, kind));
    let bands = check_bands(needed(b"NPT")?.u32(0)?)?;
    let axis = even_axis(needed(b"FXV")?.number(0, Number::F64)?, needed(b"LXV")?.number(0, Number::F64)?, bands);
    let unit = match parameter(parameters, b"DXU")?.map(|value| value.all) {
        Some([b'W', b'N', ..]) => Some(Unit::Wavenumbers),
        Some([b'N', b'M', ..]) => Some(Unit::Nanometres),
        Some([b'M', b'I', 0, ..]) => Some(Unit::Micrometres),
        _ => None,
    };
    let kind = if optional(b"DPF", Number::I32)? == 2.0 { Number::I32 } else { Number::F32 };
    let scale = optional(b"CSF", Number::F64)?;
    let bytes = block.bytes;
    let (count, start, stride) = match block.form() {
        SERIES => (bytes.u32(4)?, bytes.u32(8)?, (bytes.u32(12)? + bytes.u32(16)?).max(4 * bands)),
        COMPACT => (1, bytes.all.len().saturating_sub(4 * bands), 0),
        _ => (1, 0, 0),
    };
    let mut found = Spectra::default();
    for index in 0..count {
        let values = bytes.numbers(start + index * stride, bands, kind)?.iter().map(|value| value * scale).collect();
        found.push(Spectrum { axis: axis.clone(), values, unit, quantity })?;
    }
    Ok(found)
}
