//! Smaller JPEGs that decode to exactly what a large one gives at an eighth of its size, or in a rectangle.
//!
//! A decoder spends most of its time on the entropy code, all of which it must read for either. Here the code is skimmed
//! once, and only the wanted parts are copied. Anything unusual or damaged gives `None`, and is left to the decoder.

mod bits;
mod frame;
mod huffman;

use bits::{Reader, Writer};
use frame::{Frame, MOST_COMPONENTS};

/// Where a minimum coded unit starts, in bits, and then the mean level of each component's last block.
pub type Mark = [i32; 1 + MOST_COMPONENTS];

/// In pixels.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

/// The photo with only the mean of each full-resolution block, and the mark of each unit.
pub fn outline(jpeg: &[u8]) -> Option<(Vec<u8>, Vec<Mark>)> {
    let frame = Frame::parse(jpeg)?;
    let (mut copy, mut marks) = (Copier::new(&frame, false), Vec::new());
    for unit in 0..frame.across() * frame.down() {
        marks.push(copy.mark());
        copy.unit(unit)?;
    }
    let is_whole = copy.reader.position().div_ceil(8) == *frame.ends.last()?;
    is_whole.then(|| (frame.file(frame.width, frame.height, &copy.writer.finish()), marks))
}

/// The units around `area`, and where they start. One more on each side keeps the colours as they are upsampled in the whole.
pub fn crop(jpeg: &[u8], marks: &[Mark], area: Area) -> Option<(Vec<u8>, Area)> {
    let frame = Frame::parse(jpeg)?;
    let span = |start: usize, length: usize, unit: usize, units: usize| {
        (start / unit).saturating_sub(1)..((start + length).div_ceil(unit) + 1).min(units)
    };
    let columns = span(area.left, area.width, frame.unit_width, frame.across());
    let rows = span(area.top, area.height, frame.unit_height, frame.down());
    let (left, top) = (columns.start * frame.unit_width, rows.start * frame.unit_height);
    let width = (columns.end * frame.unit_width).min(frame.width).checked_sub(left)?;
    let height = (rows.end * frame.unit_height).min(frame.height).checked_sub(top)?;
    let mut copy = Copier::new(&frame, true);
    for first in rows.map(|row| row * frame.across() + columns.start) {
        copy.resume(marks.get(first)?);
        (first..first + columns.len()).try_for_each(|unit| copy.unit(unit))?;
    }
    Some((frame.file(width, height, &copy.writer.finish()), Area { left, top, width, height }))
}

struct Copier<'a> {
    frame: &'a Frame<'a>,
    keeps_detail: bool,
    reader: Reader<'a>,
    writer: Writer,
    /// A block's mean is coded as its difference from the last, which in the copy may be another block.
    read: [i32; MOST_COMPONENTS],
    written: [i32; MOST_COMPONENTS],
}

impl<'a> Copier<'a> {
    fn new(frame: &'a Frame, keeps_detail: bool) -> Self {
        let (reader, levels) = (Reader::at(&frame.code, 0), [0; MOST_COMPONENTS]);
        Self { frame, keeps_detail, reader, writer: Writer::default(), read: levels, written: levels }
    }

    fn mark(&self) -> Mark {
        let [first, second, third] = self.read;
        [self.reader.position() as i32, first, second, third]
    }

    fn resume(&mut self, &[position, levels @ ..]: &Mark) {
        (self.reader, self.read) = (Reader::at(&self.frame.code, position as u32 as usize), levels);
    }

    fn unit(&mut self, unit: usize) -> Option<()> {
        let frame = self.frame;
        // As a local, it stays in registers.
        let mut reader = self.reader;
        if unit > 0 && frame.interval > 0 && unit.is_multiple_of(frame.interval) {
            let start =
                frame.ends.get(unit / frame.interval - 1).filter(|&&end| end == reader.position().div_ceil(8))?;
            (reader, self.read) = (Reader::at(&frame.code, 8 * start), [0; MOST_COMPONENTS]);
        }
        for ((component, read), written) in frame.components.iter().zip(&mut self.read).zip(&mut self.written) {
            for _ in 0..component.blocks {
                *read = read.checked_add(component.means.difference(&mut reader)?)?;
                huffman::write_difference(&mut self.writer, read.checked_sub(*written)?)?;
                *written = *read;
                let start = reader.position();
                component.details.skip_block(&mut reader)?;
                if self.keeps_detail || !component.is_full_size {
                    self.writer.copy(&frame.code, start..reader.position());
                } else {
                    let (code, length) = component.details.end_of_block?;
                    self.writer.put(code, length);
                }
            }
        }
        self.reader = reader;
        (reader.position() <= 8 * frame.code.len()).then_some(())
    }
}
