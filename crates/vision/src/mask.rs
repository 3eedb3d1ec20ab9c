//! Binary masks, a bit to a pixel, and their morphology with a 3 x 3 square.

use multiversion::multiversion;
use sg_core::bytes::top_bits;
use std::ops::Range;

/// Pixels to a word.
const WORD: usize = 64;

/// A row, and some columns of it.
pub type Run = (usize, Range<usize>);

#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// Row by row, from the lowest bit. Each row ends in at least one bit that is never set.
    words: Vec<u64>,
    pub width: usize,
    pub height: usize,
}

impl Mask {
    fn empty(width: usize, height: usize) -> Self {
        Self { words: vec![0; (width / WORD + 1) * height], width, height }
    }

    /// The cells that are `inside`, of rows `width` long.
    #[inline(always)]
    pub fn of<Cell>(cells: &[Cell], width: usize, inside: impl Fn(&Cell) -> bool) -> Self {
        let mut mask = Self::empty(width, cells.len() / width);
        for (y, words) in mask.words.chunks_exact_mut(width / WORD + 1).enumerate() {
            for (word, x) in words.iter_mut().zip((0..width).step_by(WORD)) {
                let (rest, mut flags) = (&cells[y * width + x..], [0; WORD]);
                // A whole word vectorises, so the end of a row reads on into the next.
                match rest.first_chunk::<WORD>() {
                    Some(block) => (0..WORD).for_each(|at| flags[at] = if inside(&block[at]) { u8::MAX } else { 0 }),
                    None => flags.iter_mut().zip(rest).for_each(|(flag, cell)| *flag = u8::from(inside(cell)) << 7),
                }
                *word = top_bits(&flags, |part| part) & lowest_bits(width - x);
            }
        }
        mask
    }

    fn stride(&self) -> usize {
        self.width / WORD + 1
    }

    fn row(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride()..][..self.stride()]
    }

    fn trimmed(mut self) -> Self {
        let (stride, last) = (self.stride(), lowest_bits(self.width % WORD));
        self.words.chunks_exact_mut(stride).for_each(|row| row[stride - 1] &= last);
        self
    }

    pub(crate) fn inverted(&self) -> Self {
        Self { words: self.words.iter().map(|word| !word).collect(), ..*self }.trimmed()
    }

    /// The frame's edge repeats outwards.
    pub fn eroded(&self) -> Self {
        self.inverted().dilated().inverted()
    }

    pub fn dilated(&self) -> Self {
        // The spare bit that ends each row keeps the rows apart, so they are taken as one.
        let (stride, mut tall) = (self.stride(), [&[0], &self.words[..], &[0]].concat());
        tall[1..].iter_mut().zip(&self.words[stride..]).for_each(|(word, below)| *word |= below);
        tall[1 + stride..].iter_mut().zip(&self.words[..self.words.len() - stride]).for_each(|(word, up)| *word |= up);
        let threes = tall.iter().zip(&tall[1..]).zip(&tall[2..]);
        let wide =
            threes.map(|((left, own), right)| left >> (WORD - 1) | own << 1 | own | own >> 1 | right << (WORD - 1));
        Self { words: wide.collect(), ..*self }.trimmed()
    }

    pub fn area(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// How many pixels are inside, and have one inside `other` that lies `across` to the right and `down` below.
    pub fn overlap(&self, other: &Self, across: isize, down: usize) -> usize {
        let common = |y: usize| match across < 0 {
            true => common_bits(other.row(y + down), self.row(y), across.unsigned_abs()),
            false => common_bits(self.row(y), other.row(y + down), across.unsigned_abs()),
        };
        (0..self.height.saturating_sub(down)).map(common).sum()
    }

    /// Every unbroken run of pixels inside, in reading order.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for (y, row) in self.words.chunks_exact(self.stride()).enumerate() {
            let (mut start, mut before) = (None, 0);
            for (index, &word) in row.iter().enumerate() {
                let mut changes = word ^ (word << 1 | before >> (WORD - 1));
                while changes != 0 {
                    let x = index * WORD + changes.trailing_zeros() as usize;
                    match start.take() {
                        Some(start) => runs.push((y, start..x)),
                        None => start = Some(x),
                    }
                    changes &= changes - 1;
                }
                before = word;
            }
        }
        runs
    }

    /// The same frame with only these runs inside.
    pub(crate) fn with_only(&self, runs: impl Iterator<Item = Run>) -> Self {
        let mut out = Self::empty(self.width, self.height);
        for (y, run) in runs {
            for index in run.start / WORD..run.end.div_ceil(WORD) {
                let before = lowest_bits(run.start.saturating_sub(index * WORD));
                out.words[y * self.stride() + index] |= lowest_bits(run.end - index * WORD) & !before;
            }
        }
        out
    }
}

#[inline(always)]
fn lowest_bits(count: usize) -> u64 {
    if count < WORD { (1 << count) - 1 } else { u64::MAX }
}

/// How many bits are set both in `row`, and `shift` places further on in `other`.
#[multiversion(targets("x86_64+popcnt"))]
fn common_bits(row: &[u64], other: &[u64], shift: usize) -> usize {
    let other = other.get(shift / WORD..).unwrap_or_default();
    let mut count = 0;
    for (index, (own, &low)) in row.iter().zip(other).enumerate() {
        let high = other.get(index + 1).copied().unwrap_or(0);
        count += (own & ((u128::from(high) << WORD | u128::from(low)) >> (shift % WORD)) as u64).count_ones() as usize;
    }
    count
}

/// From the first to the last value above `floor`.
pub(crate) fn span(row: &[u8], floor: u8) -> Option<Range<usize>> {
    let above = |value: &u8| *value > floor;
    // Whole blocks are tested without a branch per pixel, so that empty margins are crossed at vector speed.
    let any = |block: &[u8]| block.iter().fold(false, |any, value| any | above(value));
    let from = row.chunks(32).position(any)? * 32;
    let to = row.len() - row.rchunks(32).position(any)? * 32;
    Some(from + row[from..].iter().position(above)?..row[..to].iter().rposition(above)? + 1)
}
