//! The eight ways to lay a grid down: it may be mirrored across and down, and then have its axes swapped.

use crate::Photo;
use multiversion::multiversion;
use sg_core::{Result, bytes::prefetch, ensure};
use wide::u8x16;

const TILE: usize = 16;
const ACROSS: u8 = 1;
const DOWN: u8 = 2;
pub const SWAP_AXES: u8 = 4;

#[multiversion(targets = "simd")]
pub fn turn_mask(photo: Photo, mask: &[u8], way: u8, out: &mut [u8]) -> Result<()> {
    photo.require_mask(mask)?;
    #[allow(clippy::redundant_closure, reason = "only inlined code gets each version's instructions")]
    turned(
        mask.as_chunks().0,
        photo.width,
        way,
        out,
        #[inline(always)]
        |tile| transpose_bytes(tile),
    )
}

pub fn turn_photo(photo: Photo, way: u8, out: &mut [u8]) -> Result<()> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { turn_photo_avx2(photo, way, out) };
    }
    turned(photo.pixels, photo.width, way, out, transpose_pixels)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn turn_photo_avx2(photo: Photo, way: u8, out: &mut [u8]) -> Result<()> {
    turned(photo.pixels, photo.width, way, out, |tile| transpose_pixels_avx2(tile))
}

/// A square of cells, and where its columns go. Checking each of its rows would take as long as moving them.
struct Tile<'a, const BYTES: usize> {
    rows: &'a [[u8; BYTES]],
    lines: &'a mut [[u8; BYTES]],
    /// Where the first row and line start in those, and the step to the next.
    row_steps: (usize, isize),
    line_steps: (usize, isize),
}

impl<'a, const BYTES: usize> Tile<'a, BYTES> {
    /// `rows` and `lines` start at the tile, and hold grids `width` and `height` wide.
    #[inline(always)]
    fn new(rows: &'a [[u8; BYTES]], width: usize, lines: &'a mut [[u8; BYTES]], height: usize, way: u8) -> Self {
        let steps = |side: usize, is_mirrored| {
            if is_mirrored { ((TILE - 1) * side, -(side as isize)) } else { (0, side as isize) }
        };
        let (rows, lines) = (&rows[..(TILE - 1) * width + TILE], &mut lines[..(TILE - 1) * height + TILE]);
        Self { rows, lines, row_steps: steps(width, way & DOWN != 0), line_steps: steps(height, way & ACROSS != 0) }
    }

    #[inline(always)]
    fn row(&self, y: usize) -> &'a [u8] {
        let start = self.row_steps.0.wrapping_add_signed((y % TILE) as isize * self.row_steps.1);
        // SAFETY: `new` saw that all the rows lie in the slice.
        unsafe { self.rows.get_unchecked(start..start + TILE) }.as_flattened()
    }

    #[inline(always)]
    fn line(&mut self, x: usize) -> &mut [u8] {
        let start = self.line_steps.0.wrapping_add_signed((x % TILE) as isize * self.line_steps.1);
        // SAFETY: as for the rows.
        unsafe { self.lines.get_unchecked_mut(start..start + TILE) }.as_flattened_mut()
    }
}

#[inline(always)]
fn transpose_bytes(mut tile: Tile<1>) {
    let mut vectors = [u8x16::splat(0); TILE];
    (0..TILE).for_each(|y| vectors[y] = bytemuck::pod_read_unaligned(tile.row(y)));
    // Each perfect shuffle moves one bit of a cell's row number into its column number.
    for _ in 0..TILE.ilog2() {
        let before = vectors;
        for at in 0..TILE / 2 {
            vectors[2 * at] = u8x16::unpack_low(before[at], before[at + TILE / 2]);
            vectors[2 * at + 1] = u8x16::unpack_high(before[at], before[at + TILE / 2]);
        }
    }
    (0..TILE).for_each(|x| tile.line(x).copy_from_slice(vectors[x].as_array()));
}

fn transpose_pixels(mut tile: Tile<3>) {
    for y in 0..TILE {
        for (x, pixel) in tile.row(y).as_chunks::<3>().0.iter().enumerate() {
            tile.line(x)[3 * y..][..3].copy_from_slice(pixel);
        }
    }
}

/// Four columns by eight rows at a time, with each pixel widened to a word.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn transpose_pixels_avx2(mut tile: Tile<3>) {
    use bytemuck::{bytes_of, cast, pod_read_unaligned};
    use std::arch::x86_64::*;
    let widen: __m256i = cast([[0u8, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11]; 2]);
    let narrow: __m256i = cast([[0u8, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]; 2]);
    for x in (0..TILE / 4).map(|group| 4 * group) {
        // The last load starts early, so that it ends with the row.
        let start = (3 * x).min(3 * TILE - 16);
        let widen = _mm256_add_epi8(widen, _mm256_set1_epi8((3 * x - start) as i8));
        let load = |y: usize| pod_read_unaligned(&tile.row(y)[start..][..16]);
        let words = |y: usize| _mm256_shuffle_epi8(_mm256_set_m128i(load(y + 4), load(y)), widen);
        let columns = |y: usize| {
            let (a, b, c, d) = (words(y), words(y + 1), words(y + 2), words(y + 3));
            let left = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
            let right = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
            [
                _mm256_unpacklo_epi64(left.0, left.1),
                _mm256_unpackhi_epi64(left.0, left.1),
                _mm256_unpacklo_epi64(right.0, right.1),
                _mm256_unpackhi_epi64(right.0, right.1),
            ]
        };
        let (upper, lower) = (columns(0), columns(8));
        for at in 0..4 {
            let packed =
                |column, order: [i32; 8]| _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(column, narrow), cast(order));
            let (upper, lower) =
                (packed(upper[at], [0, 1, 2, 4, 5, 6, 0, 0]), packed(lower[at], [2, 4, 5, 6, 0, 0, 0, 1]));
            let line = tile.line(x + at);
            line[..32].copy_from_slice(bytes_of(&_mm256_blend_epi32::<0b1100_0000>(upper, lower)));
            line[32..].copy_from_slice(&bytes_of(&lower)[..16]);
        }
    }
}

#[inline(always)]
fn turned<const BYTES: usize>(
    cells: &[[u8; BYTES]],
    width: usize,
    way: u8,
    out: &mut [u8],
    transpose: impl Fn(Tile<BYTES>),
) -> Result<()> {
    ensure!(out.len() == BYTES * cells.len(), "the output is not as large as the input");
    let (height, out) = (cells.len() / width, out.as_chunks_mut::<BYTES>().0);
    // Where `length` rows or columns of the mirrored grid start in the given one.
    let top = |y: usize, length: usize| if way & DOWN == 0 { y } else { height - length - y };
    let left = |x: usize, length: usize| if way & ACROSS == 0 { x } else { width - length - x };
    if way & SWAP_AXES == 0 {
        for (y, out) in out.chunks_exact_mut(width).enumerate() {
            out.copy_from_slice(&cells[top(y, 1) * width..][..width]);
            if way & ACROSS != 0 {
                out.reverse();
            }
        }
    } else if width.min(height) < TILE {
        out.iter_mut()
            .enumerate()
            .for_each(|(at, out)| *out = cells[top(at % height, 1) * width + left(at / height, 1)]);
    } else {
        // The last tile overlaps the one before it.
        let starts = |side: usize| (0..side.div_ceil(TILE)).map(move |tile| (tile * TILE).min(side - TILE));
        for x in starts(width) {
            for y in starts(height) {
                // Scattered writes wait for memory, unless it was asked for earlier and in order.
                prefetch(out.as_ptr().wrapping_add((x + TILE) * height + y * TILE), TILE * TILE);
                let rows = &cells[top(y, TILE) * width + left(x, TILE)..];
                transpose(Tile::new(rows, width, &mut out[x * height + y..], height, way));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_transposition_agrees_with_this_processors() {
        let rgb = Vec::from_iter((0..37 * 21 * 3).map(|at| (at * 7 % 251) as u8));
        let (photo, [mut own, mut portable]) = (Photo::new(&rgb, 37, 21).unwrap(), [rgb.clone(), rgb.clone()]);
        turn_photo(photo, 5, &mut own).unwrap();
        turned(photo.pixels, 37, 5, &mut portable, transpose_pixels).unwrap();
        assert!(own == portable && own != rgb);
    }
}
