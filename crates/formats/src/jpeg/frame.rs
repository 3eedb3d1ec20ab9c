//! The segments of a baseline JPEG with one interleaved scan (ITU-T T.81).

use super::huffman::{DIFFERENCES, Table};
use memchr::memchr;

pub const MOST_COMPONENTS: usize = 3;
/// So that a position in bits fits a mark.
const MOST_BYTES: usize = 1 << 27;
const MOST_TABLES: usize = 16;

const BASELINE: u8 = 0xC0;
const HUFFMAN: u8 = 0xC4;
const FIRST_RESTART: u8 = 0xD0;
const END: u8 = 0xD9;
const SCAN: u8 = 0xDA;
const QUANTIZATION: u8 = 0xDB;
const INTERVAL: u8 = 0xDD;

pub struct Component {
    /// In each unit.
    pub blocks: usize,
    pub is_full_size: bool,
    pub means: Table,
    pub details: Table,
}

#[derive(Default)]
pub struct Frame<'a> {
    pub width: usize,
    pub height: usize,
    pub unit_width: usize,
    pub unit_height: usize,
    pub components: Vec<Component>,
    /// The units from one restart to the next, or 0.
    pub interval: usize,
    /// The entropy code without its stuffed bytes and markers, and where each interval ends in it.
    pub code: Vec<u8>,
    pub ends: Vec<usize>,
    before_scan: &'a [u8],
    scan_header: &'a [u8],
    size_at: usize,
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

impl<'a> Frame<'a> {
    pub fn parse(jpeg: &'a [u8]) -> Option<Self> {
        let (mut frame, mut tables, mut sampling) = (Self::default(), Vec::new(), &[][..]);
        let mut at = (jpeg.starts_with(&[0xFF, 0xD8]) && jpeg.len() < MOST_BYTES).then_some(2)?;
        loop {
            let end = at + 2 + number(jpeg, at + 2)?;
            let mut body = jpeg.get(at + 4..end)?;
            match jpeg[at..at + 2] {
                [0xFF, BASELINE] if body.first() == Some(&8) && sampling.is_empty() => {
                    (frame.height, frame.width, frame.size_at) = (number(body, 1)?, number(body, 3)?, at + 5);
                    sampling = body.get(6..)?.as_chunks::<3>().0;
                }
                [0xFF, HUFFMAN] => {
                    while let Some((&name, rest)) = body.split_first().filter(|_| tables.len() < MOST_TABLES) {
                        let (counts, rest) = rest.split_at_checked(16)?;
                        let symbols;
                        (symbols, body) =
                            rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
                        tables.push((name, Table::new(counts, symbols)?));
                    }
                    body.is_empty().then_some(())?;
                }
                [0xFF, INTERVAL] => frame.interval = number(body, 0)?,
                [0xFF, SCAN] => {
                    (frame.before_scan, frame.scan_header) = (&jpeg[..at], &jpeg[at..end]);
                    frame.read_components(body, sampling, &tables)?;
                    frame.read_code(&jpeg[end..])?;
                    return Some(frame);
                }
                [0xFF, QUANTIZATION | 0xE0..=0xFE] => {}
                _ => return None,
            }
            at = end;
        }
    }

    fn read_components(&mut self, scan: &[u8], sampling: &[[u8; 3]], tables: &[(u8, Table)]) -> Option<()> {
        let [3, selectors @ .., 0, 63, 0] = scan else { return None };
        let table = |name: u8| tables.iter().rfind(|(own, _)| *own == name).map(|(_, table)| table.clone());
        let factors = |[_, both, _]: &[u8; 3]| (usize::from(both >> 4), usize::from(both & 15));
        let full = factors(sampling.first()?);
        (self.unit_width, self.unit_height) = (8 * full.0, 8 * full.1);
        for (component, &[id, names]) in sampling.iter().zip(selectors.as_chunks::<2>().0) {
            let (across, down) = factors(component);
            (id == component[0] && (1..=full.0).contains(&across) && (1..=full.1).contains(&down)).then_some(())?;
            let (means, details) = (table(names >> 4)?, table(0x10 | names & 15)?);
            self.components.push(Component {
                blocks: across * down,
                is_full_size: (across, down) == full,
                means,
                details,
            });
        }
        (sampling.len() == MOST_COMPONENTS && self.components.len() == MOST_COMPONENTS).then_some(())
    }

    fn read_code(&mut self, mut rest: &[u8]) -> Option<()> {
        self.code.reserve(rest.len());
        loop {
            let at = memchr(0xFF, rest)?;
            let marker = *rest.get(at + 1)?;
            self.code.extend_from_slice(&rest[..at + usize::from(marker == 0)]);
            if marker == END {
                self.ends.push(self.code.len());
                return Some(());
            } else if marker != 0 {
                let is_next = usize::from(marker) == usize::from(FIRST_RESTART) + self.ends.len() % 8;
                (is_next && self.ends.len() < self.across() * self.down()).then_some(())?;
                self.ends.push(self.code.len());
            }
            rest = &rest[at + 2..];
        }
    }

    pub fn across(&self) -> usize {
        self.width.div_ceil(self.unit_width)
    }

    pub fn down(&self) -> usize {
        self.height.div_ceil(self.unit_height)
    }

    /// A file with the same tables and metadata, and `code` as its scan.
    pub fn file(&self, width: usize, height: usize, code: &[u8]) -> Vec<u8> {
        let mut file = self.before_scan.to_vec();
        let size = [height, width].map(|side| (side as u16).to_be_bytes());
        file[self.size_at..][..4].copy_from_slice(size.as_flattened());
        // A later segment replaces an earlier one.
        for name in 0..4 {
            file.extend([0xFF, HUFFMAN, 0, 3 + DIFFERENCES.len() as u8, name].into_iter().chain(DIFFERENCES));
        }
        file.extend([0xFF, INTERVAL, 0, 4, 0, 0].iter().chain(self.scan_header));
        for run in code.split_inclusive(|&byte| byte == 0xFF) {
            file.extend_from_slice(run);
            file.extend(run.ends_with(&[0xFF]).then_some(0));
        }
        file.extend([0xFF, END]);
        file
    }
}
