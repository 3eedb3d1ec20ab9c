//! Binary masks and their morphology, with a 3 x 3 square.

use memchr::memchr;
use multiversion::multiversion;
use std::ops::Range;

/// One byte a pixel: 1 inside, 0 outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    pub inside: Vec<u8>,
    pub width: usize,
    pub height: usize,
}

impl Mask {
    pub fn eroded(&self) -> Self {
        self.combined(false)
    }

    pub fn dilated(&self) -> Self {
        self.combined(true)
    }

    fn combined(&self, any: bool) -> Self {
        Self { inside: combine_neighbours(&self.inside, self.width, any), ..*self }
    }

    pub fn area(&self) -> usize {
        self.inside.iter().map(|&inside| usize::from(inside)).sum()
    }

    /// Every run of pixels with its row, and for each the first run of its 8-connected region.
    fn regions(&self) -> (Vec<(usize, Range<usize>)>, Vec<usize>) {
        let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
        let mut parents: Vec<usize> = Vec::new();
        let mut above = 0..0;
        for (y, row) in self.inside.chunks_exact(self.width).enumerate() {
            let first = runs.len();
            for run in runs_of(row) {
                let index = runs.len();
                parents.push(index);
                while above.start < above.end && runs[above.start].1.end < run.start {
                    above.start += 1;
                }
                for touching in above.clone().take_while(|&other| runs[other].1.start <= run.end) {
                    let (a, b) = (root(&mut parents, touching), root(&mut parents, index));
                    parents[a.max(b)] = a.min(b);
                }
                runs.push((y, run));
            }
            above = first..runs.len();
        }
        let regions = (0..runs.len()).map(|index| root(&mut parents, index)).collect();
        (runs, regions)
    }

    /// How many of a run's pixels lie on the frame's edge.
    fn on_edge(&self, (y, run): &(usize, Range<usize>)) -> usize {
        match *y == 0 || y + 1 == self.height {
            true => run.len(),
            false => usize::from(run.start == 0) + usize::from(run.end == self.width),
        }
    }

    /// With the gaps that do not reach the frame's edge filled.
    pub fn filled(mut self) -> Self {
        let (runs, regions) = Self { inside: self.inside.iter().map(|inside| 1 - inside).collect(), ..self }.regions();
        let mut open = vec![false; runs.len()];
        runs.iter().zip(&regions).for_each(|(run, &region)| open[region] |= self.on_edge(run) > 0);
        for ((y, run), _) in runs.into_iter().zip(regions).filter(|(_, region)| !open[*region]) {
            self.inside[y * self.width..][run].fill(1);
        }
        self
    }

    /// The largest 8-connected region alone. Each pixel on the frame's edge counts `edge_cost` against its region,
    /// down to a twentieth of its area, so that the table showing in a corner loses to a smaller subject.
    pub fn largest_component(&self, edge_cost: usize) -> Self {
        let (runs, regions) = self.regions();
        let (mut areas, mut edges) = (vec![0; runs.len()], vec![0; runs.len()]);
        for (run, &region) in runs.iter().zip(&regions) {
            areas[region] += run.1.len();
            edges[region] += self.on_edge(run);
        }
        let worth = |&region: &usize| areas[region].max(20 * areas[region].saturating_sub(edge_cost * edges[region]));
        let largest = (0..runs.len()).rev().max_by_key(worth);
        let mut inside = vec![0; self.inside.len()];
        for ((y, run), region) in runs.into_iter().zip(regions) {
            if Some(region) == largest {
                inside[y * self.width..][run].fill(1);
            }
        }
        Self { inside, ..*self }
    }

    /// The columns and rows that hold the mask, if it is not empty.
    fn bounds(&self) -> Option<(Range<usize>, Range<usize>)> {
        let rows = self.inside.chunks_exact(self.width).enumerate();
        rows.filter_map(|(y, row)| Some((span(row, 0)?, y..y + 1)))
            .reduce(|(xs, ys), (more, last)| (xs.start.min(more.start)..xs.end.max(more.end), ys.start..last.end))
    }

    /// This mask stretched to a larger frame and cropped to its bounds: the left edge, the top edge and the crop.
    pub fn cropped_in(&self, width: usize, height: usize) -> Option<(usize, usize, Self)> {
        let (xs, ys) = self.bounds()?;
        let xs = xs.start * width / self.width..(xs.end * width).div_ceil(self.width);
        let ys = ys.start * height / self.height..(ys.end * height).div_ceil(self.height);
        let source = |at: usize, from: usize, to: usize| (2 * at + 1) * from / (2 * to);
        let columns: Vec<usize> = xs.clone().map(|x| source(x, self.width, width)).collect();
        let mut inside = Vec::with_capacity(xs.len() * ys.len());
        let mut previous = None;
        for y in ys.clone().map(|y| source(y, self.height, height)) {
            if previous.replace(y) == Some(y) {
                inside.extend_from_within(inside.len() - xs.len()..);
            } else if width == self.width {
                inside.extend_from_slice(&self.inside[y * width..][xs.clone()]);
            } else {
                inside.extend(columns.iter().map(|&x| self.inside[y * self.width + x]));
            }
        }
        Some((xs.start, ys.start, Self { inside, width: xs.len(), height: ys.len() }))
    }
}

/// From the first to the last value above `floor`.
pub(crate) fn span(row: &[u8], floor: u8) -> Option<Range<usize>> {
    let above = |value: &u8| *value > floor;
    // Whole blocks are tested without a branch per pixel, so that empty margins are crossed at vector speed.
    let any = |block: &[u8]| block.iter().fold(false, |any, value| any | above(value));
    let from = row.chunks(32).position(any)? * 32;
    let to = row.len() - row.rchunks(32).position(any)? * 32;
    Some(from + row[from..].iter().position(above)?..row[..to].iter().rposition(above)? + 1)
}

fn runs_of(row: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + memchr(1, &row[end..])?;
        end = memchr(0, &row[start..]).map_or(row.len(), |length| start + length);
        Some(start..end)
    })
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

/// Each pixel becomes 1 if `any` (or else all) of its neighbourhood is 1. The frame's edge repeats outwards.
#[multiversion(targets = "simd")]
fn combine_neighbours(inside: &[u8], width: usize, any: bool) -> Vec<u8> {
    let combine = |a: u8, b: u8, c: u8| if any { a | b | c } else { a & b & c };
    let last = inside.len() / width - 1;
    let row = |y: usize| &inside[y * width..][..width];
    let mut out = vec![0; inside.len()];
    let mut line = vec![0; width + 2];
    for (y, out) in out.chunks_exact_mut(width).enumerate() {
        let (up, level, down) = (row(y.saturating_sub(1)), row(y), row(last.min(y + 1)));
        for (((line, &a), &b), &c) in line[1..].iter_mut().zip(up).zip(level).zip(down) {
            *line = combine(a, b, c);
        }
        (line[0], line[width + 1]) = (line[1], line[width]);
        for (((out, &a), &b), &c) in out.iter_mut().zip(&line).zip(&line[1..]).zip(&line[2..]) {
            *out = combine(a, b, c);
        }
    }
    out
}
