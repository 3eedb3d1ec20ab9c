//! Symmetric grey-level co-occurrence matrices over pairs with both pixels in the mask.

use crate::subject::{BLOCK, Subject, block};
use multiversion::multiversion;

pub const STATISTICS: [&str; 6] = ["contrast", "homogeneity", "idm", "entropy", "energy", "correlation"];
const LEVELS: usize = 32;
/// Pixels outside the mask take one more level, whose counts are ignored.
const CODES: usize = LEVELS + 1;

type Counts = [[u32; LEVELS]; LEVELS];

/// The statistics at each (distance, angle), the angle counted in eighths of a turn as scikit-image counts it.
pub fn statistics(subject: &Subject, offsets: &[(usize, usize)]) -> Vec<[f64; 6]> {
    let stride = subject.stride;
    let step = |&(distance, angle): &(usize, usize)| distance * [1, stride + 1, stride, stride - 1][angle];
    // One increment counts a pixel with two neighbours, which halves the part that cannot be vectorised.
    let steps: Vec<[usize; 2]> = offsets.chunks(2).map(|two| [step(&two[0]), step(&two[two.len() - 1])]).collect();
    let tables = count_triples(subject, &steps);
    tables
        .iter()
        .flat_map(|table| marginals(&table[..]))
        .take(offsets.len())
        .map(|counts| describe_dense(&counts))
        .collect()
}

#[multiversion(targets = "simd")]
fn count_triples(subject: &Subject, steps: &[[usize; 2]]) -> Vec<Vec<u32>> {
    let level =
        |(&grey, &depth): (&f32, &u8)| if depth > 0 { (grey + 8_388_608.0).to_bits() as u8 >> 3 } else { LEVELS as u8 };
    let levels: Vec<u8> = subject.grey().iter().zip(&subject.depth).map(level).collect();
    let mut tables = vec![vec![0u32; 1 << 16]; steps.len()];
    for run in subject.runs(0) {
        for at in run.positions() {
            let centre = block(&levels, at);
            for (table, &[first, second]) in tables.iter_mut().zip(steps) {
                let table: &mut [u32; 1 << 16] = table.first_chunk_mut().expect("a table has a cell for every u16");
                let (first, second) = (block(&levels, at + first), block(&levels, at + second));
                let mut cells = [0u16; BLOCK];
                for lane in 0..BLOCK {
                    let pair = u16::from(centre[lane]) * CODES as u16 + u16::from(first[lane]);
                    cells[lane] = pair * CODES as u16 + u16::from(second[lane]);
                }
                // Kept opaque so that the cells are read back from memory, not picked out of vector registers.
                for &cell in std::hint::black_box(&cells) {
                    table[usize::from(cell)] += 1;
                }
            }
        }
    }
    tables
}

fn marginals(table: &[u32]) -> [Counts; 2] {
    let [mut firsts, mut seconds] = [[[0; LEVELS]; LEVELS]; 2];
    for (centre, plane) in table.chunks_exact(CODES * CODES).take(LEVELS).enumerate() {
        for (first, row) in plane.chunks_exact(CODES).enumerate() {
            if first < LEVELS {
                firsts[centre][first] = row.iter().sum();
            }
            seconds[centre].iter_mut().zip(row).for_each(|(total, count)| *total += count);
        }
    }
    [firsts, seconds]
}

fn describe_dense(counts: &Counts) -> [f64; 6] {
    let cells =
        (0..LEVELS).flat_map(|i| (i..LEVELS).map(move |j| (i, j, counts[i][j] + u32::from(i < j) * counts[j][i])));
    describe(cells.filter(|cell| cell.2 > 0), counts.as_flattened().iter().map(|&count| f64::from(count)).sum())
}

/// From how many of the `pairs` hold each two levels, in either order. Each two come once.
pub(crate) fn describe(cells: impl Iterator<Item = (usize, usize, u32)>, pairs: f64) -> [f64; 6] {
    let [mut contrast, mut homogeneity, mut idm, mut entropy, mut squares, mut mean, mut second] = [0.0; 7];
    for (i, j, count) in cells {
        let (p, [i, j]) = (f64::from(count) / pairs, [i as f64, j as f64]);
        // Off the diagonal, the share is split between two cells of the symmetric matrix.
        let (gap, cell) = ((i - j).abs(), if i == j { p } else { p / 2.0 });
        contrast += p * gap * gap;
        homogeneity += p / (1.0 + gap);
        idm += p / (1.0 + gap * gap);
        entropy -= p * cell.ln();
        squares += p * cell;
        mean += p * (i + j) / 2.0;
        second += p * (i * i + j * j) / 2.0;
    }
    let variance = second - mean * mean;
    let correlation = if variance > 1e-12 { 1.0 - contrast / (2.0 * variance) } else { 1.0 };
    [contrast, homogeneity, idm, entropy, squares.sqrt(), correlation]
}
