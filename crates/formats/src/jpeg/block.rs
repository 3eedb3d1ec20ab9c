//! The inverse cosine transform of a block, to 8, 4 or 2 px a side. Its weights and roundings are libjpeg's.

use std::array::from_fn;
use wide::{i16x8, i32x8, u8x16};

/// For each pixel of the first half, each frequency's weight. The second half mirrors it.
const TO_EIGHT: [[i32; 8]; 4] = [
    [8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260],
    [8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436],
    [8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633],
    [8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363],
];
const TO_FOUR: [[i32; 8]; 2] =
    [[16384, 20995, 15137, 7373, 0, -4926, -6270, -4176], [16384, 8697, -15137, -17799, 0, 11893, 6270, -1730]];
const TO_TWO: [[i32; 8]; 1] = [[32768, 29692, 0, -10426, 0, 6967, 0, -5906]];

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Line([i32; 8]);

impl Line {
    /// Only a damaged file overflows.
    #[inline(always)]
    fn plus(self, times: i32, other: Self) -> Self {
        Self(from_fn(|at| self.0[at].wrapping_add(times.wrapping_mul(other.0[at]))))
    }

    #[inline(always)]
    fn rounded(self, bits: u32) -> Self {
        Self(from_fn(|at| self.0[at].wrapping_add(1 << (bits - 1)) >> bits))
    }
}

pub struct Transform {
    pub side: usize,
    waves: [Line; 8],
    /// For each place in the zigzag, its frequency across, and its wave down times its step.
    across: [u8; 64],
    down: [Line; 64],
}

/// A block transformed downwards, for each frequency across.
#[derive(Default)]
pub struct Columns([Line; 8]);

impl Transform {
    pub fn new(side: usize, steps: &[u8; 64]) -> Self {
        let half: &[[i32; 8]] = match side {
            8 => &TO_EIGHT,
            4 => &TO_FOUR,
            _ => &TO_TWO,
        };
        let mut waves = [Line::default(); 8];
        for (pixel, weights) in half.iter().enumerate() {
            for (frequency, (wave, &weight)) in waves.iter_mut().zip(weights).enumerate() {
                wave.0[pixel] = weight;
                wave.0[2 * half.len() - 1 - pixel] = if frequency % 2 == 0 { weight } else { -weight };
            }
        }
        let mut zigzag: [(usize, usize); 64] = from_fn(|at| (at % 8, at / 8));
        zigzag.sort_by_key(|&(x, y)| (x + y, if (x + y) % 2 == 0 { x } else { y }));
        let down = from_fn(|place| Line::default().plus(steps[place].into(), waves[zigzag[place].1]));
        Self { side, waves, across: zigzag.map(|(x, _)| x as u8), down }
    }

    /// Most coefficients are 0, so the first pass takes the others as they are read.
    #[inline(always)]
    pub fn add(&self, columns: &mut Columns, place: usize, value: i32) {
        let column = &mut columns.0[usize::from(self.across[place] % 8)];
        *column = column.plus(value, self.down[place]);
    }

    /// Writes 8 bytes to each row, whatever the side.
    #[inline(always)]
    pub fn write(&self, columns: &mut Columns, out: &mut [u8], stride: usize) {
        let bits = 14 - self.side.ilog2();
        columns.0.iter_mut().for_each(|column| *column = column.rounded(bits));
        for y in 0..self.side {
            let mut row = Line::default();
            for (column, &wave) in columns.0.iter().zip(&self.waves) {
                row = row.plus(column.0[y], wave);
            }
            let levels = i16x8::from_i32x8_saturate(i32x8::new(row.rounded(bits + 7).0) + 128);
            out[y * stride..][..8].copy_from_slice(&u8x16::narrow_i16x8(levels, levels).as_array()[..8]);
        }
    }
}

/// The level of a block without details.
#[inline(always)]
pub fn flat_level(mean: i32, step: u8) -> u8 {
    ((mean.wrapping_mul(step.into()).wrapping_add(4) >> 3) + 128).clamp(0, 255) as u8
}
