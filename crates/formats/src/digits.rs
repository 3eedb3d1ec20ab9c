//! Reads the usual numbers of a line side by side in vectors: a sign, and up to 16 digits or 15 and a decimal mark.
//!
//! A word is eight characters, the first in its lowest byte. No lane branches, so that the compiler can vectorise.

use multiversion::multiversion;

pub const LANES: usize = 32;
/// The characters that are read, which end with the cell's last.
pub const WINDOW: usize = 16;
const EACH: u64 = 0x0101_0101_0101_0101;

#[derive(Default)]
pub struct Cells {
    high: [u64; LANES],
    low: [u64; LANES],
    /// Without the sign.
    lengths: [u64; LANES],
    negative: [u64; LANES],
}

impl Cells {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, window: &[u8; WINDOW], length: usize, negative: bool) {
        let both = u128::from_le_bytes(*window);
        (self.high[lane], self.low[lane]) = (both as u64, (both >> 64) as u64);
        (self.lengths[lane], self.negative[lane]) = ((length as u64).wrapping_sub(negative.into()), negative.into());
    }
}

#[inline(always)]
fn all_if(condition: bool) -> u64 {
    0u64.wrapping_sub(condition.into())
}

/// The last `count` characters as digits, with a zero for any other; a 1 in the place of each of those; and whether
/// there is no other than one mark.
#[inline(always)]
fn digits_of(word: u64, count: u64, mark: u8) -> (u64, u64, bool) {
    let digits = (word ^ (0x30 * EACH)) & !(u64::MAX >> (4 * count) >> (4 * count));
    let others = ((digits | digits.wrapping_add(0x76 * EACH)) >> 7) & EACH;
    let bytes = (others << 8).wrapping_sub(others);
    let is_sound = ((word ^ (u64::from(mark) * EACH)) & bytes) | (others & others.wrapping_sub(1)) == 0;
    (digits & !bytes, others, is_sound)
}

#[inline(always)]
fn value_of(high: u64, low: u64) -> f64 {
    let eight = |digits: u64| {
        let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let [first, second] = [pairs as u32, (pairs >> 32) as u32].map(|two| (two & 0xff) * 100 + (two >> 16));
        f64::from((first * 10_000 + second) as i32)
    };
    eight(high) * 1e8 + eight(low)
}

/// NaN for a cell that is not a usual number, and for all where most are too long.
#[multiversion(targets = "simd")]
pub fn parse(cells: &Cells, mark: u8) -> [f64; LANES] {
    let longer_than = |limit: u64| cells.lengths.iter().filter(|&&length| length > limit).count();
    if longer_than(8) == 0 {
        parse_words::<1>(cells, mark)
    } else if 2 * longer_than(WINDOW as u64) < LANES {
        parse_words::<2>(cells, mark)
    } else {
        [f64::NAN; LANES]
    }
}

#[inline(always)]
fn parse_words<const WORDS: usize>(cells: &Cells, mark: u8) -> [f64; LANES] {
    let mut numbers = [0.0; LANES];
    for (lane, number) in numbers.iter_mut().enumerate() {
        let length = cells.lengths[lane];
        let (low, low_mark, low_sound) = digits_of(cells.low[lane], length.min(8), mark);
        let (high, high_mark, high_sound) =
            if WORDS == 1 { (0, 0, true) } else { digits_of(cells.high[lane], length.clamp(8, 16) - 8, mark) };
        let (in_low, in_high) = (low_mark != 0, high_mark != 0);
        // The digits before the mark move up into its place.
        let closed = |digits: u64, before: u64| (digits & !before) | (digits & before) << 8;
        let low = closed(low, low_mark.wrapping_sub(1) & all_if(in_low)) | (high >> 56 & all_if(in_low));
        let high = closed(high, high_mark.wrapping_sub(1) & all_if(in_low | in_high));
        // Read as digits, the 1 in the mark's place is the power of ten. Both are exact, so the division rounds correctly.
        let size = value_of(high, low) / value_of(high_mark, low_mark).max(1.0);
        let has_digits = length > u64::from(in_low);
        let is_usual = low_sound & high_sound & !(in_low & in_high) & has_digits & (length <= WINDOW as u64);
        *number = f64::from_bits(size.to_bits() | cells.negative[lane] << 63 | all_if(!is_usual));
    }
    numbers
}
