//! Rows such as `Total`, which people add under a table and which are not samples.

use crate::dialect::is_blank;
use csv::ByteRecord;

const TOTALS: &[&str] =
    &["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "somme", "合计"];
/// These could be a grade or a category, so they count only in a column of sample names.
const STATISTICS: &[&str] =
    &["mean", "average", "avg", "median", "std", "stdev", "std dev", "sd", "mittelwert", "moyenne", "promedio"];
const NAME_HEADINGS: &[&str] = &["", "id", "sample", "sample id", "sample_id", "sample name", "name"];
const LONGEST_WORD: usize = 12;

pub struct Summaries {
    names_samples: Vec<bool>,
    /// Whether a word for a total heads rows in the middle of the table, where it is a value like any other.
    totals_are_values: bool,
}

fn is_among(cell: &[u8], words: &[&str]) -> bool {
    let cell = cell.trim_ascii();
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    word.len() <= LONGEST_WORD && words.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()))
}

impl Summaries {
    /// `rows` are the header and the first rows under it.
    pub fn new(rows: &[ByteRecord]) -> Self {
        let headings = rows.first().into_iter().flatten();
        let names_samples = headings.map(|cell| is_among(cell, NAME_HEADINGS)).collect();
        let mut summaries = Self { names_samples, totals_are_values: false };
        let from_first = rows.iter().skip(1).skip_while(|row| !summaries.holds(row));
        summaries.totals_are_values = !from_first.into_iter().all(|row| summaries.holds(row));
        summaries
    }

    pub fn holds(&self, row: &ByteRecord) -> bool {
        let Some((column, cell)) = row.iter().enumerate().find(|(_, cell)| !is_blank(cell)) else { return false };
        if self.names_samples.get(column) == Some(&true) {
            is_among(cell, TOTALS) || is_among(cell, STATISTICS)
        } else {
            !self.totals_are_values && is_among(cell, TOTALS)
        }
    }
}
