use crate::products::squared_distances;
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure};

/// Queries, and rows, handled at once: their distances stay in the cache.
const BATCH: usize = 192;
const SPAN: usize = 512;

pub struct Neighbours {
    /// `count` for each query, nearest first; ties go to the earlier row.
    pub rows: Vec<u32>,
    pub distances: Vec<f64>,
}

/// The rows that may yet be among a query's nearest. Squared distances are held as their bits, which order alike.
#[derive(Clone)]
struct Shortlist {
    rows: Vec<(u64, u32)>,
    /// A later row must be nearer than this.
    limit: u64,
}

impl Shortlist {
    fn cut_to(&mut self, count: usize) {
        self.limit = self.rows.select_nth_unstable(count - 1).1.0;
        self.rows.truncate(count);
    }
}

#[multiversion(targets = "simd")]
fn consider(list: &mut Shortlist, first: usize, distances: &[f64], count: usize) {
    for (start, distances) in (first..).step_by(64).zip(distances.chunks(64)) {
        let mut nearer = 0u64;
        for (place, distance) in distances.iter().enumerate() {
            nearer |= u64::from(distance.to_bits() < list.limit) << place;
        }
        while nearer != 0 {
            let place = nearer.trailing_zeros() as usize;
            list.rows.push((distances[place].to_bits(), (start + place) as u32));
            nearer &= nearer - 1;
        }
        if list.rows.len() >= 2 * count {
            list.cut_to(count);
        }
    }
}

pub fn nearest(x: Rows, queries: Rows, count: usize) -> Result<Neighbours> {
    ensure!((1..=x.rows()).contains(&count), "neighbours must be from 1 to the {} rows, and is {count}", x.rows());
    ensure!(x.cols() == queries.cols(), "the rows have {} columns and the queries {}", x.cols(), queries.cols());
    let centre = x.column_means();
    let centred = x.minus(&centre);
    let mut found = Neighbours { rows: Vec::new(), distances: Vec::new() };
    for batch in queries.values().chunks(BATCH * x.cols()) {
        let batch = x.like(batch).minus(&centre);
        let mut lists = vec![Shortlist { rows: Vec::new(), limit: u64::MAX }; x.like(&batch).rows()];
        for (first, span) in (0..).step_by(SPAN).zip(centred.chunks(SPAN * x.cols())) {
            let distances = squared_distances(x.like(&batch), x.like(span));
            for (list, distances) in lists.iter_mut().zip(distances.chunks_exact(x.like(span).rows())) {
                consider(list, first, distances, count);
            }
        }
        for mut list in lists {
            list.cut_to(count);
            list.rows.sort_unstable();
            found.rows.extend(list.rows.iter().map(|neighbour| neighbour.1));
            found.distances.extend(list.rows.iter().map(|neighbour| f64::from_bits(neighbour.0).sqrt()));
        }
    }
    Ok(found)
}
