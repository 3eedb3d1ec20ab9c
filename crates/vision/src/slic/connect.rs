//! Turns clusters into connected regions. A piece that is too small joins the neighbour nearest to it in colour.

use super::{Image, NONE};

/// Disjoint sets, each known by its lowest member.
struct Sets(Vec<u32>);

impl Sets {
    fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Each member's set, numbered in order from 0, and the number of sets.
    fn numbered(self) -> (Vec<u32>, usize) {
        let (mut numbers, mut count) = (self.0, 0);
        for member in 0..numbers.len() {
            let parent = numbers[member] as usize;
            numbers[member] = if parent == member { count } else { numbers[parent] };
            count += u32::from(parent == member);
        }
        (numbers, count as usize)
    }
}

/// Pixels of one cluster, side by side in a row.
struct Run {
    start: u32,
    end: u32,
    cluster: u32,
}

/// Labels from 1, and their number. A region has at least `smallest` pixels unless the mask cuts it off.
pub fn regions(image: Image, mut clusters: Vec<u32>, smallest: usize) -> (Vec<u32>, u32) {
    let (runs, sets, mut borders) = scan(&clusters, image.width);
    let (mut regions, mut count) = sets.numbered();
    let depth = image.channels + 1;
    // Each region's size, and then the sum of each channel.
    let mut totals = vec![0.0; count * depth];
    for (run, &region) in runs.iter().zip(&regions) {
        let totals = &mut totals[region as usize * depth..][..depth];
        let values = &image.values[run.start as usize * image.channels..run.end as usize * image.channels];
        totals[0] += f64::from(run.end - run.start);
        for (channel, total) in totals[1..].iter_mut().enumerate() {
            *total =
                values[channel..].iter().step_by(image.channels).fold(*total, |sum, &value| sum + f64::from(value));
        }
    }
    let mut renamed = regions.clone();
    loop {
        let is_small = |region: u32| totals[region as usize * depth] < smallest as f64;
        borders.retain_mut(|pair| {
            *pair = pair.map(|region| renamed[region as usize]);
            pair[0] != pair[1] && pair.iter().any(|&region| is_small(region))
        });
        if borders.is_empty() {
            break;
        }
        let mut sets = Sets((0..count as u32).collect());
        for (region, neighbour) in (0..).zip(nearest_neighbours(&borders, &totals, depth)) {
            if neighbour != NONE && is_small(region) {
                sets.join(region, neighbour);
            }
        }
        (renamed, count) = sets.numbered();
        let pieces = std::mem::replace(&mut totals, vec![0.0; count * depth]);
        for (piece, &region) in pieces.chunks_exact(depth).zip(&renamed) {
            totals[region as usize * depth..].iter_mut().zip(piece).for_each(|(total, part)| *total += part);
        }
        regions.iter_mut().for_each(|region| *region = renamed[*region as usize]);
    }
    clusters.fill(0);
    for (run, region) in runs.iter().zip(regions) {
        clusters[run.start as usize..run.end as usize].fill(region + 1);
    }
    (clusters, count as u32)
}

/// The runs, the sets of them that are connected, and the pairs from different clusters that touch.
fn scan(clusters: &[u32], width: usize) -> (Vec<Run>, Sets, Vec<[u32; 2]>) {
    let (mut runs, mut sets, mut borders) = (Vec::<Run>::new(), Sets(Vec::new()), Vec::new());
    let (mut above, mut ends) = (0..0, vec![0; width]);
    for (offset, row) in (0..).step_by(width).zip(clusters.chunks_exact(width)) {
        let (first, mut count, mut start) = (runs.len(), 0, 0);
        for (column, pair) in (1..).zip(row.windows(2)) {
            ends[count] = column;
            count += usize::from(pair[0] != pair[1]);
        }
        ends[count] = width as u32;
        for &end in &ends[..=count] {
            let cluster = row[start as usize];
            let (run, own) = (Run { start: offset + start, end: offset + end, cluster }, runs.len() as u32);
            start = end;
            if cluster == NONE {
                continue;
            }
            sets.0.push(own);
            if runs[first..].last().is_some_and(|left| left.end == run.start) {
                borders.push([own - 1, own]);
            }
            while !above.is_empty() && runs[above.start].end + width as u32 <= run.start {
                above.start += 1;
            }
            for other in above.clone().take_while(|&other| runs[other].start + (width as u32) < run.end) {
                if runs[other].cluster == cluster {
                    sets.join(other as u32, own)
                } else {
                    borders.push([other as u32, own])
                }
            }
            runs.push(run);
        }
        above = first..runs.len();
    }
    (runs, sets, borders)
}

/// For each region, the one across `borders` whose mean is nearest, or `NONE`.
fn nearest_neighbours(borders: &[[u32; 2]], totals: &[f64], depth: usize) -> Vec<u32> {
    let means: Vec<f64> =
        totals.chunks_exact(depth).flat_map(|totals| totals.iter().map(|total| total / totals[0])).collect();
    let mean = |region: u32| &means[region as usize * depth..][1..depth];
    let mut nearest = vec![u64::MAX; totals.len() / depth];
    for &[a, b] in borders {
        let distance: f64 = mean(a).iter().zip(mean(b)).map(|(a, b)| (a - b) * (a - b)).sum();
        for (own, other) in [(a, b), (b, a)] {
            // The distance's upper bits order it, and the lower ones name the neighbour.
            nearest[own as usize] = nearest[own as usize].min(distance.to_bits() >> 32 << 32 | u64::from(other));
        }
    }
    nearest.into_iter().map(|nearest| nearest as u32).collect()
}
