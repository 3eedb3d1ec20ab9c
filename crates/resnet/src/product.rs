//! A matrix product whose weights were packed once. A general library packs them anew each time, which for the few
//! pixels of the last layers takes longer than the product.

use crate::maps::{Finish, Line, WIDTH};
use multiversion::multiversion;
use sg_core::{bytes::prefetch, float::Cpu};

/// Rows whose sums stay in registers.
const TILE: usize = 6;

/// Each row is some runs of values, as a filter's window is in the maps.
pub struct Rows<'a> {
    pub values: &'a [f32],
    /// Where each row starts in the values, and in the output.
    pub starts: &'a [[usize; 2]],
    pub runs: usize,
    pub length: usize,
    /// From one run to the next.
    pub pitch: usize,
}

/// For each `WIDTH` outputs, `weights` has a panel: a line for each value of a row.
#[multiversion(targets = "simd")]
pub fn multiply(rows: &Rows, weights: &[Line], finish: &mut Finish) {
    let cpu = sg_core::cpu!();
    let (count, tiles) = (rows.starts.len(), rows.starts.len().div_ceil(TILE));
    for (index, panel) in weights.chunks_exact(rows.runs * rows.length).enumerate() {
        for tile in 0..tiles {
            // Each tile asks for its share of the next panel, so that memory and arithmetic go on together.
            let step = WIDTH.div_ceil(tiles);
            let ahead = panel.as_ptr_range().end.cast::<f32>().wrapping_add(tile * step * panel.len());
            let work = Tile { rows, panel, ahead, step, cpu };
            // Of nearly equal sizes, since a short tile waits for its loads.
            let starts = &rows.starts[tile * count / tiles..(tile + 1) * count / tiles];
            macro_rules! by_size {
                ($($size:literal)+) => {
                    match starts.len() {
                        $($size if cpu.wide => work.multiply::<$size, WIDTH>(starts, index * WIDTH, finish),
                        $size => work.multiply::<$size, 16>(starts, index * WIDTH, finish),)+
                        _ => unreachable!("a tile has 1 to {TILE} rows"),
                    }
                };
            }
            by_size!(1 2 3 4 5 6);
        }
    }
}

struct Tile<'a> {
    rows: &'a Rows<'a>,
    panel: &'a [Line],
    ahead: *const f32,
    step: usize,
    cpu: Cpu,
}

impl Tile<'_> {
    #[inline(always)]
    fn multiply<const ROWS: usize, const LANES: usize>(
        &self,
        starts: &[[usize; 2]],
        first: usize,
        finish: &mut Finish,
    ) {
        let Rows { values, length, pitch, .. } = *self.rows;
        for part in 0..WIDTH / LANES {
            let (mut sums, mut ahead) = ([[0.0; LANES]; ROWS], self.ahead);
            for (run, lines) in self.panel.chunks_exact(length).enumerate() {
                let mut rows = [&values[..length]; ROWS];
                for (row, [start, _]) in rows.iter_mut().zip(starts) {
                    *row = &values[start + run * pitch..][..length];
                }
                for (at, line) in (0..length).zip(lines) {
                    let line = line.0.as_chunks::<LANES>().0[part];
                    prefetch(ahead, 1);
                    prefetch(ahead.wrapping_add(self.step / 2), 1);
                    ahead = ahead.wrapping_add(self.step);
                    // Spelled out, since the sums stay in registers only if every index is a constant.
                    macro_rules! accumulate {
                        ($($row:literal)+) => {$(
                            if $row < ROWS {
                                // SAFETY: each row is `length` long.
                                let value = unsafe { *rows[$row].get_unchecked(at) };
                                for lane in 0..LANES {
                                    sums[$row][lane] = self.cpu.mul_add(value, line[lane], sums[$row][lane]);
                                }
                            }
                        )+};
                    }
                    accumulate!(0 1 2 3 4 5);
                }
            }
            for (&sums, &[_, at]) in std::hint::black_box(&{ sums }).iter().zip(starts) {
                finish.write(sums, at, first + part * LANES);
            }
        }
    }
}
