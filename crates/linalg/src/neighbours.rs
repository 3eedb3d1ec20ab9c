use crate::products::squared_distances;
use sg_core::{Result, Rows, ensure};

/// Queries handled at once, which bounds memory.
const BATCH: usize = 256;

pub struct Neighbours {
    /// `count` for each query, nearest first; ties go to the earlier row.
    pub rows: Vec<u32>,
    pub distances: Vec<f64>,
}

pub fn nearest(x: Rows, queries: Rows, count: usize) -> Result<Neighbours> {
    ensure!((1..=x.rows()).contains(&count), "neighbours must be from 1 to the {} rows, and is {count}", x.rows());
    ensure!(x.cols() == queries.cols(), "the rows have {} columns and the queries {}", x.cols(), queries.cols());
    let centre = x.column_means();
    let centred = x.minus(&centre);
    let mut found = Neighbours { rows: Vec::new(), distances: Vec::new() };
    let closer = |a: &(u32, f64), b: &(u32, f64)| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0));
    for batch in queries.values().chunks(BATCH * x.cols()) {
        let distances = squared_distances(x.like(&x.like(batch).minus(&centre)), x.like(&centred));
        for distances in distances.chunks_exact(x.rows()) {
            let mut ranked: Vec<(u32, f64)> = (0..).zip(distances.iter().copied()).collect();
            ranked.select_nth_unstable_by(count - 1, closer);
            ranked[..count].sort_unstable_by(closer);
            found.rows.extend(ranked[..count].iter().map(|neighbour| neighbour.0));
            found.distances.extend(ranked[..count].iter().map(|neighbour| neighbour.1.sqrt()));
        }
    }
    Ok(found)
}
