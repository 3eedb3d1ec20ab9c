//! Pixels' answers, as one value for each and a few sums.

use crate::State;
use sg_core::{Result, Rows, ensure};

/// What is recorded so far.
pub struct Tally<'a> {
    /// For each pixel, its class's place or its number. A masked one keeps what it had.
    pub values: &'a mut [f32],
    /// How many pixels are in each state, and in each class if there are any.
    pub counts: &'a mut [u32],
    pub sizes: &'a mut [u32],
    /// The answers of the pixels that have one, summed.
    pub totals: &'a mut [f64],
}

/// `answers` has a row for each pixel that is not masked or, with `labels` from 1, for each superpixel. A row of NaN
/// could not be scored.
pub fn record(tally: Tally, states: &[u8], answers: &[f64], labels: Option<&[u32]>) -> Result<()> {
    let Tally { values, counts, sizes, totals } = tally;
    ensure!(values.len() >= states.len(), "there are more pixels than the strip has");
    let (answers, mut next, mut scored) = (Rows::new(answers, totals.len())?, 0, 0);
    for (pixel, (&state, value)) in states.iter().zip(values).enumerate() {
        if state != State::Kept as u8 {
            counts[usize::from(state)] += 1;
            continue;
        }
        let row = answers.row(labels.map_or(next, |labels| labels[pixel] as usize - 1));
        next += 1;
        if row[0].is_nan() {
            counts[State::Invalid as usize] += 1;
            continue;
        }
        let (mut best, mut top) = (0, row[0]);
        for (place, (total, &answer)) in totals.iter_mut().zip(row).enumerate() {
            *total += answer;
            (best, top) = std::hint::select_unpredictable(answer > top, (place, answer), (best, top));
        }
        *value = match sizes.get_mut(best) {
            Some(size) => {
                *size += 1;
                best as f32
            }
            None => top as f32,
        };
        scored += 1;
    }
    counts[State::Kept as usize] += scored;
    Ok(())
}
