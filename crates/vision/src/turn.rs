//! The eight ways to lay a grid down: bit 0 mirrors it across, bit 1 down, and bit 2 then swaps its axes.

use crate::Photo;
use sg_core::{Result, ensure};
use wide::u8x16;

const TILE: usize = 16;

pub fn turn_mask(photo: Photo, mask: &[u8], way: u8, out: &mut [u8]) -> Result<()> {
    photo.require_mask(mask)?;
    turned(mask.as_chunks().0, photo.width, way, out, transpose_bytes)
}

pub fn turn_photo(photo: Photo, way: u8, out: &mut [u8]) -> Result<()> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return turned(photo.pixels, photo.width, way, out, |rows, lines| unsafe {
            transpose_pixels_avx2(rows, lines)
        });
    }
    turned(photo.pixels, photo.width, way, out, transpose_pixels)
}

type Tile<'a, const BYTES: usize> = [&'a [[u8; BYTES]; TILE]; TILE];
/// Each column of a tile, as the start of a line of bytes.
type Lines = [[u8; 4 * TILE]; TILE];

fn transpose_bytes(rows: &Tile<1>, lines: &mut Lines) {
    let mut vectors = [u8x16::splat(0); TILE];
    (0..TILE).for_each(|y| vectors[y] = bytemuck::cast(*rows[y]));
    // Each perfect shuffle moves one bit of a cell's row number into its column number.
    for _ in 0..TILE.ilog2() {
        let before = vectors;
        for at in 0..TILE / 2 {
            vectors[2 * at] = u8x16::unpack_low(before[at], before[at + TILE / 2]);
            vectors[2 * at + 1] = u8x16::unpack_high(before[at], before[at + TILE / 2]);
        }
    }
    (0..TILE).for_each(|x| lines[x][..TILE].copy_from_slice(vectors[x].as_array()));
}

fn transpose_pixels(rows: &Tile<3>, lines: &mut Lines) {
    for (y, row) in rows.iter().enumerate() {
        lines.iter_mut().zip(*row).for_each(|(line, pixel)| line[3 * y..][..3].copy_from_slice(pixel));
    }
}

/// Four columns by eight rows at a time, with each pixel widened to a word.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn transpose_pixels_avx2(rows: &Tile<3>, lines: &mut Lines) {
    use bytemuck::{bytes_of, cast, pod_read_unaligned};
    use std::arch::x86_64::*;
    let widen: __m256i = cast([[0u8, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11]; 2]);
    let narrow: __m256i = cast([[0u8, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]; 2]);
    for x in [0, 4, 8, 12] {
        // The last load starts early, so that it ends with the row.
        let start = (3 * x).min(3 * TILE - 16);
        let widen = _mm256_add_epi8(widen, _mm256_set1_epi8((3 * x - start) as i8));
        let load = |y: usize| pod_read_unaligned(&rows[y].as_flattened()[start..][..16]);
        let words = |y: usize| _mm256_shuffle_epi8(_mm256_set_m128i(load(y + 4), load(y)), widen);
        for y in [0, 8] {
            let (a, b, c, d) = (words(y), words(y + 1), words(y + 2), words(y + 3));
            let left = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
            let right = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
            let mut store = |x: usize, column: __m256i| {
                let packed =
                    _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(column, narrow), cast([0, 1, 2, 4, 5, 6, 0, 0]));
                lines[x][3 * y..][..32].copy_from_slice(bytes_of(&packed));
            };
            store(x, _mm256_unpacklo_epi64(left.0, left.1));
            store(x + 1, _mm256_unpackhi_epi64(left.0, left.1));
            store(x + 2, _mm256_unpacklo_epi64(right.0, right.1));
            store(x + 3, _mm256_unpackhi_epi64(right.0, right.1));
        }
    }
}

fn turned<const BYTES: usize>(
    cells: &[[u8; BYTES]],
    width: usize,
    way: u8,
    out: &mut [u8],
    transpose: impl Fn(&Tile<BYTES>, &mut Lines),
) -> Result<()> {
    ensure!(out.len() == BYTES * cells.len(), "the output is not as large as the input");
    let (height, out) = (cells.len() / width, out.as_chunks_mut::<BYTES>().0);
    let row = |y: usize| &cells[if way & 2 == 0 { y } else { height - 1 - y } * width..][..width];
    let column = |x: usize| if way & 1 == 0 { x } else { width - 1 - x };
    if way & 4 == 0 {
        for (y, out) in out.chunks_exact_mut(width).enumerate() {
            out.copy_from_slice(row(y));
            if way & 1 != 0 {
                out.reverse();
            }
        }
    } else if width.min(height) < TILE {
        out.iter_mut().enumerate().for_each(|(at, out)| *out = row(at % height)[column(at / height)]);
    } else {
        // The last tile overlaps the one before it.
        let starts = |side: usize| (0..side).step_by(TILE).map(move |start| start.min(side - TILE));
        let (rows, mut lines) = (Vec::from_iter((0..height).map(row)), [[0; 4 * TILE]; TILE]);
        // Scattered writes to memory are slow, so a band of output is put together in the cache.
        let mut band = vec![[0; BYTES]; TILE * height];
        for left in starts(width) {
            for top in starts(height) {
                let mut tile = [&[[0; BYTES]; TILE]; TILE];
                for (part, row) in tile.iter_mut().zip(&rows[top..][..TILE]) {
                    *part = row[left..].first_chunk().expect("the tile lies within the row");
                }
                transpose(&tile, &mut lines);
                for (x, line) in lines.iter().enumerate() {
                    band[x * height + top..][..TILE].as_flattened_mut().copy_from_slice(&line[..BYTES * TILE]);
                }
            }
            for (x, line) in band.chunks_exact(height).enumerate() {
                out[column(left + x) * height..][..height].copy_from_slice(line);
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
