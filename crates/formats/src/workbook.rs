//! One sheet of an xlsx workbook as tab-separated text, a line to a row, for the table reader.

use crate::{
    failure,
    table::{MOST_HELD_BYTES, UNSAVED, push_cell},
};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx};
use sg_core::{Error, Result, ensure};
use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Cursor, Read, Write},
};

const MOST_UNZIPPED_BYTES: u64 = 512 << 20;
/// Excel's own limits.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;
const MOST_DIGITS: usize = 255;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub struct Sheet {
    pub name: String,
    pub text: Vec<u8>,
    /// The other visible sheets that hold something, when none was asked for.
    pub others: Vec<String>,
}

fn damaged(error: impl ToString) -> Error {
    Error(format!("it is cut short, damaged or not an xlsx workbook ({})", error.to_string()))
}

/// The sheet of this name, or else the visible one with the most cells.
pub fn read(file: &[u8], wanted: Option<&str>) -> Result<Sheet> {
    let has_merges = survey(file)?;
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let eligible = sheets.iter().filter(|sheet| match wanted {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
    });
    let mut names = Vec::new();
    let mut largest: Option<(usize, &String, Vec<u8>)> = None;
    let mut room = MOST_HELD_BYTES;
    for sheet in eligible {
        let (cells, text) = sheet_text(&mut workbook, &sheet.name, room, has_merges)?;
        room = room.saturating_sub(text.len());
        names.extend((cells > 0).then(|| sheet.name.clone()));
        if largest.as_ref().is_none_or(|(most, ..)| cells > *most) {
            largest = Some((cells, &sheet.name, text));
        }
    }
    let Some((_, name, text)) = largest else {
        let all = workbook.sheet_names().join(", ");
        return Err(Error(format!("it has no sheet \"{}\"; its sheets are {all}", wanted.unwrap_or("to read"))));
    };
    names.retain(|other| other != name);
    Ok(Sheet { name: name.clone(), text, others: names })
}

/// Looks for the tag of merged cells in what is written to it.
#[derive(Default)]
struct MergeFinder {
    recent: Vec<u8>,
    found: bool,
}

impl Write for MergeFinder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const TAG: &[u8] = b"mergeCell";
        self.recent.drain(..self.recent.len().saturating_sub(TAG.len()));
        self.recent.extend_from_slice(bytes);
        self.found |= memchr::memmem::find(&self.recent, TAG).is_some();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Checks the unzipped size, by what the parts claim and then by what they hold. Says whether any cells may be merged,
/// since listing those takes another pass through a sheet.
fn survey(file: &[u8]) -> Result<bool> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).map_err(damaged)?;
    let (mut total, mut merges) = (0u64, MergeFinder::default());
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let claimed = part.size();
        total = total.saturating_add(claimed);
        ensure!(
            total <= MOST_UNZIPPED_BYTES,
            "a workbook may unzip to {} MB, and this one is larger; save the sheet as CSV",
            MOST_UNZIPPED_BYTES >> 20
        );
        if io::copy(&mut part.take(claimed + 1), &mut merges).map_err(damaged)? != claimed {
            return Err(damaged("a part is not of the size that it claims"));
        }
    }
    Ok(merges.found)
}

/// Also gives the number of cells that hold something.
fn sheet_text(workbook: &mut Workbook, name: &str, room: usize, has_merges: bool) -> Result<(usize, Vec<u8>)> {
    let too_large = || failure(format!("its cells take more than {} MB; save the sheet as CSV", MOST_HELD_BYTES >> 20));
    let merges = if has_merges { workbook.merge_cells_by_sheet_name(name).map_err(damaged)? } else { Vec::new() };
    let merged_to: HashMap<_, _> = merges.iter().map(|range| (range.start, range.end.0)).collect();
    let digits = padded_cells(workbook, name)?;
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    // Each row's number, last column and text.
    let mut rows: Vec<(u32, u32, Vec<u8>)> = Vec::new();
    // The present row by column: a cell's text, and the last row that it is merged down to.
    let mut present: BTreeMap<u32, (String, u32)> = BTreeMap::new();
    let (mut cells, mut held, mut bytes, mut last) = (0, 0, 0, None::<(u32, u32)>);
    loop {
        let cell = reader.next_cell_with_formula_metadata().map_err(damaged)?;
        let (text, (row, column)) = match cell {
            None => (String::new(), (MOST_ROWS, 0)),
            Some(cell) => {
                let text = match (&cell.value, digits.get(&cell.pos)) {
                    (DataRef::Empty, _) if cell.formula.is_some() => UNSAVED.into(),
                    (DataRef::Float(number), Some(&digits)) => format!("{number:0digits$}"),
                    (value, _) => text_of(value),
                };
                if text.is_empty() {
                    continue;
                }
                if last >= Some(cell.pos) || cell.pos.0 >= MOST_ROWS || cell.pos.1 >= MOST_COLUMNS {
                    return Err(damaged("a cell is out of place"));
                }
                (text, cell.pos)
            }
        };
        if let Some((ended, _)) = last.filter(|last| last.0 != row) {
            let (mut line, mut last_column) = (Vec::new(), 0);
            for (&column, (text, _)) in &present {
                line.resize(line.len() + (column - last_column) as usize, b'\t');
                push_cell(&mut line, text.as_bytes());
                last_column = column;
            }
            held += line.len();
            bytes = held;
            rows.push((ended, last_column, line));
            present.retain(|_, (_, end)| *end >= row);
        }
        if bytes > room {
            return Err(too_large());
        }
        if row == MOST_ROWS {
            break;
        }
        bytes += text.len();
        present.entry(column).or_insert((text, *merged_to.get(&(row, column)).unwrap_or(&row)));
        (cells, last) = (cells + 1, Some((row, column)));
    }
    let width = rows.iter().map(|row| row.1).max().unwrap_or(0);
    let (mut text, mut lines) = (Vec::new(), 0);
    for (row, last_column, line) in rows {
        text.resize(text.len() + (row - lines) as usize, b'\n');
        text.extend(line);
        text.resize(text.len() + (width - last_column) as usize, b'\t');
        lines = row;
        if text.len() > room {
            return Err(too_large());
        }
    }
    text.push(b'\n');
    Ok((cells, text))
}

/// The cells with a format such as `000`, and how many digits each shows.
fn padded_cells(workbook: &mut Workbook, name: &str) -> Result<HashMap<(u32, u32), usize>> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let digits_of = |style: &Style| {
        let code = &style.number_format.as_ref()?.format_code;
        ((2..=MOST_DIGITS).contains(&code.len()) && code.bytes().all(|byte| byte == b'0')).then_some(code.len())
    };
    let digits = Vec::from_iter(reader.styles().iter().map(digits_of));
    let mut cells = HashMap::new();
    if digits.iter().any(Option::is_some) {
        while let Some((row, column, style)) = reader.next_style_id().map_err(damaged)? {
            cells.extend(digits.get(style).copied().flatten().map(|digits| ((row, column), digits)));
        }
    }
    Ok(cells)
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(time) if time.is_datetime() && (1.0..3e6).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            text.trim_end_matches(" 00:00:00").into()
        }
        DataRef::DateTime(time) => time.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
