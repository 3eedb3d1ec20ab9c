use crate::products::squared_distances;
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Queries, and rows, handled at once: their distances stay in the cache.
const BATCH: usize = 192;
const SPAN: usize = 512;
/// Beyond so many rows, wide ones are first compared in a sketch of few columns.
const MOST_ROWS_COMPARED_WHOLE: usize = 4096;
const SKETCH: usize = 48;

pub struct Neighbours {
    /// `count` for each query, nearest first; ties go to the earlier row.
    pub rows: Vec<u32>,
    pub distances: Vec<f64>,
}

impl Neighbours {
    fn add(&mut self, mut rows: Vec<(u64, u32)>) {
        rows.sort_unstable();
        self.rows.extend(rows.iter().map(|neighbour| neighbour.1));
        self.distances.extend(rows.iter().map(|neighbour| f64::from_bits(neighbour.0).sqrt()));
    }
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
            found.add(list.rows);
        }
    }
    Ok(found)
}

/// Each row's nearest rows, itself among them. In a large table they are picked by a count sketch (Charikar and others,
/// 2002), which keeps distances to about a tenth: it may miss a row barely nearer than the last, but not a replicate.
#[multiversion(targets = "simd")]
pub fn nearest_within(x: Rows, count: usize) -> Result<Neighbours> {
    if x.rows() <= MOST_ROWS_COMPARED_WHOLE || x.cols() <= 4 * SKETCH {
        return nearest(x, x, count);
    }
    let mut random = fastrand::Rng::with_seed(0);
    let places: Vec<(usize, f64)> =
        (0..x.cols()).map(|_| (random.usize(..SKETCH), if random.bool() { 1.0 } else { -1.0 })).collect();
    let mut sketch = vec![0.0; x.rows() * SKETCH];
    for (row, sketch) in x.iter().zip(sketch.chunks_exact_mut(SKETCH)) {
        row.iter().zip(&places).for_each(|(value, &(place, sign))| sketch[place] += sign * value);
    }
    let sketch = Rows::new(&sketch, SKETCH)?;
    let mut found = Neighbours { rows: Vec::new(), distances: Vec::new() };
    for (row, picked) in x.iter().zip(nearest(sketch, sketch, count)?.rows.chunks_exact(count)) {
        let mut measured = Vec::with_capacity(count);
        for &other in picked {
            measured.push((lanes::sum_pairs(row, x.row(other as usize), |a, b| (a - b) * (a - b)).to_bits(), other));
        }
        found.add(measured);
    }
    Ok(found)
}
