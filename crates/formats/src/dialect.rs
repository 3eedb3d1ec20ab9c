//! Works out a table's separator and header row from its first rows.

use crate::{number::Decimals, summary::Summaries};
use csv::{ByteRecord, Reader, ReaderBuilder};
use std::io::Read;

/// In order of preference: a table with semicolons or tabs may hold commas too, as decimal marks.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
pub const SAMPLE_ROWS: usize = 200;

pub struct Dialect {
    pub delimiter: u8,
    /// Rows above the header that are not blank.
    pub title_rows: usize,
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
    let splits = DELIMITERS.map(|delimiter| Split::new(head, delimiter, known));
    let best =
        splits.iter().filter(|split| split.width > 1).min_by_key(|split| (!split.regular, !split.named, split.header));
    let best = best.filter(|split| split.regular || split.named || split.delimiter == b',').unwrap_or(&splits[3]);
    let cells = best.rows.iter().skip(best.header + 1).flatten();
    Dialect {
        delimiter: best.delimiter,
        title_rows: best.header,
        decimals: Decimals::seen_in(cells, best.delimiter),
        summaries: Summaries::new(&best.rows[best.header.min(best.rows.len())..]),
    }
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
        let filled = |row: &ByteRecord| row.iter().filter(|cell| !is_blank(cell)).count();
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
        let numeric =
            |row: &ByteRecord| 2 * row.iter().filter(|cell| Decimals::EITHER.parse(cell).is_some()).count() > width;
        let named = named.filter(|&named| !rows[..named].iter().any(numeric));
        let header = named.or(first).unwrap_or(0);
        let body = &rows[header.min(rows.len())..];
        let regular = 10 * body.iter().filter(|row| row.len() == width).count() >= 7 * body.len();
        Self { delimiter, width, header, named: named.is_some(), regular, rows }
    }
}

/// The width that accounts for the most cells, so that a long preamble does not outvote a few wide rows.
fn usual_width(rows: &[ByteRecord]) -> usize {
    let cells_at = |width: usize| width * rows.iter().filter(|row| row.len() == width).count();
    rows.iter().map(ByteRecord::len).max_by_key(|&width| (cells_at(width), width)).unwrap_or(0)
}
