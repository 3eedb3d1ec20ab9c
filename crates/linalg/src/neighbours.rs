use crate::products::{squared_distance, view, write_product};
use multiversion::multiversion;
use sg_core::{
    Result, Rows,
    bytes::{LINE, top_bits},
    ensure, lanes,
};

/// Queries, and rows, handled at once: their distances stay in the cache.
const BATCH: usize = 96;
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
    fn with_room(count: usize) -> Self {
        Self { rows: Vec::with_capacity(count), distances: Vec::with_capacity(count) }
    }

    /// A query's rows, each after the bits of its squared distance.
    fn add(&mut self, rows: impl Iterator<Item = (u64, u32)>) {
        // One number sorts several times faster than a pair.
        let mut keys = Vec::from_iter(rows.map(|(distance, row)| u128::from(distance) << 64 | u128::from(row)));
        keys.sort_unstable();
        self.rows.extend(keys.iter().map(|&key| key as u32));
        self.distances.extend(keys.iter().map(|&key| f64::from_bits((key >> 64) as u64).sqrt()));
    }
}

/// The rows that may yet be among a query's nearest. Squared distances are held as their bits, which order alike.
#[derive(Clone, Default)]
struct Shortlist {
    rows: Vec<u32>,
    distances: Vec<u64>,
    /// A later row must be nearer than this.
    limit: u64,
}

impl Shortlist {
    fn cut_to(&mut self, count: usize) {
        let mut ranked = self.distances.clone();
        let (nearer, &mut limit, _) = ranked.select_nth_unstable(count - 1);
        let (mut kept, mut ties) = (0, 1 + nearer.iter().filter(|&&distance| distance == limit).count());
        for at in 0..self.rows.len() {
            (self.rows[kept], self.distances[kept]) = (self.rows[at], self.distances[at]);
            let is_tied = (self.distances[at] == limit) & (ties > 0);
            kept += usize::from((self.distances[at] < limit) | is_tied);
            ties -= usize::from(is_tied);
        }
        self.limit = limit;
        self.rows.truncate(kept);
        self.distances.truncate(kept);
    }
}

/// `dots` are the query's with the rows from `first` on. `own` and `norms` are their squared lengths.
#[multiversion(targets = "simd")]
fn consider(list: &mut Shortlist, first: usize, own: f64, norms: &[f64], dots: &[f64], count: usize) {
    for ((start, norms), dots) in (first..).step_by(LINE).zip(norms.chunks(LINE)).zip(dots.chunks(LINE)) {
        let (mut flags, limit) = ([0; LINE], list.limit);
        let distance = |norm, dot| squared_distance(own, norm, dot).to_bits();
        let mut flag = |norms: &[f64], dots: &[f64]| {
            for ((flag, &norm), &dot) in flags.iter_mut().zip(norms).zip(dots) {
                *flag = if distance(norm, dot) < limit { u8::MAX } else { 0 };
            }
        };
        // A length that the compiler knows makes a few vector instructions of it.
        match (norms.first_chunk::<LINE>(), dots.first_chunk::<LINE>()) {
            (Some(norms), Some(dots)) => flag(norms, dots),
            _ => flag(norms, dots),
        }
        let mut nearer = top_bits(&flags, |flags| flags);
        if nearer == 0 {
            continue;
        }
        while nearer != 0 {
            let place = nearer.trailing_zeros() as usize;
            list.rows.push((start + place) as u32);
            list.distances.push(distance(norms[place], dots[place]));
            nearer &= nearer - 1;
        }
        if list.rows.len() >= 2 * count {
            list.cut_to(count);
        }
    }
}

#[multiversion(targets = "simd")]
pub fn nearest(x: Rows, queries: Rows, count: usize) -> Result<Neighbours> {
    ensure!((1..=x.rows()).contains(&count), "neighbours must be from 1 to the {} rows, and is {count}", x.rows());
    ensure!(x.cols() == queries.cols(), "the rows have {} columns and the queries {}", x.cols(), queries.cols());
    let centre = x.column_means();
    let centred = x.minus(&centre);
    let norms_of = |values: &[f64]| Vec::from_iter(x.like(values).iter().map(|row| lanes::dot(row, row)));
    let (norms, mut found) = (norms_of(&centred), Neighbours::with_room(queries.rows() * count));
    let mut lists = vec![Shortlist::default(); BATCH.min(queries.rows())];
    let mut dots = vec![0.0; lists.len() * SPAN.min(x.rows())];
    for batch in queries.values().chunks(BATCH * x.cols()) {
        let batch = x.like(batch).minus(&centre);
        let owns = norms_of(&batch);
        lists.truncate(owns.len());
        lists.iter_mut().for_each(|list| list.limit = u64::MAX);
        for ((first, span), norms) in (0..).step_by(SPAN).zip(centred.chunks(SPAN * x.cols())).zip(norms.chunks(SPAN)) {
            let dots = &mut dots[..owns.len() * norms.len()];
            write_product(view(x.like(&batch)), view(x.like(span)).transpose(), dots);
            for ((list, &own), dots) in lists.iter_mut().zip(&owns).zip(dots.chunks_exact(norms.len())) {
                consider(list, first, own, norms, dots, count);
            }
        }
        for list in &mut lists {
            list.cut_to(count);
            found.add(list.distances.drain(..).zip(list.rows.drain(..)));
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
    let mut found = Neighbours::with_room(x.rows() * count);
    for (row, picked) in x.iter().zip(nearest(sketch, sketch, count)?.rows.chunks_exact(count)) {
        let mut measured = Vec::with_capacity(count);
        for &other in picked {
            measured.push((lanes::sum_pairs(row, x.row(other as usize), |a, b| (a - b) * (a - b)).to_bits(), other));
        }
        found.add(measured.into_iter());
    }
    Ok(found)
}
