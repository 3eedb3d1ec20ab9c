//! Works out a table's separator and header row from its first rows.

use crate::{
    number::Decimals,
    spectra::words::names_axis,
    summary::{Summaries, heads_names},
};
use csv::{ByteRecord, Reader, ReaderBuilder};
use std::{collections::HashSet, io::Read};

/// In order of preference: a table with semicolons or tabs may hold commas too, as decimal marks.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
pub const SAMPLE_ROWS: usize = 200;
const FEWEST_BANDS: usize = 8;

#[derive(Clone)]
pub struct Dialect {
    pub delimiter: u8,
    /// Rows above the header that are not blank.
    pub title_rows: usize,
    /// In place of the header's own row, where that lacks a cell or has another above it.
    pub header: Option<ByteRecord>,
    pub decimals: Decimals,
    pub summaries: Summaries,
}

pub fn reader<R: Read>(source: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(1 << 16)
        .from_reader(source)
}

pub fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

/// The cells up to the last one that is not blank.
pub fn used_width(record: &ByteRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| is_blank(cell)).count()
}

/// `known` are column names that mark a row as the header.
pub fn sniff(head: &[u8], known: &[String]) -> Dialect {
    let possible =
        DELIMITERS.into_iter().filter(|&delimiter| delimiter == b',' || memchr::memchr(delimiter, head).is_some());
    let mut splits = Vec::from_iter(possible.map(|delimiter| Split::new(head, delimiter, known)));
    let best = (0..splits.len()).filter(|&at| splits[at].width > 1);
    let best = best.min_by_key(|&at| (!splits[at].regular, !splits[at].named, splits[at].header));
    let mut best =
        splits.swap_remove(best.filter(|&at| splits[at].regular || splits[at].named).unwrap_or(splits.len() - 1));
    if best.width == 1 && !best.named {
        best = Some(Split::new(head, b' ', known)).filter(Split::is_spaced_table).unwrap_or(best);
    }
    let rows = &best.rows[best.header.min(best.rows.len())..];
    let stacked = stacked_header(rows);
    let title_rows = best.header + usize::from(stacked.is_some());
    let header = stacked
        .or_else(|| lacks_corner(head, rows, best.delimiter).then(|| [&b""[..]].into_iter().chain(&rows[0]).collect()));
    let rows = &mut best.rows[title_rows..];
    if let Some(header) = &header {
        rows[0] = header.clone();
    }
    Dialect {
        delimiter: best.delimiter,
        title_rows,
        header,
        decimals: Decimals::seen_in(rows.iter().skip(1).flatten(), best.delimiter),
        summaries: Summaries::new(rows),
    }
}

fn filled(row: &ByteRecord) -> usize {
    row.iter().filter(|cell| !is_blank(cell)).count()
}

fn numbers(row: &ByteRecord) -> impl Iterator<Item = f64> {
    row.iter().filter_map(|cell| Decimals::EITHER.parse(cell))
}

/// One header from two rows: wavelengths under pixel numbers, or names that are merged down beside a shared title.
fn stacked_header(rows: &[ByteRecord]) -> Option<ByteRecord> {
    let [upper, lower, _, ..] = rows else { return None };
    let corner = lower.iter().position(|cell| !is_blank(cell))?;
    let is_axis = names_axis(&String::from_utf8_lossy(&lower[corner])) && {
        let bands = Vec::from_iter(numbers(lower));
        bands.len() >= FEWEST_BANDS && (bands.is_sorted_by(|a, b| a < b) || bands.is_sorted_by(|a, b| a > b))
    };
    let is_merged = upper.get(corner) == Some(&lower[corner]) && filled(lower) > filled(upper);
    let cells = lower.iter().enumerate().map(|(at, cell)| {
        upper.get(at).filter(|above| !is_blank(above) && (at == corner || is_blank(cell))).unwrap_or(cell)
    });
    (is_axis || is_merged).then(|| cells.collect())
}

/// R writes no heading over its row names.
fn lacks_corner(head: &[u8], rows: &[ByteRecord], delimiter: u8) -> bool {
    let [header, first, ..] = rows else { return false };
    let text = first.position().map_or(head, |at| head[at.byte() as usize..].trim_ascii_start());
    // The surplus cell could also be the last, or follow a decimal comma. R's quotes tell these apart.
    let is_clear =
        if heads_names(&header[0]) { text.starts_with(b"\"1\"") } else { delimiter != b',' || text.starts_with(b"\"") };
    let is_name = |cell: &[u8]| !cell.contains(&b'.') || Decimals::EITHER.parse(cell).is_none();
    let mut names = HashSet::new();
    is_clear
        && rows[1..].iter().all(|row| used_width(row) == header.len() + 1 && is_name(&row[0]) && names.insert(&row[0]))
}

/// The first rows as one delimiter divides them.
struct Split {
    delimiter: u8,
    rows: Vec<ByteRecord>,
    width: usize,
    header: usize,
    named: bool,
    /// Whether most rows under the header have the usual width.
    regular: bool,
}

impl Split {
    fn new(head: &[u8], delimiter: u8, known: &[String]) -> Self {
        let records = reader(head, delimiter).into_byte_records().map_while(Result::ok);
        let rows: Vec<ByteRecord> = records.filter(|row| used_width(row) > 0).take(SAMPLE_ROWS).collect();
        let width = usual_width(&rows);
        let fullest = rows.iter().filter(|row| row.len() == width).map(filled).max().unwrap_or(0);
        // A header's first cell may be blank, over row names.
        let could_be_header = |row: &ByteRecord| 2 * (filled(row) + usize::from(is_blank(&row[0]))) > fullest;
        let is_known = |cell: &[u8]| known.iter().any(|name| cell.trim_ascii().eq_ignore_ascii_case(name.as_bytes()));
        let named = rows.iter().position(|row| could_be_header(row) && row.iter().any(is_known));
        let first = rows
            .iter()
            .position(|row| could_be_header(row) && row.len() + 1 >= width.max(3))
            .or(rows.iter().position(could_be_header));
        // A known name that first shows under rows of numbers is a cell's value.
        let numeric = |row: &ByteRecord| 2 * numbers(row).count() > width;
        let named = named.filter(|&named| !rows[..named].iter().any(numeric));
        let header = named.or(first).unwrap_or(0);
        let body = &rows[header.min(rows.len())..];
        let regular = 10 * body.iter().filter(|row| row.len() == width).count() >= 7 * body.len()
            || lacks_corner(head, body, delimiter);
        Self { delimiter, width, header, named: named.is_some(), regular, rows }
    }

    /// One column of paths or names has spaces too, and so do columns that are lined up.
    fn is_spaced_table(&self) -> bool {
        let is_row =
            |row: &ByteRecord| filled(row) == used_width(row) && (self.named || 2 * numbers(row).count() >= self.width);
        self.regular && self.width > 1 && self.rows.iter().skip(self.header + 1).all(is_row)
    }
}

/// The width that accounts for the most cells, so that a long preamble does not outvote a few wide rows.
fn usual_width(rows: &[ByteRecord]) -> usize {
    let cells_at = |width: usize| width * rows.iter().filter(|row| row.len() == width).count();
    rows.iter().map(ByteRecord::len).max_by_key(|&width| (cells_at(width), width)).unwrap_or(0)
}
