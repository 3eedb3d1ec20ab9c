//! The connected regions of a mask, and its bounds.

use crate::mask::{Mask, Run};

/// A rectangle of a frame, with a byte for each of its pixels: 1 inside, 0 outside.
pub struct Crop {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
    pub inside: Vec<u8>,
}

impl Mask {
    /// Every run, with the place of the first run of its 8-connected region.
    fn regions(&self) -> Vec<(Run, usize)> {
        let runs = self.runs();
        let mut parents = Vec::from_iter(0..runs.len());
        let mut above = 0;
        for (index, (y, run)) in runs.iter().enumerate() {
            while (runs[above].0 + 1, runs[above].1.end) < (*y, run.start) {
                above += 1;
            }
            for touching in (above..index).take_while(|&at| runs[at].0 + 1 == *y && runs[at].1.start <= run.end) {
                let (a, b) = (root(&mut parents, touching), root(&mut parents, index));
                parents[a.max(b)] = a.min(b);
            }
        }
        runs.into_iter().enumerate().map(|(index, run)| (run, root(&mut parents, index))).collect()
    }

    /// How many of a run's pixels lie on the frame's edge.
    fn on_edge(&self, (y, run): &Run) -> usize {
        match *y == 0 || y + 1 == self.height {
            true => run.len(),
            false => usize::from(run.start == 0) + usize::from(run.end == self.width),
        }
    }

    /// With the gaps that do not reach the frame's edge filled.
    pub fn filled(&self) -> Self {
        let gaps = self.inverted().regions();
        let mut open = vec![false; gaps.len()];
        gaps.iter().for_each(|(run, region)| open[*region] |= self.on_edge(run) > 0);
        self.with_only(gaps.into_iter().filter_map(|(run, region)| open[region].then_some(run))).inverted()
    }

    /// The largest 8-connected region alone. Each pixel on the frame's edge counts `edge_cost` against its region,
    /// down to a twentieth of its area, so that the table showing in a corner loses to a smaller subject.
    pub fn largest_component(&self, edge_cost: usize) -> Self {
        let runs = self.regions();
        let (mut areas, mut edges) = (vec![0; runs.len()], vec![0; runs.len()]);
        for (run, region) in &runs {
            areas[*region] += run.1.len();
            edges[*region] += self.on_edge(run);
        }
        let worth = |&region: &usize| areas[region].max(20 * areas[region].saturating_sub(edge_cost * edges[region]));
        let largest = (0..runs.len()).rev().max_by_key(worth);
        self.with_only(runs.into_iter().filter_map(|(run, region)| (Some(region) == largest).then_some(run)))
    }

    /// This mask stretched to a larger frame and cropped to its bounds, unless it is empty.
    pub fn cropped_in(&self, width: usize, height: usize) -> Option<Crop> {
        let runs = self.runs();
        let (first, end) = (runs.iter().map(|run| run.1.start).min()?, runs.iter().map(|run| run.1.end).max()?);
        let xs = first * width / self.width..(end * width).div_ceil(self.width);
        let ys = runs.first()?.0 * height / self.height..((runs.last()?.0 + 1) * height).div_ceil(self.height);
        // The first pixel of the frame whose centre lies in or after pixel `at` of the mask.
        let stretched = |at: usize, from: usize, to: usize| (2 * to * at + from - 1) / (2 * from);
        let mut inside = vec![0; xs.len() * ys.len()];
        for (y, run) in runs {
            let [start, end] = [run.start, run.end].map(|x| stretched(x, self.width, width) - xs.start);
            for y in stretched(y, self.height, height)..stretched(y + 1, self.height, height) {
                inside[(y - ys.start) * xs.len()..][start..end].fill(1);
            }
        }
        Some(Crop { left: xs.start, top: ys.start, width: xs.len(), height: ys.len(), inside })
    }
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
