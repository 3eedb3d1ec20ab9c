//! Rows that people add to a table and that are not samples: a `Total`, a row of units, the header again.

use crate::{dialect::is_blank, number::Decimals, spectra::words::names_axis};
use csv::ByteRecord;

const TOTALS: &[&str] =
    &["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "somme", "合计"];
/// These could be a grade or a category, so they count only in a column of sample names.
const MEANS: &[&str] = &["mean", "average", "avg", "median", "mittelwert", "moyenne", "promedio"];
/// And these could be a sample's name, so they count only beside another summary, or in the last row.
const STATISTICS: &[&str] = &[
    "std", "stdev", "std dev", "sd", "sem", "cv", "variance", "min", "max", "minimum", "maximum", "range", "count",
    "25%", "50%", "75%",
];
const NAME_HEADINGS: &[&str] = &["", "id", "sample", "sample id", "sample_id", "sample name", "name"];
const LONGEST_WORD: usize = 12;

#[derive(Clone)]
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
    // Most ids end in a digit, and no word does.
    word.len() <= LONGEST_WORD
        && !word.last().is_some_and(u8::is_ascii_digit)
        && words.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()))
}

/// Whether a column under this heading holds the names of samples. In a table that was turned, the axis heads it.
pub fn heads_names(cell: &[u8]) -> bool {
    is_among(cell, NAME_HEADINGS) || names_axis(&String::from_utf8_lossy(cell))
}

fn first_cell(row: &ByteRecord) -> Option<(usize, &[u8])> {
    row.iter().enumerate().find(|(_, cell)| !is_blank(cell))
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
        let header = rows.first().into_iter().flatten().enumerate();
        let names_samples =
            header.map(|(at, cell)| if at == 0 { heads_names(cell) } else { is_among(cell, NAME_HEADINGS) }).collect();
        let has_units =
            matches!(rows, [header, units, next, ..] if is_among(&header[0], NAME_HEADINGS) && are_units(units, next));
        let headings = rows.iter().take(1 + usize::from(has_units)).cloned().collect();
        let mut summaries = Self { headings, names_samples, totals_are_values: false };
        let from_first = rows.iter().skip(summaries.headings.len()).skip_while(|row| !summaries.holds(row));
        summaries.totals_are_values =
            !from_first.into_iter().all(|row| summaries.holds(row) || summaries.statistic(row).is_some());
        summaries
    }

    pub fn holds(&self, row: &ByteRecord) -> bool {
        if self.headings.contains(row) {
            return true;
        }
        let Some((column, cell)) = first_cell(row) else { return false };
        if self.names_samples.get(column) == Some(&true) {
            is_among(cell, TOTALS) || is_among(cell, MEANS)
        } else {
            !self.totals_are_values && is_among(cell, TOTALS)
        }
    }

    /// Whether a row that starts with this cell is a sample, whatever else it holds.
    pub fn rules_out(&self, first: &[u8]) -> bool {
        !is_blank(first)
            && self.headings.iter().all(|heading| heading.get(0) != Some(first))
            && ![TOTALS, MEANS, STATISTICS].iter().any(|words| is_among(first, words))
    }

    /// The name of a row that is a summary or a sample, as its neighbours decide.
    pub fn statistic<'a>(&self, row: &'a ByteRecord) -> Option<&'a [u8]> {
        let (column, cell) = first_cell(row)?;
        (self.names_samples.get(column) == Some(&true) && is_among(cell, STATISTICS)).then_some(cell)
    }
}
