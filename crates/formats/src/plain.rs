//! Splits the usual line in place, several times faster than the CSV parser, which gets every other.

use crate::digits::{self, Cells, LANES, WINDOW};
use sg_core::bytes::top_bits;
use wide::u8x16;

const BLOCK: usize = 64;
const AT_ONCE: usize = 4;

/// A line in which quotes, if any, enclose whole cells that would not need them.
pub struct PlainLine<'a> {
    text: &'a [u8],
    /// Where each cell starts, and where one more would.
    starts: &'a [u32],
}

#[inline(always)]
fn places_of(byte: u8, block: &[u8; BLOCK]) -> u64 {
    top_bits(block, |part| part.simd_eq(u8x16::splat(byte)))
}

fn unquoted(cell: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = cell { inner } else { cell }
}

impl<'a> PlainLine<'a> {
    /// `text` has no line end.
    #[inline(always)]
    pub fn split(text: &'a [u8], delimiter: u8, scratch: &'a mut Vec<u32>) -> Option<Self> {
        scratch.resize(scratch.len().max(text.len() + AT_ONCE + 2), 0);
        let (blocks, rest) = text.as_chunks::<BLOCK>();
        let mut last = [0; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let mut cells = 1;
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let mut bits = places_of(delimiter, block);
            let end = cells + bits.count_ones() as usize;
            // Writing a few too many costs less than a loop whose length cannot be predicted.
            while cells < end {
                for start in &mut scratch[cells..cells + AT_ONCE] {
                    *start = (index * BLOCK) as u32 + bits.trailing_zeros() + 1;
                    bits &= bits.wrapping_sub(1);
                }
                cells += AT_ONCE;
            }
            cells = end;
        }
        scratch[cells] = text.len() as u32 + 1;
        let line = Self { text, starts: &scratch[..=cells] };
        let quoted =
            memchr::memrchr(b'"', text).map_or(0, |at| line.starts.partition_point(|&start| start as usize <= at));
        (0..quoted).all(|column| !line.cell(column).contains(&b'"')).then_some(line)
    }

    pub fn width(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn bounds(&self, column: usize) -> (usize, usize) {
        match self.starts.get(column..column + 2) {
            Some(&[start, next]) => (start as usize, next as usize - 1),
            _ => (0, 0),
        }
    }

    pub fn cell(&self, column: usize) -> &'a [u8] {
        let (start, end) = self.bounds(column);
        unquoted(&self.text[start..end])
    }

    /// Adds each column's number, or NaN where it is not of the usual form.
    #[inline(always)]
    pub fn usual_numbers(&self, columns: &[usize], mark: u8, numbers: &mut Vec<f64>) {
        let mut cells = Cells::default();
        for some in columns.chunks(LANES) {
            for (lane, &column) in (0..LANES).zip(some) {
                let (start, end) = self.bounds(column);
                let window = self.text[..end].last_chunk().unwrap_or(&[0; WINDOW]);
                cells.set(lane, window, end - start, self.text.get(start) == Some(&b'-'));
            }
            numbers.extend_from_slice(&digits::parse(&cells, mark)[..some.len()]);
        }
    }
}
