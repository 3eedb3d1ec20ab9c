//! A problem too large for its kernel matrix is solved a part at a time, with the other coefficients held still.
//!
//! A part is usually a working set of the worst rows, whose effect on the others is then one matrix product. Once many
//! rows have settled at a bound, it is all the rest, with shorter kernel rows: that is shrinking (Joachims, 1999).

use crate::{Kernel, cache::Cache, gram::Gram, smo::Smo};

/// Up to this many rows are solved on their whole kernel matrix.
pub const WHOLE: usize = 512;
const WORKING_SET: usize = 256;
/// A working set is solved to this share of the gap, since moving the other rows will undo finer work.
const REFINEMENT: f64 = 0.1;
/// Shrinking waits until at most this share of the rows is unsettled.
const SHRUNK: f64 = 0.7;
/// Shrinking computes kernel values anew, and each costs about as much as reading this many from the cache.
const READS_PER_VALUE: usize = 4;

/// `gram` has claimed `cache`, and has again on return.
pub fn solve(smo: &mut Smo, gram: &mut Gram, cache: &mut Cache, tolerance: f64) {
    let size = gram.rows().len();
    if size <= WHOLE {
        return smo.solve(gram.whole(), tolerance);
    }
    let (mut recent, mut reads) = (Vec::new(), 0);
    while let Some((gain, loss)) = Some(smo.extremes()).filter(|(gain, loss)| gain - loss >= tolerance) {
        let unsettled = |&row: &usize| (smo.gain(row) >= loss) | (smo.loss(row) <= gain);
        let count = (0..size).filter(unsettled).count();
        let mut spare = cache.spare(count).filter(|_| reads > READS_PER_VALUE * count * count);
        let pays = spare.is_some() || cache.overflowed || gram.kernel == Kernel::Linear;
        let (moved, changes) = if pays && (count as f64) < SHRUNK * size as f64 {
            let rows: Vec<usize> = (0..size).filter(unsettled).collect();
            let (mut part, own) = (gram.part(&rows), spare.as_mut().unwrap_or(cache));
            part.claim(own);
            let moves = solve_part(smo, &rows, &mut part, own, tolerance);
            if spare.is_none() {
                gram.claim(cache);
            }
            reads = 0;
            moves
        } else {
            let rows = working_set(smo, &mut recent, (gain, loss));
            solve_part(smo, &rows, &mut gram.block(&rows, cache), cache, tolerance.max(REFINEMENT * (gain - loss)))
        };
        // The steps have run out, or what is left of the gap is rounding.
        if moved.is_empty() {
            return;
        }
        reads += moved.len() * size;
        let sums = gram.combine(&moved, &changes, cache, |row| smo.is_free(row));
        smo.residuals.iter_mut().zip(sums).for_each(|(residual, sum)| *residual -= sum);
    }
}

/// The rows that moved, and how far.
fn solve_part(
    smo: &mut Smo,
    rows: &[usize],
    gram: &mut Gram,
    cache: &mut Cache,
    tolerance: f64,
) -> (Vec<usize>, Vec<f64>) {
    let mut part = smo.part(rows);
    solve(&mut part, gram, cache, tolerance);
    smo.adopt(rows, &part)
}

/// The rows that most want to rise and to fall. Support vectors among the `recent` ones stay for another round: without
/// them the rounds undo each other, and take ten times as long.
fn working_set(smo: &Smo, recent: &mut Vec<usize>, (gain, loss): (f64, f64)) -> Vec<usize> {
    let mut rows: Vec<usize> =
        recent.drain(..).filter(|&row| smo.coefficients[row] != 0.0).take(WORKING_SET / 2).collect();
    let (size, each) = (smo.coefficients.len(), (WORKING_SET - rows.len()) / 2);
    let sides = [widest(size, each, |row| smo.gain(row) - loss), widest(size, each, |row| gain - smo.loss(row))];
    recent.extend((0..each).flat_map(|place| sides.iter().filter_map(move |side| side.get(place))));
    rows.extend(&*recent);
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// Up to `count` rows with the widest positive gaps.
fn widest(size: usize, count: usize, gap: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut gaps: Vec<(f64, usize)> = (0..size).map(|row| (gap(row), row)).filter(|&(gap, _)| gap > 0.0).collect();
    if gaps.len() > count {
        gaps.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
    gaps.iter().take(count).map(|&(_, row)| row).collect()
}
