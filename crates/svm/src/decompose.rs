//! A problem too large for its kernel matrix is solved a part at a time, with the other coefficients held still.
//!
//! A part is usually a working set of the worst rows, whose effect on the others is then one matrix product. Once many
//! rows have settled at a bound, it is all the rest, with shorter kernel rows: that is shrinking (Joachims, 1999).

use crate::{Kernel, cache::Cache, gram::Gram, smo::Smo};

/// Up to this many rows are solved on their whole kernel matrix.
pub const WHOLE: usize = 1024;
/// A working set is solved to this share of the gap, since moving the other rows will undo finer work.
const REFINEMENT: f64 = 0.15;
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
        let is_unsettled = |&row: &usize| (smo.gain(row) >= loss) | (smo.loss(row) <= gain);
        let unsettled = (0..size).filter(is_unsettled).count();
        let mut spare = cache.spare(unsettled).filter(|_| reads > READS_PER_VALUE * unsettled * unsettled);
        let pays = spare.is_some() || cache.overflowed || gram.kernel == Kernel::Linear;
        let shrinks = pays && (unsettled as f64) < SHRUNK * size as f64;
        let (rows, settled) = match shrinks {
            true => (0..size).partition(is_unsettled),
            false => (working_set(smo, &mut recent, (gain, loss)), Vec::new()),
        };
        let mut part = smo.part(&rows);
        if shrinks {
            let (mut gram, cache) = (gram.part(&rows), spare.as_mut().unwrap_or(cache));
            gram.claim(cache);
            solve(&mut part, &mut gram, cache, tolerance);
        } else {
            part.solve(gram.block(&rows, cache).whole(), tolerance.max(REFINEMENT * (gain - loss)));
        }
        let (moved, changes) = smo.adopt(&rows, &part);
        if shrinks && spare.is_none() {
            // The part took the cache, so only the settled rows are worth computing.
            gram.claim(cache);
            let sums = gram.combine_at(&settled, &moved, &changes);
            settled.iter().zip(sums).for_each(|(&row, sum)| smo.residuals[row] -= sum);
            rows.iter().zip(part.residuals).for_each(|(&row, residual)| smo.residuals[row] = residual);
        } else {
            let sums = gram.combine(&moved, &changes, cache, |row| smo.is_free(row));
            smo.residuals.iter_mut().zip(sums).for_each(|(residual, sum)| *residual -= sum);
        }
        // The steps have run out, or what is left of the gap is rounding.
        if moved.is_empty() {
            return;
        }
        reads = if shrinks { 0 } else { reads + moved.len() * size };
    }
}

/// The rows that most want to rise and to fall. Support vectors among the `recent` ones stay for another round: without
/// them the rounds undo each other, and take ten times as long.
fn working_set(smo: &Smo, recent: &mut Vec<usize>, (gain, loss): (f64, f64)) -> Vec<usize> {
    let size = smo.coefficients.len();
    // A larger set needs fewer kernel rows in all, which outweighs its own cost where those are long.
    let most = (size / 24).clamp(256, 1024);
    let mut rows: Vec<usize> = recent.drain(..).filter(|&row| smo.coefficients[row] != 0.0).take(most / 2).collect();
    let each = (most - rows.len()) / 2;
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
