//! Bits, the highest first.

use std::ops::Range;

/// Past the end there are zeros.
#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    let padded = || std::array::from_fn(|place| rest.get(place).copied().unwrap_or(0));
    u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(padded))
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    next: usize,
    buffer: u64,
    count: u32,
}

impl<'a> Reader<'a> {
    pub fn at(bytes: &'a [u8], position: usize) -> Self {
        let mut reader = Self { bytes, next: position / 8, buffer: 0, count: 0 };
        reader.refill();
        reader.skip((position % 8) as u32);
        reader
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        8 * self.next - self.count as usize
    }

    /// After this, 56 bits can be taken.
    #[inline(always)]
    pub fn refill(&mut self) {
        self.buffer |= word(self.bytes, self.next) >> self.count;
        self.next += (63 - self.count as usize) / 8;
        self.count |= 56;
    }

    #[inline(always)]
    pub fn peek(&self, length: u32) -> u32 {
        (self.buffer >> 1 >> (63 - length)) as u32
    }

    #[inline(always)]
    pub fn skip(&mut self, length: u32) {
        self.buffer <<= length;
        self.count -= length;
    }
}

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    buffer: u64,
    count: u32,
}

impl Writer {
    /// Up to 32 bits.
    #[inline(always)]
    pub fn put(&mut self, bits: u32, length: u32) {
        self.buffer = self.buffer << length | u64::from(bits);
        self.count += length;
        if self.count >= 32 {
            self.count -= 32;
            self.bytes.extend_from_slice(&((self.buffer >> self.count) as u32).to_be_bytes());
        }
    }

    #[inline(always)]
    pub fn copy(&mut self, bytes: &[u8], bits: Range<usize>) {
        for position in bits.clone().step_by(32) {
            let length = (bits.end - position).min(32) as u32;
            self.put((word(bytes, position / 8) << (position % 8) >> (64 - length)) as u32, length);
        }
    }

    /// The last byte is filled with ones.
    pub fn finish(mut self) -> Vec<u8> {
        let length = self.bytes.len() + self.count.div_ceil(8) as usize;
        self.put(u32::MAX, 32);
        self.bytes.truncate(length);
        self.bytes
    }
}
