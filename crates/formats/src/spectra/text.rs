//! One spectrum as columns of text, under any preamble: Ocean Optics, NIRscan, InnoSpectra, DPT, and plain exports.
//! The data is found by its shape, since the preamble is in the operator's language and encoding.

use super::{
    HEAD_BYTES, INTERFEROGRAM, MOST_BANDS, Quantity, Spectra, Spectrum, Unit, check_bands,
    words::{is_auxiliary, mentions, names_axis, names_reference, quantity_in, unit_in},
};
use crate::{decoded, number::Decimals};
use sg_core::{Error, Result, ensure};
use std::io::Read;

/// The axis, the dark, reference and sample signals, and what is worked out from them.
const MOST_COLUMNS: usize = 7;
const LONGEST_LINE: usize = 400;
const PREAMBLE_LINES: usize = 200;
const FEWEST_ROWS: usize = 3;
const LOWEST_BAND: f64 = 100.0;
/// More rows than any list of coefficients in a preamble has.
const SECOND_BLOCK_ROWS: usize = 10;
/// Ocean Optics puts this before the data, in any language, and in most of its programs after it too.
const OCEAN_MARK: &str = ">>>>>";
/// What the first two lines of an Ocean Optics, NIRscan or InnoSpectra file say.
const OPENINGS: &[&str] = &["spectrasuite", "ooibase", "jaz data", ".txt node", "host date-time", "scan config info"];
/// An instrument's last band lies this close to the end of the range that was asked of it, in nm.
const END_TOLERANCE: f64 = 15.0;

pub fn text_of(file: &[u8]) -> String {
    let mut bytes = Vec::new();
    decoded(file).read_to_end(&mut bytes).expect("reading from memory cannot fail");
    let text = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text }
}

/// The lines that are not blank, with their numbers.
pub fn lines_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let lines = ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]);
    (1..).zip(lines).filter(|(_, line)| !line.trim_start().is_empty())
}

fn cells_of(line: &str) -> Vec<&str> {
    let line = line.trim_matches([' ', '\x1a']);
    // Searching for each separator costs more than all the rest, so one pass rules most of them out.
    let bit = |byte: u8| 1u128 << (byte & 127);
    let seen = line.bytes().fold(0, |seen, byte| seen | bit(byte));
    let has = |text: &str| text.bytes().all(|byte| seen & bit(byte) != 0) && line.contains(text);
    let separator = ["\t", ";", "|", "\",\"", ", "].into_iter().find(|separator| has(separator));
    let spaced = || has(" ") && line.split_whitespace().all(|cell| value_of(cell.trim_matches('"')).is_some());
    let mut cells: Vec<&str> = match separator {
        None if spaced() => line.split_whitespace().collect(),
        Some(separator) if separator.len() > 1 => line.split(separator).collect(),
        _ => line.split([char::from(separator.map_or(b',', |separator| separator.as_bytes()[0]))]).collect(),
    };
    cells.iter_mut().for_each(|cell| *cell = cell.trim().trim_matches('"'));
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}

/// NaN for the ways in which programs write that there is no value.
fn value_of(cell: &str) -> Option<f64> {
    const NONE: &[&str] = &["", "nan", "#nan", "na", "n/a", "#n/a", "inf", "infinity", "∞", "\u{fffd}", "非數值"];
    let is_none = || {
        let word = cell.trim_start_matches(['-', '+']).to_ascii_lowercase();
        NONE.contains(&word.as_str()) || ["1.#", "1,#", "nan("].iter().any(|start| word.starts_with(start))
    };
    Decimals::EITHER.parse(cell.as_bytes()).or_else(|| is_none().then_some(f64::NAN))
}

/// The commonest line, read without splitting it: two numbers around one separator, with a decimal point.
fn plain_pair(line: &str) -> Option<[f64; 2]> {
    let (band, length) = fast_float2::parse_partial::<f64, _>(line).ok()?;
    let value: f64 = fast_float2::parse(line[length..].strip_prefix([',', '\t', ';', ' '])?).ok()?;
    (band.is_finite() && value.is_finite() && line.len() <= LONGEST_LINE && line.bytes().any(|byte| byte == b'.'))
        .then_some([band, value])
}

/// Lines of numbers that follow each other and have as many each.
#[derive(Clone)]
struct Block {
    columns: Vec<Vec<f64>>,
    /// The numbers of its first and last lines.
    lines: [usize; 2],
    /// Whether a decimal point was seen, and a decimal comma.
    marks: [bool; 2],
    /// Whether commas divide it into whole numbers, so that some of them could be decimal marks.
    could_be_split: bool,
}

impl Block {
    fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// Whether a column runs one way, but for the overlaps of spliced detectors, or for decimals that are split off.
    fn is_axis(&self, column: usize) -> bool {
        let steps = || self.columns[column].windows(2);
        let (up, down) = (steps().filter(|s| s[0] < s[1]).count(), steps().filter(|s| s[0] > s[1]).count());
        self.rows() >= FEWEST_ROWS
            && (10 * up.max(down) >= 9 * (self.rows() - 1)
                || self.could_be_split && up.min(down) == 0 && up.max(down) >= SECOND_BLOCK_ROWS)
    }

    fn is_numbered(&self) -> bool {
        let first = &self.columns[0];
        first.windows(2).all(|pair| (pair[1] - pair[0]).abs() == 1.0) && first.iter().any(|&band| band <= 1.0)
    }

    /// Its headings, after dropping a column of row or pixel numbers that stands before the axis.
    fn take_headings(&mut self, preamble: &[&str]) -> Vec<String> {
        let mut headings = headings_of(preamble, self.columns.len());
        let is_headed = headings.iter().any(|heading| !heading.is_empty());
        self.could_be_split &= !is_headed && self.columns.len() > 2;
        let could_be_bands = || self.is_numbered() && self.columns[1].iter().all(|&band| band >= LOWEST_BAND);
        let second_is_axis = self.is_axis(1) && (names_axis(&headings[1]) || could_be_bands());
        if self.columns.len() > 2 && second_is_axis && !names_axis(&headings[0]) && !self.could_be_split {
            self.columns.remove(0);
            // R gives its row names no heading.
            headings = if is_headed { headings.split_off(1) } else { headings_of(preamble, self.columns.len()) };
        }
        headings
    }
}

/// The longest block, and the first line of any other that is too long to be part of a preamble.
fn find_block(text: &str) -> (Option<Block>, Option<usize>) {
    let (mut longest, mut current, mut rival): (Option<Block>, Option<Block>, _) = (None, None, None);
    // Line 0 stands for the end, which closes the last block.
    for (number, line) in lines_of(text).chain([(0, "")]) {
        let open = current.as_mut().filter(|block| block.columns.len() == 2 && block.rows() < MOST_BANDS);
        if let Some((block, pair)) = open.and_then(|block| Some((block, plain_pair(line)?))) {
            block.columns.iter_mut().zip(pair).for_each(|(column, value)| column.push(value));
            (block.lines[1], block.could_be_split, block.marks[0]) = (number, false, true);
            continue;
        }
        let cells = if line.len() > LONGEST_LINE { Vec::new() } else { cells_of(line) };
        if number > 0 && line.len() <= LONGEST_LINE && (line.starts_with(['#', ';', '%']) || cells.is_empty()) {
            continue;
        }
        let mut row: Option<Vec<f64>> = cells.iter().map(|cell| value_of(cell)).collect();
        // A separator with nothing after it is how a missing value is written, unless the file breaks off there.
        let ends_blank = line.trim_end_matches(' ').ends_with([',', ';', '\t', '|']) && !text.ends_with(line);
        if let Some(row) = row.as_mut().filter(|_| ends_blank) {
            row.resize(row.len().max(current.as_ref().map_or(2, |block| block.columns.len())), f64::NAN);
        }
        let could_be_split =
            !cells.iter().any(|cell| cell.contains(['.', ','])) && line.contains(',') && !line.contains(", ");
        let most = if could_be_split { 2 * MOST_COLUMNS } else { MOST_COLUMNS };
        let row = row.filter(|row| (2..=most).contains(&row.len()) && row[0].is_finite());
        if let Some(ended) = current.take_if(|block| row.as_ref().is_none_or(|row| row.len() != block.columns.len())) {
            let is_longer = longest.as_ref().is_none_or(|block| ended.rows() > block.rows());
            let lesser = if is_longer { longest.replace(ended) } else { Some(ended) };
            rival = rival.or(lesser.filter(|block| block.rows() >= SECOND_BLOCK_ROWS).map(|block| block.lines[0]));
        }
        let Some(row) = row else { continue };
        let block = current.get_or_insert_with(|| Block {
            columns: vec![Vec::new(); row.len()],
            lines: [number; 2],
            marks: [false; 2],
            could_be_split,
        });
        block.lines[1] = number;
        block.could_be_split &= could_be_split;
        block.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        for (seen, mark) in block.marks.iter_mut().zip(['.', ',']) {
            *seen = *seen || cells.iter().any(|cell| cell.contains([mark]) && !cell.contains('#'));
        }
        if block.rows() > MOST_BANDS {
            return (current, None);
        }
    }
    (longest.filter(|block| block.is_axis(0)), rival)
}

/// The lines above a block, nearest first.
fn preamble_of<'a>(text: &'a str, block: &Block) -> Vec<&'a str> {
    let above = lines_of(text).take_while(|(number, _)| *number < block.lines[0]);
    let near = above.filter(|(number, line)| number + PREAMBLE_LINES >= block.lines[0] && line.len() <= LONGEST_LINE);
    near.map(|(_, line)| line).collect::<Vec<_>>().into_iter().rev().collect()
}

/// Each column's heading: the cells of up to two lines just above the block, as for a name and a unit.
fn headings_of(preamble: &[&str], width: usize) -> Vec<String> {
    let cells = |line: &&str| -> Option<Vec<String>> {
        let line = line.trim_start_matches(['#', '%']);
        let splits = [cells_of(line), line.split_whitespace().map(|cell| cell.trim_matches('"')).collect()];
        Some(splits.into_iter().find(|cells| cells.len() == width)?.into_iter().map(String::from).collect())
    };
    let mut rows: Vec<_> = preamble.iter().take(2).map_while(cells).collect();
    if rows.first().is_none_or(|units| !units[0].starts_with(['[', '(']) && units[0] != "nm") {
        rows.truncate(1);
    }
    (0..width).map(|column| Vec::from_iter(rows.iter().rev().map(|row| row[column].as_str())).join(" ")).collect()
}

/// The column of the finished spectrum. None where the columns are several samples, which makes the file a table.
fn finished_column(columns: &[Vec<f64>], headings: &[String]) -> Option<(usize, Option<Quantity>)> {
    let quantities: Vec<_> = headings.iter().map(|heading| quantity_in(heading)).collect();
    if columns.len() == 2 {
        return Some((1, quantities[1]));
    }
    // Cary gives each sample its own axis.
    if names_axis(&headings[0]) && headings[1..].contains(&headings[0]) {
        return None;
    }
    // Jaz heads its columns W, D, R, S and P, for processed.
    if headings[0] == "W" {
        let column_of = |letter| headings.iter().position(|heading| heading == letter);
        return column_of("P").map(|column| (column, None)).or(column_of("S").map(|at| (at, Some(Quantity::Counts))));
    }
    let is_finished = |&column: &usize| {
        quantities[column].is_some_and(|quantity| quantity != Quantity::Counts) && !is_auxiliary(&headings[column])
    };
    let finished: Vec<usize> = (1..columns.len()).filter(is_finished).collect();
    let samples: Vec<usize> = (1..columns.len()).filter(|&column| !names_reference(&headings[column])).collect();
    let beside_signals = quantities[1..].contains(&Some(Quantity::Counts))
        || headings[1..].iter().any(|heading| is_auxiliary(heading))
        || finished.len() == columns.len() - 1;
    match finished[..] {
        [first, ref rest @ ..] if beside_signals && rest.iter().all(|&at| quantities[at] != quantities[first]) => {
            Some((first, quantities[first]))
        }
        _ => {
            worked_out_column(columns, &samples).or((samples.len() == 1).then(|| (samples[0], Some(Quantity::Counts))))
        }
    }
}

/// Whatever the headings say: a column that is the ratio of two others, less a dark one, or that ratio's absorbance.
/// It is one of `samples`, since a reference is such a ratio too.
fn worked_out_column(columns: &[Vec<f64>], samples: &[usize]) -> Option<(usize, Option<Quantity>)> {
    type Form = fn(f64) -> f64;
    const PROBES: usize = 20;
    let rows = columns[0].len();
    let probes = || (0..PROBES).map(|probe| probe * rows / PROBES);
    let width = if rows >= PROBES { columns.len() } else { 0 };
    let others = move |taken: [usize; 3]| (1..width).filter(move |column| !taken.contains(column));
    let forms: [(Form, _); 3] =
        [(|ratio| -ratio.log10(), Some(Quantity::Absorbance)), (|ratio| ratio, None), (|ratio| 100.0 * ratio, None)];
    let mut fits = Vec::new();
    for (result, sample) in others([0; 3]).flat_map(|result| others([result; 3]).map(move |sample| (result, sample))) {
        for white in others([result, sample, 0]) {
            for dark in others([result, sample, white]).map(Some).chain([None]) {
                let less_dark =
                    |column: usize, row: usize| columns[column][row] - dark.map_or(0.0, |at| columns[at][row]);
                for (form, quantity) in forms {
                    let agrees = |&row: &usize| {
                        (form(less_dark(sample, row) / less_dark(white, row)) / columns[result][row] - 1.0).abs() < 1e-3
                    };
                    fits.extend((4 * probes().filter(agrees).count() >= 3 * PROBES).then_some((result, quantity)));
                }
            }
        }
    }
    // A ratio times its reference is the sample, so several columns may fit; signals are the larger.
    let size = |column: usize| probes().map(|row| columns[column][row].abs()).sum::<f64>();
    fits.into_iter().filter(|fit| samples.contains(&fit.0)).min_by(|a, b| size(a.0).total_cmp(&size(b.0)))
}

fn is_ocean(line: &str) -> bool {
    line.starts_with(OCEAN_MARK)
}

pub fn recognises(head: &[u8]) -> bool {
    let text = text_of(head);
    let whole_lines = if head.len() < HEAD_BYTES { text.len() } else { text.rfind(['\n', '\r']).unwrap_or(0) };
    is_spectrum(&text, find_block(&text[..whole_lines]).0)
}

/// `recognises` and `read` of a whole file, which is then parsed only once.
pub fn read_if_recognised(file: &[u8]) -> Option<Result<Spectra>> {
    let text = text_of(file);
    let found = find_block(&text);
    is_spectrum(&text, found.0.clone()).then(|| read_found(text, found))
}

fn is_spectrum(text: &str, block: Option<Block>) -> bool {
    let Some(mut block) = block else { return is_only_preamble(text) };
    let headings = block.take_headings(&preamble_of(text, &block));
    let names_samples = headings[0].eq_ignore_ascii_case("id") || mentions(&headings[0], &["sample", "_id"]);
    let are_ids = names_samples && !headings[0].contains(':') && block.columns[0].iter().all(|id| id.fract() == 0.0);
    let is_one_spectrum =
        || block.columns.len() <= MOST_COLUMNS && finished_column(&block.columns, &headings).is_some();
    block.could_be_split || (!are_ids && is_one_spectrum())
}

/// An instrument's opening lines, and no row of a table under them.
fn is_only_preamble(text: &str) -> bool {
    let is_row = |line: &str| {
        cells_of(line).into_iter().filter_map(value_of).filter(|value| value.is_finite()).count() > MOST_COLUMNS
    };
    lines_of(text).take(2).any(|(_, line)| mentions(line, OPENINGS)) && !lines_of(text).any(|(_, line)| is_row(line))
}

pub fn read(file: &[u8]) -> Result<Spectra> {
    let text = text_of(file);
    let found = find_block(&text);
    read_found(text, found)
}

fn read_found(text: String, (block, rival): (Option<Block>, Option<usize>)) -> Result<Spectra> {
    ensure!(block.is_some() || !is_only_preamble(&text), "it is cut short: it ends before its spectrum; copy it again");
    let mut block = block.ok_or(Error("its first column is not an axis that runs one way".into()))?;
    check_bands(block.rows())?;
    let preamble = preamble_of(&text, &block);
    let width = block.columns.len();
    let headings = block.take_headings(&preamble);
    ensure!(
        !block.could_be_split,
        "line {} has {width} whole numbers under no headings, so its commas could be decimal marks too; export it with decimal points or semicolons, or head each column",
        block.lines[0]
    );
    check_whole(&text, &block, &preamble)?;
    if let Some(line) = rival {
        let first = block.lines[0];
        return Err(Error(format!(
            "it has numbers from line {first} and from line {line}; keep one spectrum in a file"
        )));
    }
    ensure!(
        block.marks != [true; 2],
        "its numbers have both points and commas, so either could mark thousands; write them with one decimal mark"
    );
    let is_numbered = block.is_numbered();
    ensure!(!(is_numbered && is_interferogram(&block.columns[1])), "{INTERFEROGRAM}");

    let (column, quantity) =
        finished_column(&block.columns, &headings).ok_or(Error("none of its columns is a finished spectrum".into()))?;
    // A line that holds little but the word, as `Reflectance` or `Y units: %T`, says what the values are.
    let stated = || {
        let said = preamble.iter().take(3).filter(|line| line.len() < 24 && !line.contains(['_', '.']));
        said.filter_map(|line| quantity_in(line)).find(|&quantity| quantity != Quantity::Counts)
    };
    let ocean_unit = preamble.iter().any(|line| is_ocean(line)).then(|| {
        let mode = preamble.iter().find(|line| mentions(line, &["axis mode"]));
        mode.and_then(|line| unit_in(line)).unwrap_or(Unit::Nanometres)
    });
    let unit = unit_in(&headings[0]).or(ocean_unit).filter(|_| !is_numbered);
    let mut found = Spectra::default();
    if width > 2 {
        let place = column + 1 + width - block.columns.len();
        found.choice = Some(format!("column {place} of {width}, \"{}\"", headings[column]));
    }
    let (axis, values) = (block.columns[0].clone(), block.columns[column].clone());
    found.push(Spectrum { axis, values, unit, quantity: quantity.or_else(stated) })?;
    Ok(found)
}

/// An interferogram swings both ways, far beyond its usual size, at its centre burst.
fn is_interferogram(values: &[f64]) -> bool {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let usual = values.iter().map(|value| (value - mean).abs()).sum::<f64>() / values.len() as f64;
    [1.0, -1.0].iter().all(|side| values.iter().any(|value| side * (value - mean) > 20.0 * usual))
}

/// Fails if a line that should be data breaks the block off, or the preamble says that there should be more.
fn check_whole(text: &str, block: &Block, preamble: &[&str]) -> Result<()> {
    let axis = &block.columns[0];
    let (rows, last) = (axis.len(), axis[axis.len() - 1]);
    let first_number = |line: &str| {
        value_of(line.trim_start().split([' ', '\t', ';', ',', '|']).next().filter(|cell| !cell.is_empty())?)
    };
    let above = lines_of(text).take_while(|(number, _)| *number < block.lines[0]).last();
    let below = Vec::from_iter(lines_of(text).skip_while(|(number, _)| *number <= block.lines[1]).take(2));
    let continues = |line: &str| {
        first_number(line).is_some_and(|band| (band - axis[0]).abs() <= 2.0 * (axis[1] - axis[0]).abs() + 1.0)
    };
    let broken = below.iter().any(|(_, line)| first_number(line).is_some()).then(|| below[0]);
    let two_above = preamble.iter().take(2).any(|line| continues(line));
    if let Some((number, line)) = broken.or(above.filter(|_| two_above && axis[0] > 10.0)) {
        let shown: String = line.trim().chars().take(40).collect();
        return Err(Error(format!("line {number} is cut short or not a row of numbers: \"{shown}\"; correct it")));
    }
    let closed = below.first().is_some_and(|(_, line)| is_ocean(line));
    let above_mark = preamble.iter().skip_while(|line| !is_ocean(line)).nth(1).filter(|_| !closed);
    let pixels = above_mark
        .filter(|line| mentions(line, &["xel"]))
        .and_then(|line| Decimals::EITHER.parse(line.rsplit(':').next()?.as_bytes()));
    if let Some(pixels) = pixels {
        ensure!(rows as f64 >= pixels, "it is cut short: it states {pixels} pixels and has {rows}; copy it again");
    }
    let end_line = preamble.iter().find(|line| line.to_lowercase().starts_with("end wavelength"));
    if let Some(end) = end_line.and_then(|line| Decimals::EITHER.parse(cells_of(line).get(1)?.as_bytes())) {
        let reached = last.max(axis[0]);
        ensure!(reached >= end - END_TOLERANCE, "it is cut short: it ends at {reached} nm, not {end}; copy it again");
    }
    Ok(())
}
