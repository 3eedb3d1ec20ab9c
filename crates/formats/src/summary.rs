//! Rows that people add to a table and that are not samples: a `Total`, a row of units, the header again.

use crate::{dialect::is_blank, number::Decimals};
use csv::ByteRecord;

const TOTALS: &[&str] =
    &["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "somme", "合计"];
/// These could be a grade or a category, so they count only in a column of sample names.
const STATISTICS: &[&str] =
    &["mean", "average", "avg", "median", "std", "stdev", "std dev", "sd", "mittelwert", "moyenne", "promedio"];
const NAME_HEADINGS: &[&str] = &["", "id", "sample", "sample id", "sample_id", "sample name", "name"];
const LONGEST_WORD: usize = 12;

pub struct Summaries {
    /// The header, and a row of units under it.
    headings: Vec<ByteRecord>,
    names_samples: Vec<bool>,
    /// Whether a word for a total heads rows in the middle of the table, where it is a value like any other.
    totals_are_values: bool,
}

fn is_among(cell: &[u8], words: &[&str]) -> bool {
    let cell = cell.trim_ascii();
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    word.len() <= LONGEST_WORD && words.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()))
}

/// A row with no name and no number, which has text over the next row's many numbers.
fn are_units(row: &ByteRecord, next: &ByteRecord) -> bool {
    let is_number = |cell: &[u8]| Decimals::EITHER.parse(cell).is_some();
    let units = row.iter().zip(next).filter(|(unit, cell)| is_number(cell) && !is_blank(unit)).count();
    matches!(row[0].trim_ascii(), [] | [b'-'] | [b'(' | b'[', ..])
        && !row.iter().any(is_number)
        && 2 * units > next.len()
}

impl Summaries {
    /// `rows` are the header and the first rows under it.
    pub fn new(rows: &[ByteRecord]) -> Self {
        let names_samples = rows.first().into_iter().flatten().map(|cell| is_among(cell, NAME_HEADINGS)).collect();
        let has_units =
            matches!(rows, [header, units, next, ..] if is_among(&header[0], NAME_HEADINGS) && are_units(units, next));
        let headings = rows.iter().take(1 + usize::from(has_units)).cloned().collect();
        let mut summaries = Self { headings, names_samples, totals_are_values: false };
        let from_first = rows.iter().skip(summaries.headings.len()).skip_while(|row| !summaries.holds(row));
        summaries.totals_are_values = !from_first.into_iter().all(|row| summaries.holds(row));
        summaries
    }

    pub fn holds(&self, row: &ByteRecord) -> bool {
        if self.headings.contains(row) {
            return true;
        }
        let Some((column, cell)) = row.iter().enumerate().find(|(_, cell)| !is_blank(cell)) else { return false };
        if self.names_samples.get(column) == Some(&true) {
            is_among(cell, TOTALS) || is_among(cell, STATISTICS)
        } else {
            !self.totals_are_values && is_among(cell, TOTALS)
        }
    }
}
