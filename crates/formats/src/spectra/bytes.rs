//! Reads that check a file's own offsets and counts against its length, before anything is allocated.

use sg_core::{Error, Result};

#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub all: &'a [u8],
    pub big_endian: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    I16,
    I32,
    F32,
    F64,
}

impl Number {
    pub fn size(self) -> usize {
        match self {
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

impl<'a> Bytes<'a> {
    pub fn little_endian(all: &'a [u8]) -> Self {
        Self { all, big_endian: false }
    }

    pub fn slice(self, at: usize, length: usize) -> Result<&'a [u8]> {
        let (end, size) = (at.saturating_add(length), self.all.len());
        self.all.get(at..end).ok_or_else(|| {
            Error(format!("it is cut short or damaged: it has {size} bytes and needs {end}; copy it again"))
        })
    }

    fn array<const N: usize>(self, at: usize) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.slice(at, N)?);
        if self.big_endian {
            array.reverse();
        }
        Ok(array)
    }

    pub fn u8(self, at: usize) -> Result<u8> {
        Ok(self.array::<1>(at)?[0])
    }

    pub fn u16(self, at: usize) -> Result<usize> {
        Ok(u16::from_le_bytes(self.array(at)?).into())
    }

    pub fn u32(self, at: usize) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array(at)?) as usize)
    }

    pub fn number(self, at: usize, kind: Number) -> Result<f64> {
        Ok(match kind {
            Number::I16 => i16::from_le_bytes(self.array(at)?).into(),
            Number::I32 => i32::from_le_bytes(self.array(at)?).into(),
            Number::F32 => f32::from_le_bytes(self.array(at)?).into(),
            Number::F64 => f64::from_le_bytes(self.array(at)?),
        })
    }

    /// One spectrum's numbers.
    pub fn numbers(self, at: usize, bands: usize, kind: Number) -> Result<Vec<f64>> {
        self.slice(at, super::check_bands(bands)? * kind.size())?;
        (0..bands).map(|band| self.number(at + band * kind.size(), kind)).collect()
    }
}
