//! A rectangle of a JPEG, at its own size or at a half, a quarter or an eighth: the same pixels that libjpeg gives.
//!
//! A general decoder reads the whole entropy code for each view of a photo, which is most of its time. Here the first
//! view marks where each unit starts, and later ones read only their own. Anything unusual or damaged gives `None`.

mod bits;
mod block;
mod frame;
mod huffman;
mod planes;

use bits::Reader;
use block::{Columns, Transform, flat_level};
use frame::{COMPONENTS, Frame};
use multiversion::multiversion;
use planes::{Plane, Widening};
use std::{array::from_fn, ops::Range};

/// Where a minimum coded unit starts, in bits, and then the mean level of each component's last block.
pub type Mark = [i32; 1 + COMPONENTS];

/// In pixels, after shrinking.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

/// Fills `rgb`. Without `marks` it checks the whole code, and gives them.
pub fn decode(jpeg: &[u8], shrink: usize, area: Area, marks: &[Mark], rgb: &mut [u8]) -> Option<Vec<Mark>> {
    let frame = Frame::parse(jpeg)?;
    let fits = |start: usize, length: usize, side: usize| length > 0 && start + length <= side / shrink;
    let is_sound = matches!(shrink, 1 | 2 | 4 | 8)
        && fits(area.left, area.width, frame.width)
        && fits(area.top, area.height, frame.height)
        && rgb.len() == 3 * area.width * area.height
        // A unit takes at least a bit for each of its six or more codes.
        && 6 * frame.across() * frame.down() <= 8 * frame.code.len();
    is_sound.then_some(())?;

    let (unit_width, unit_height) = (frame.unit_width / shrink, frame.unit_height / shrink);
    // Chromas are interpolated from one more pixel on each side.
    let span = |start: usize, length: usize, unit: usize, units: usize| {
        start.saturating_sub(1) / unit..(start + length + 1).div_ceil(unit).min(units)
    };
    let columns = span(area.left, area.width, unit_width, frame.across());
    let rows = span(area.top, area.height, unit_height, frame.down());
    let (left, top) = (columns.start * unit_width, rows.start * unit_height);
    let (widening, chroma_side) = match (frame.unit_width, frame.unit_height, shrink) {
        (8, ..) => (Widening::None, 8 / shrink),
        (_, 8, 8) => (Widening::Repeated, 1),
        (_, 8, _) => (Widening::Across, 8 / shrink),
        (.., 1) => (Widening::AcrossAndDown, 8),
        _ => (Widening::None, 16 / shrink),
    };
    let sides = [8 / shrink, chroma_side, chroma_side];
    let planes = from_fn(|index| {
        let (across, down) =
            (frame.components[index].across * sides[index], frame.components[index].down * sides[index]);
        let within = |units: &Range<usize>, own: usize, side: usize, unit: usize| {
            (side * own).div_ceil(unit).min(units.end * own) - units.start * own
        };
        let stride = columns.len() * across + 8;
        Plane {
            values: vec![0; stride * rows.len() * down],
            stride,
            width: within(&columns, across, frame.width, frame.unit_width),
            height: within(&rows, down, frame.height, frame.unit_height),
        }
    });
    let transforms = from_fn(|index| Transform::new(sides[index], &frame.components[index].steps));
    let mut view = View { columns, rows, planes, transforms };
    let found = read_units(&frame, marks, &mut view)?;
    planes::write_rgb(&view.planes, widening, Area { left: area.left - left, top: area.top - top, ..area }, rgb);
    Some(found)
}

/// The units that are wanted, and where their pixels go.
struct View {
    columns: Range<usize>,
    rows: Range<usize>,
    planes: [Plane; COMPONENTS],
    transforms: [Transform; COMPONENTS],
}

#[multiversion(targets = "simd")]
fn read_units(frame: &Frame, marks: &[Mark], view: &mut View) -> Option<Vec<Mark>> {
    let (across, is_first, end) = (frame.across(), marks.is_empty(), *frame.ends.last()?);
    let (rows, columns) =
        if is_first { (0..frame.down(), 0..across) } else { (view.rows.clone(), view.columns.clone()) };
    let (mut reader, mut means) = (Reader::at(&frame.code, 0), [0i32; COMPONENTS]);
    let mut found = Vec::with_capacity(if is_first { rows.len() * across } else { 0 });
    for row in rows {
        if !is_first {
            let &[position, levels @ ..] = marks.get(row * across + columns.start)?;
            (reader, means) = (Reader::at(&frame.code, position as u32 as usize), levels);
        }
        for column in columns.clone() {
            if is_first {
                found.push([reader.position() as i32, means[0], means[1], means[2]]);
            }
            let unit = row * across + column;
            if unit > 0 && frame.interval > 0 && unit.is_multiple_of(frame.interval) {
                let start = frame.ends.get(unit / frame.interval - 1);
                let start = start.filter(|&&end| end == reader.position().div_ceil(8))?;
                (reader, means) = (Reader::at(&frame.code, 8 * start), [0; COMPONENTS]);
            }
            view.read_unit(frame, &mut reader, &mut means, column, row)?;
        }
        (reader.position() <= 8 * end).then_some(())?;
    }
    (!is_first || reader.position().div_ceil(8) == end).then_some(found)
}

impl View {
    #[inline(always)]
    fn read_unit(
        &mut self,
        frame: &Frame,
        reader: &mut Reader,
        means: &mut [i32; COMPONENTS],
        column: usize,
        row: usize,
    ) -> Option<()> {
        let is_wanted = self.columns.contains(&column) && self.rows.contains(&row);
        let outputs = self.planes.iter_mut().zip(&self.transforms);
        for ((component, mean), (plane, transform)) in frame.components.iter().zip(means).zip(outputs) {
            for block in 0..component.across * component.down {
                *mean = mean.checked_add(component.means.difference(reader)?)?;
                if !is_wanted {
                    component.details.skip_block(reader)?;
                    continue;
                }
                let x = (column - self.columns.start) * component.across + block % 2;
                let y = (row - self.rows.start) * component.down + block / 2;
                let out = &mut plane.values[(y * plane.stride + x) * transform.side..];
                if transform.side == 1 {
                    component.details.skip_block(reader)?;
                    out[0] = flat_level(*mean, component.steps[0]);
                    continue;
                }
                let (mut columns, mut is_flat) = (Columns::default(), true);
                component.details.read_block(
                    reader,
                    #[inline(always)]
                    |place, value| {
                        transform.add(&mut columns, place, value);
                        is_flat = false;
                    },
                )?;
                if is_flat {
                    let level = flat_level(*mean, component.steps[0]);
                    for y in 0..transform.side {
                        out[y * plane.stride..][..8].copy_from_slice(&[level; 8]);
                    }
                } else {
                    transform.add(&mut columns, 0, *mean);
                    transform.write(&mut columns, out, plane.stride);
                }
            }
        }
        Some(())
    }
}
