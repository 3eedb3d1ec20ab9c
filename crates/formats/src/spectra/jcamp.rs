//! JCAMP-DX: blocks of `##LABEL= value` records, each from a `##TITLE` to an `##END`, perhaps within a linking block.

use super::{
    INTERFEROGRAM, MOST_BANDS, Quantity, Spectra, Spectrum, asdf, check_bands, even_axis,
    text::{lines_of, text_of},
    words::{mentions, quantity_in, unit_in},
};
use crate::number::Decimals;
use sg_core::{Error, Result, ensure};
use std::collections::HashMap;

const DEEPEST_NESTING: usize = 8;
const READ_LABELS: [&str; 14] = [
    "TITLE",
    "DATATYPE",
    "XUNITS",
    "YUNITS",
    "XFACTOR",
    "YFACTOR",
    "FIRSTX",
    "LASTX",
    "DELTAX",
    "NPOINTS",
    "XYDATA",
    "XYPOINTS",
    "PEAKTABLE",
    "NTUPLES",
];

#[derive(Default)]
struct Block {
    records: HashMap<&'static str, String>,
    /// The lines of its table of values, with their numbers.
    table: Vec<(usize, String)>,
}

pub fn recognises(head: &[u8]) -> bool {
    let text = text_of(&head[..head.len().min(4096)]);
    let mut labels = lines_of(&text).take(20).filter_map(|(_, line)| Some(record(line)?.0));
    labels.any(|label| label == "TITLE" || label == "JCAMPDX")
}

/// Case, spaces, dashes, slashes and underscores do not count in a label.
fn record(line: &str) -> Option<(String, &str)> {
    let record = line.trim_start().strip_prefix("##")?;
    let (label, value) = record.split_once('=').or((record == "END").then_some((record, "")))?;
    Some((label.replace([' ', '-', '/', '_'], "").to_uppercase(), value.trim()))
}

pub fn read(file: &[u8]) -> Result<Spectra> {
    let text = text_of(file);
    let mut open: Vec<Block> = Vec::new();
    let (mut found, mut titles) = (Spectra::default(), Vec::new());
    let (mut in_table, mut refusal) = (false, None);
    for (number, line) in lines_of(&text) {
        let line = line.split("$$").next().unwrap_or_default().trim_matches([' ', '\t', '\x1a', '\0']);
        let Some((label, value)) = record(line) else {
            if let Some(block) = open.last_mut().filter(|_| in_table && !line.is_empty()) {
                ensure!(
                    block.table.len() <= MOST_BANDS,
                    "a spectrum may have {MOST_BANDS} bands, and this one has more"
                );
                block.table.push((number, line.into()));
            }
            continue;
        };
        in_table = label == "XYDATA" || label == "XYPOINTS" || (in_table && label.is_empty());
        if label == "END" {
            let block = open.pop().unwrap_or_default();
            if mentions(block.text("DATATYPE"), &["interferogram"]) {
                refusal = Some(INTERFEROGRAM);
            } else if let Some(form) = block.records.get("XYDATA").or(block.records.get("XYPOINTS")) {
                found.push(block.spectrum(form.contains("++"))?)?;
                titles.push(block.text("TITLE").to_owned());
            } else if block.records.contains_key("PEAKTABLE") || block.records.contains_key("NTUPLES") {
                refusal = refusal.or(Some("it holds a peak table or n-tuples; export the spectrum as XYDATA"));
            }
        } else if let Some(&label) = READ_LABELS.iter().find(|&&known| known == label) {
            if label == "TITLE" || open.is_empty() {
                ensure!(open.len() < DEEPEST_NESTING, "line {number} is damaged: the blocks before it have no ##END");
                open.push(Block::default());
            }
            open.last_mut().expect("a block is open").records.insert(label, value.into());
        }
    }
    ensure!(open.is_empty(), "it is cut short: its ##END is missing; copy it again");
    match refusal.filter(|_| found.spectra.is_empty()) {
        Some(reason) => Err(Error(reason.into())),
        None => Ok(finished_only(found, &titles)),
    }
}

/// Drops the dark, reference and raw blocks, if there is any other.
fn finished_only(mut found: Spectra, titles: &[String]) -> Spectra {
    let rank = |(spectrum, title): (&Spectrum, &String)| {
        let is_reference = mentions(title, &["dark spectrum", "reference spectrum", "background"]);
        (is_reference, spectrum.quantity.is_none_or(|quantity| quantity == Quantity::Counts))
    };
    let ranks: Vec<_> = found.spectra.iter().zip(titles).map(rank).collect();
    let best = ranks.iter().min();
    let kept: Vec<_> = titles.iter().zip(&ranks).filter(|(_, rank)| Some(*rank) == best).collect();
    if kept.len() < titles.len() {
        let more = if kept.len() > 1 { " and those like it" } else { "" };
        found.choice = Some(format!("the block \"{}\"{more}, of {} blocks", kept[0].0, titles.len()));
    }
    let mut ranks = ranks.iter();
    found.spectra.retain(|_| ranks.next() == best);
    found
}

impl Block {
    fn text(&self, label: &str) -> &str {
        self.records.get(label).map_or("", String::as_str)
    }

    fn number(&self, label: &str, default: Option<f64>) -> Result<f64> {
        let text = self.text(label);
        let number = if text.is_empty() { default } else { Decimals::EITHER.parse(text.as_bytes()) };
        number.ok_or_else(|| Error(format!("it is damaged: ##{label} is missing or not a number")))
    }

    /// `evenly_spaced` tables are `(X++(Y..Y))`, and the others `(XY..XY)`.
    fn spectrum(&self, evenly_spaced: bool) -> Result<Spectrum> {
        // Against the standard, some programs write the operator's decimal comma.
        let commas = ["FIRSTX", "LASTX", "DELTAX", "YFACTOR"].iter().any(|label| self.text(label).contains(','));
        let with_points = |line: &String| if commas { line.replace(", ", " ").replace(',', ".") } else { line.clone() };
        let table: Vec<_> = self.table.iter().map(|(number, line)| (*number, with_points(line))).collect();
        let stated = |default| check_bands(self.number("NPOINTS", default)? as usize);
        let (axis, mut values) = if evenly_spaced {
            let count = stated(None)?;
            let axis = even_axis(self.number("FIRSTX", None)?, self.number("LASTX", None)?, count);
            (axis, asdf::decode(&table, count)?)
        } else {
            pairs(&table, self.number("XFACTOR", Some(1.0))?)?
        };
        let (count, stated) = (values.len(), stated(Some(values.len() as f64))?);
        ensure!(count == stated, "it is cut short or damaged: it states {stated} values and has {count}");
        let factor = self.number("YFACTOR", Some(1.0))?;
        values.iter_mut().for_each(|value| *value *= factor);
        let unit = unit_in(self.text("XUNITS"));
        Ok(Spectrum { axis, values, unit, quantity: quantity_in(self.text("YUNITS")) })
    }
}

fn pairs(table: &[(usize, String)], axis_factor: f64) -> Result<(Vec<f64>, Vec<f64>)> {
    let mut numbers = Vec::new();
    for (number, line) in table {
        for cell in line.split([' ', '\t', ',', ';']).filter(|cell| !cell.is_empty()) {
            let value = if cell == "?" { Some(f64::NAN) } else { Decimals::EITHER.parse(cell.as_bytes()) };
            numbers
                .push(value.ok_or_else(|| Error(format!("line {number} is damaged: it holds what is not a number")))?);
        }
    }
    ensure!(numbers.len().is_multiple_of(2), "it is damaged: its numbers do not pair up");
    Ok(numbers.chunks_exact(2).map(|pair| (pair[0] * axis_factor, pair[1])).unzip())
}
