//! The streaming reader of delimited text, for training and for scoring.

use crate::{
    decoded,
    dialect::{self, Dialect, SAMPLE_ROWS, is_blank, used_width},
    digits::LANES,
    failure,
    feed::{Feed, MOST_ROW_BYTES},
    number::Decimals,
    plain::PlainLine,
};
use csv::ByteRecord;
use multiversion::multiversion;
use sg_core::{Error, Result, ensure};
use std::{
    borrow::Cow,
    io::{Cursor, Read},
    ops::Range,
};

const MOST_COLUMNS: usize = 100_000;
/// For a table that cannot be streamed: a sheet, or one with samples in columns.
pub const MOST_HELD_BYTES: usize = 256 << 20;
const MOST_RESERVED: usize = 1 << 20;
const RECENT_TEXTS: usize = 512;
const HEAD_BYTES: u64 = 1 << 18;
/// What a sheet's text has for a formula that was never worked out.
pub(crate) const UNSAVED: &str = "#UNSAVED!";

pub struct Table {
    reader: csv::Reader<Feed>,
    record: ByteRecord,
    pub dialect: Dialect,
    /// Trimmed, without blank cells at the end.
    pub header: Vec<String>,
    header_cells: usize,
    after_summary: bool,
    /// The next row and its line, when it had to be read early.
    ahead: Option<(u32, ByteRecord)>,
}

/// Something wrong with one row, which does not stop the others from being read.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub row: usize,
    pub column: Option<usize>,
    pub problem: String,
}

/// Which columns to read as what. A column may be in several lists.
#[derive(Default)]
pub struct Columns {
    /// A cell that is not a number is a fault.
    pub numbers: Vec<usize>,
    /// Given as text, and as a number where the cell is one. A cell that is not UTF-8 is a fault.
    pub texts: Vec<usize>,
    /// The same, but never a fault.
    pub notes: Vec<usize>,
}

/// Cells row by row, with NaN for those that are not numbers.
#[derive(Default)]
pub struct Batch {
    pub lines: Vec<u32>,
    pub numbers: Vec<f64>,
    /// `texts`, then `notes`, of each row, run together; and where each ends, in UTF-16 units.
    pub text: String,
    pub text_ends: Vec<u32>,
    /// For each, its own place or that of an earlier cell with the same text, so that the two can share a string.
    pub text_sources: Vec<u32>,
    /// Some texts seen, by a hash: the cell's place, and its bytes in `text`.
    recent: Vec<(u32, Range<usize>)>,
    pub text_numbers: Vec<f64>,
    /// The first fault of each row that has one.
    pub faults: Vec<Fault>,
    /// The lines of rows that were passed over: totals, units, and the header again.
    pub skipped: Vec<u32>,
}

impl Batch {
    fn push_text(&mut self, text: &str) {
        self.recent.resize(RECENT_TEXTS, (u32::MAX, 0..0));
        let hash = text.bytes().rev().take(8).fold(text.len(), |hash, byte| hash.wrapping_mul(31) + usize::from(byte));
        let (source, bytes) = &mut self.recent[hash % RECENT_TEXTS];
        if *source == u32::MAX || self.text[bytes.clone()] != *text {
            (*source, *bytes) = (self.text_ends.len() as u32, self.text.len()..self.text.len() + text.len());
        }
        self.text_sources.push(*source);
        let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        self.text.push_str(text);
        self.text_ends.push(self.text_ends.last().unwrap_or(&0) + units as u32);
    }

    /// Finishes the row whose numbers were just added, reading those that are still NaN.
    fn finish_row<'a>(
        &mut self,
        line: u32,
        columns: &Columns,
        decimals: Decimals,
        misfit: Option<String>,
        cell: impl Fn(usize) -> &'a [u8],
    ) {
        let numbers = &mut self.numbers[self.lines.len() * columns.numbers.len()..];
        let mut first_bad = None;
        for (values, places) in numbers.chunks_mut(LANES).zip(columns.numbers.chunks(LANES)) {
            if !values.iter().fold(false, |any, value| any | value.is_nan()) {
                continue;
            }
            for (value, &column) in values.iter_mut().zip(places).filter(|(value, _)| value.is_nan()) {
                *value = decimals.parse(cell(column)).unwrap_or(f64::NAN);
                first_bad = first_bad.or(value.is_nan().then_some(column));
            }
        }
        let fault = misfit
            .map(|problem| (None, problem))
            .or_else(|| first_bad.map(|at| (Some(at), unreadable(cell(at)).unwrap_or_else(|| not_a_number(cell(at))))))
            .or_else(|| columns.texts.iter().find_map(|&at| Some((Some(at), unreadable(cell(at))?))));
        for &column in columns.texts.iter().chain(&columns.notes) {
            self.push_text(&text_of(cell(column)));
            self.text_numbers.push(decimals.parse(cell(column)).unwrap_or(f64::NAN));
        }
        self.faults.extend(fault.map(|(column, problem)| Fault { row: self.lines.len(), column, problem }));
        self.lines.push(line);
    }
}

/// Says whether the next line was a plain one that is surely a sample of the right width, and so was read.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn read_plain_row(table: &mut Table, columns: &Columns, batch: &mut Batch, scratch: &mut Vec<u32>) -> Result<bool> {
    let (line, decimals) = (table.next_line(), table.dialect.decimals);
    let feed = table.reader.get_mut();
    let text = feed.peek().map_err(|error| Error(format!("line {line}: {error}")))?;
    let Some(row) = text.strip_suffix(b"\n") else { return Ok(false) };
    let Some(row) = PlainLine::split(row, table.dialect.delimiter, scratch) else { return Ok(false) };
    let fits = row.width() >= table.header.len() && (table.header_cells..row.width()).all(|at| is_blank(row.cell(at)));
    if !fits || !table.dialect.summaries.rules_out(row.cell(0)) {
        return Ok(false);
    }
    row.usual_numbers(&columns.numbers, decimals.mark(), &mut batch.numbers);
    batch.finish_row(line as u32, columns, decimals, None, |column| row.cell(column));
    let bytes = text.len();
    feed.take_line(bytes);
    Ok(true)
}

/// Without the `'` that keeps a spreadsheet from running the text as a formula.
fn text_of(cell: &[u8]) -> Cow<'_, str> {
    fn bare(text: &str) -> &str {
        let text = text.trim();
        text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
    }
    str::from_utf8(cell)
        .map_or_else(|_| bare(&String::from_utf8_lossy(cell)).to_owned().into(), |text| bare(text).into())
}

/// Adds a cell to a line of tab-separated text.
pub(crate) fn push_cell(line: &mut Vec<u8>, cell: &[u8]) {
    let quoted = cell.iter().any(|byte| b"\t\";,|".contains(byte));
    line.extend(quoted.then_some(b'"'));
    for &byte in cell {
        line.push(if matches!(byte, b'\n' | b'\r') { b' ' } else { byte });
        line.extend((byte == b'"').then_some(byte));
    }
    line.extend(quoted.then_some(b'"'));
}

impl Table {
    /// Reads as far as the header. `known` are column names that help to tell it from a title.
    pub fn open(source: impl Read + 'static, known: &[String]) -> Result<Self> {
        let mut source = decoded(source);
        let mut head = Vec::new();
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let mut whole = false;
        while !whole
            && head.len() < MOST_ROW_BYTES
            && head.iter().filter(|byte| is_break(byte)).count() < SAMPLE_ROWS / 4
        {
            let wanted = HEAD_BYTES.max(head.len() as u64);
            whole = (source.by_ref().take(wanted).read_to_end(&mut head).map_err(failure)? as u64) < wanted;
        }
        ensure!(!head.iter().take(1024).any(|&byte| byte == 0), "it is not a text table; save it as CSV");
        let complete_rows = if whole { head.len() } else { head.iter().rposition(is_break).unwrap_or(0) };
        let dialect = dialect::sniff(&head[..complete_rows], known);
        Self::start(Feed::new(Cursor::new(head).chain(source)), dialect)
    }

    /// Opens a table again, without working out its dialect anew.
    pub fn reopen(source: impl Read + 'static, dialect: Dialect) -> Result<Self> {
        Self::start(Feed::new(decoded(source)), dialect)
    }

    fn start(feed: Feed, dialect: Dialect) -> Result<Self> {
        let mut table = Self {
            reader: dialect::reader(feed, dialect.delimiter),
            record: ByteRecord::new(),
            dialect,
            header: Vec::new(),
            header_cells: 0,
            after_summary: false,
            ahead: None,
        };
        for _ in 0..=table.dialect.title_rows {
            ensure!(table.next_record()?.is_some(), "it is empty");
        }
        table.record = table.dialect.header.clone().unwrap_or(table.record);
        let width = used_width(&table.record);
        ensure!(width <= MOST_COLUMNS, "a table may have {MOST_COLUMNS} columns, and this one has {width}");
        table.header = table.record.iter().take(width).map(|cell| text_of(cell).into_owned()).collect();
        table.header_cells = table.record.len();
        Ok(table)
    }

    fn next_line(&self) -> u64 {
        self.reader.position().line() + self.reader.get_ref().taken
    }

    /// Moves to the next row that is not blank, and gives its line.
    fn next_record(&mut self) -> Result<Option<u32>> {
        if let Some((line, record)) = self.ahead.take() {
            self.record = record;
            return Ok(Some(line));
        }
        loop {
            self.reader.get_mut().start_row();
            let before = self.next_line();
            let read = self.reader.read_byte_record(&mut self.record);
            if !read.map_err(|error| Error(format!("line {before}: {error}")))? {
                return Ok(None);
            }
            if self.record.iter().all(is_blank) {
                continue;
            }
            let end = self.next_line();
            let breaks =
                if end - before > 1 { self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count() } else { 0 };
            let line = (end - 1 - breaks as u64).max(before) as u32;
            ensure!(
                breaks == 0 || !self.swallowed_rows(),
                "line {line}: a quote (\") is opened and not closed; remove or double it"
            );
            return Ok(Some(line));
        }
    }

    /// Whether a quoted cell holds a line that looks like a row of the table.
    fn swallowed_rows(&self) -> bool {
        let is_row =
            |line: &[u8]| line.iter().filter(|&&byte| byte == self.dialect.delimiter).count() + 1 >= self.header.len();
        !self.header.is_empty() && self.record.iter().any(|cell| cell.split(|&byte| byte == b'\n').skip(1).any(is_row))
    }

    /// A row named `SD` or `Max` is a sample when samples are on both sides of it.
    fn is_summary(&mut self) -> Result<bool> {
        if self.dialect.summaries.statistic(&self.record).is_none() {
            return Ok(self.dialect.summaries.holds(&self.record));
        }
        let own = self.record.clone();
        let line = self.next_record()?;
        let next = std::mem::replace(&mut self.record, own);
        let is_other = |name| Some(name) != self.dialect.summaries.statistic(&self.record);
        let before_summary = line.is_none()
            || self.dialect.summaries.holds(&next)
            || self.dialect.summaries.statistic(&next).is_some_and(is_other);
        self.ahead = line.map(|line| (line, next));
        Ok(self.after_summary || before_summary)
    }

    /// Up to `rows` more rows; none at the end of the table.
    pub fn read(&mut self, rows: usize, columns: &Columns) -> Result<Batch> {
        let mut batch = Batch::default();
        batch.numbers.reserve(rows.saturating_mul(columns.numbers.len()).min(MOST_RESERVED));
        let mut scratch = Vec::new();
        while batch.lines.len() < rows {
            if self.ahead.is_none() && read_plain_row(self, columns, &mut batch, &mut scratch)? {
                self.after_summary = false;
                continue;
            }
            let Some(line) = self.next_record()? else { break };
            self.after_summary = self.is_summary()?;
            if self.after_summary {
                batch.skipped.push(line);
                continue;
            }
            let (cells, width) = (self.record.len(), self.header.len());
            let misfit = (cells < width || used_width(&self.record) > self.header_cells)
                .then(|| format!("has {cells} cells where the header has {width}"));
            let cell = |column: usize| self.record.get(column).unwrap_or_default();
            batch.numbers.extend(columns.numbers.iter().map(|_| f64::NAN));
            batch.finish_row(line, columns, self.dialect.decimals, misfit, cell);
        }
        Ok(batch)
    }

    /// The header and the remaining rows as tab-separated text, with a line for each column from `first` on.
    pub fn transposed(mut self, first: usize) -> Result<Vec<u8>> {
        let mut lines = vec![Vec::new(); self.header.len()];
        let mut bytes = 0;
        loop {
            for (column, line) in lines.iter_mut().enumerate() {
                push_cell(line, self.record.get(column).unwrap_or_default());
                line.push(b'\t');
            }
            bytes += self.record.as_slice().len() + lines.len();
            ensure!(
                bytes <= MOST_HELD_BYTES,
                "a table with samples in columns may take {} MB, and this one is larger; put its samples in rows",
                MOST_HELD_BYTES >> 20
            );
            let Some(line) = self.next_record()? else { return Ok(lines[first.min(lines.len())..].join(&b'\n')) };
            let (cells, width) = (self.record.len(), lines.len());
            ensure!(
                cells >= width && used_width(&self.record) <= width,
                "line {line} has {cells} cells where the header has {width}"
            );
        }
    }
}

fn unreadable(cell: &[u8]) -> Option<String> {
    let problem = match str::from_utf8(cell) {
        Ok(UNSAVED) => "is a formula with no saved value; open the workbook in a spreadsheet program and save it",
        Ok(_) => return None,
        Err(_) => "is not UTF-8 text; save the table as CSV UTF-8 or as xlsx",
    };
    Some(problem.into())
}

fn not_a_number(cell: &[u8]) -> String {
    let shown: String = text_of(cell).chars().take(40).collect();
    match Decimals::EITHER.parse(cell) {
        _ if shown.is_empty() => "is blank; fill it in or remove the row".into(),
        Some(_) => {
            format!("holds \"{shown}\", which could be a decimal or a thousand; write numbers without thousands marks")
        }
        None => format!("holds \"{shown}\", which is not a number; correct it or remove the row"),
    }
}
