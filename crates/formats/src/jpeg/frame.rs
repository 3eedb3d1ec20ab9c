//! The segments of a baseline JPEG with one interleaved scan of luma and two chromas (ITU-T T.81).

use super::{bits::SPARE, huffman::Table};
use memchr::memchr;

pub const COMPONENTS: usize = 3;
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
const ADOBE: u8 = 0xEE;
/// An Adobe segment's name for luma and chromas.
const YCC: u8 = 1;

pub struct Component {
    /// Its blocks in each unit.
    pub across: usize,
    pub down: usize,
    /// What each coefficient is multiplied by, in the zigzag's order.
    pub steps: [u8; 64],
    pub means: Table,
    pub details: Table,
}

#[derive(Default)]
pub struct Frame {
    pub width: usize,
    pub height: usize,
    pub unit_width: usize,
    pub unit_height: usize,
    pub components: Vec<Component>,
    /// The units from one restart to the next, or 0.
    pub interval: usize,
    /// The entropy code without its stuffed bytes and markers, then spare bytes; and where each interval ends in it.
    pub code: Vec<u8>,
    pub ends: Vec<usize>,
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

impl Frame {
    pub fn parse(jpeg: &[u8]) -> Option<Self> {
        let (mut frame, mut tables, mut sampling) = (Self::default(), Vec::new(), &[][..]);
        let mut steps = [None; 4];
        let mut at = (jpeg.starts_with(&[0xFF, 0xD8]) && jpeg.len() < MOST_BYTES).then_some(2)?;
        loop {
            let end = at + 2 + number(jpeg, at + 2)?;
            let mut body = jpeg.get(at + 4..end)?;
            match jpeg[at..at + 2] {
                [0xFF, BASELINE] if body.first() == Some(&8) && sampling.is_empty() => {
                    (frame.height, frame.width) = (number(body, 1)?, number(body, 3)?);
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
                [0xFF, QUANTIZATION] => {
                    let (named, []) = body.as_chunks::<65>() else { return None };
                    for [name, table @ ..] in named {
                        *steps.get_mut(usize::from(*name))? = Some(*table);
                    }
                }
                [0xFF, INTERVAL] => frame.interval = number(body, 0)?,
                [0xFF, SCAN] => {
                    frame.read_components(body, sampling, &tables, &steps)?;
                    frame.read_code(&jpeg[end..])?;
                    return Some(frame);
                }
                [0xFF, ADOBE] if body.get(11) != Some(&YCC) => return None,
                [0xFF, 0xE0..=0xEF | 0xFE] => {}
                _ => return None,
            }
            at = end;
        }
    }

    fn read_components(
        &mut self,
        scan: &[u8],
        sampling: &[[u8; 3]],
        tables: &[(u8, Table)],
        steps: &[Option<[u8; 64]>],
    ) -> Option<()> {
        // 4:4:4, 4:2:2 or 4:2:0.
        let [[1, 0x11 | 0x21 | 0x22, _], [2, 0x11, _], [3, 0x11, _]] = sampling else { return None };
        let &[3, 1, luma, 2, blue, 3, red, 0, 63, 0] = scan else { return None };
        let table = |name: u8| tables.iter().rfind(|(own, _)| *own == name).map(|(_, table)| table.clone());
        for (&[_, blocks, name], names) in sampling.iter().zip([luma, blue, red]) {
            self.components.push(Component {
                across: (blocks >> 4).into(),
                down: (blocks & 15).into(),
                steps: (*steps.get(usize::from(name))?)?,
                means: table(names >> 4)?,
                details: table(0x10 | names & 15)?,
            });
        }
        (self.unit_width, self.unit_height) = (8 * self.components[0].across, 8 * self.components[0].down);
        // libjpeg does not interpolate the chromas of a sliver.
        (self.width > self.unit_width).then_some(())
    }

    fn read_code(&mut self, mut rest: &[u8]) -> Option<()> {
        self.code.reserve(rest.len() + SPARE);
        loop {
            let at = memchr(0xFF, rest)?;
            let marker = *rest.get(at + 1)?;
            self.code.extend_from_slice(&rest[..at + usize::from(marker == 0)]);
            if marker == END {
                self.ends.push(self.code.len());
                self.code.extend([0; SPARE]);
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
}
