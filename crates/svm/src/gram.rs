//! The kernel matrix of some rows, computed only as far as the solver asks.

use crate::{
    Kernel,
    cache::Cache,
    kernel::weights,
    tiles::{Frame, Line, TILE, distances},
};
use multiversion::multiversion;
use sg_core::{
    Rows, cpu,
    float::{Cpu, Float},
    lanes,
};

const W: usize = 16;
/// Values of a kernel row handled at once.
const SPAN: usize = 8 * W;
/// Kernel rows computed in one pass over the panels.
const BATCH: usize = 32 * TILE;
/// Up to this many columns, a distance is computed sooner than it is fetched from a cached row.
const FEW_COLUMNS: usize = 64;

type Packed = (Frame, Vec<Line<f64, W>>);

pub struct Gram<'a> {
    x: Rows<'a>,
    rows: Vec<usize>,
    pub kernel: Kernel,
    /// `Kernel::base` of the whole, and the packed rows: each is made at its first use.
    base: Vec<f64>,
    packed: Option<Packed>,
    /// The whole matrix, and the kernel that it is for.
    whole: (Vec<f64>, Option<Kernel>),
}

impl<'a> Gram<'a> {
    /// `kernel` may be changed later, from one gamma to another.
    pub fn new(x: Rows<'a>, rows: Vec<usize>, kernel: Kernel) -> Self {
        Self { x, rows, kernel, base: Vec::new(), packed: None, whole: (Vec::new(), None) }
    }

    pub fn part(&self, places: &[usize]) -> Self {
        Self::new(self.x, places.iter().map(|&place| self.rows[place]).collect(), self.kernel)
    }

    /// A small part, which takes from the claimed `cache` what distances it can.
    pub fn block(&self, places: &[usize], cache: &Cache) -> Self {
        let (mut part, size) = (self.part(places), places.len());
        let Some((frame, _)) = self.packed.as_ref().filter(|_| self.x.cols() > FEW_COLUMNS) else { return part };
        let (mut base, mut missing, scale) = (vec![0.0; size * size], Vec::new(), 1.0 / frame.unit);
        for (index, (out, &place)) in base.chunks_exact_mut(size).zip(places).enumerate() {
            match cache.get(place) {
                Some(row) => out.iter_mut().zip(places).for_each(|(out, &other)| *out = scale * f64::from(row[other])),
                None => missing.push(index),
            }
        }
        if !missing.is_empty() {
            for (&index, computed) in missing.iter().zip(part.part(&missing).base().chunks_exact(missing.len())) {
                (0..size).for_each(|other| base[index * size + other] = base[other * size + index]);
                missing.iter().zip(computed).for_each(|(&other, &distance)| base[index * size + other] = distance);
            }
        }
        part.base = base;
        part
    }

    pub fn base(&self) -> Vec<f64> {
        let own = self.x.gather(&self.rows);
        self.kernel.base(self.x.like(&own), self.x.like(&own))
    }

    pub fn whole(&mut self) -> &[f64] {
        if self.base.is_empty() {
            self.base = self.base();
        }
        if self.kernel == Kernel::Linear {
            return &self.base;
        }
        if self.whole.1.replace(self.kernel) != Some(self.kernel) {
            self.whole.0.clone_from(&self.base);
            self.kernel.finish(&mut self.whole.0);
        }
        &self.whole.0
    }

    /// Empties `cache` and sizes it for this matrix.
    pub fn claim(&self, cache: &mut Cache) {
        let rows = if self.kernel == Kernel::Linear { 0 } else { self.rows.len() };
        cache.reset(rows, self.rows.len().next_multiple_of(W));
    }

    /// The sum of the rows at `places` times `factors`, which add up to 0. This matrix has claimed `cache`.
    pub fn combine(
        &mut self,
        places: &[usize],
        factors: &[f64],
        cache: &mut Cache,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<f64> {
        let Kernel::Rbf { gamma } = self.kernel else { return self.combine_linear(&self.rows, places, factors) };
        let packed = self.packed.take().unwrap_or_else(|| pack(self.x, &self.rows, gamma));
        let mut sums = vec![0.0; self.rows.len().next_multiple_of(W)];
        let (mut cached, mut missing) = (Vec::new(), Vec::new());
        for (&place, &factor) in places.iter().zip(factors) {
            match cache.get(place) {
                Some(row) => cached.push((row, factor)),
                None => missing.push((place, factor)),
            }
        }
        add_cached(&mut sums, &cached, gamma / packed.0.unit);
        cache.admit(missing.iter().map(|&(place, _)| place), wanted);
        add_computed(&mut sums, self, &missing, &packed, gamma, Some(cache));
        self.packed = Some(packed);
        sums
    }

    /// As `combine`, for the `columns` alone and with no cache.
    pub fn combine_at(&self, columns: &[usize], places: &[usize], factors: &[f64]) -> Vec<f64> {
        let missing: Vec<(usize, f64)> = places.iter().copied().zip(factors.iter().copied()).collect();
        let columns = self.part(columns).rows;
        let Kernel::Rbf { gamma } = self.kernel else { return self.combine_linear(&columns, places, factors) };
        let mut sums = vec![0.0; columns.len().next_multiple_of(W)];
        add_computed(&mut sums, self, &missing, &pack(self.x, &columns, gamma), gamma, None);
        sums
    }

    fn combine_linear(&self, rows: &[usize], places: &[usize], factors: &[f64]) -> Vec<f64> {
        dots(self.x, rows, &weights(self.x, places.iter().map(|&place| self.rows[place]), factors))
    }

    pub fn rows(&self) -> &[usize] {
        &self.rows
    }
}

#[multiversion(targets = "simd")]
fn pack(x: Rows, rows: &[usize], gamma: f64) -> Packed {
    let frame = Frame::around(rows.len(), |place| x.row(rows[place]), gamma);
    let panels = frame.panels(rows.iter().map(|&row| x.row(row)));
    (frame, panels)
}

#[multiversion(targets = "simd")]
fn dots(x: Rows, rows: &[usize], weights: &[f64]) -> Vec<f64> {
    let mut out = vec![0.0; rows.len()];
    for (out, &row) in out.iter_mut().zip(rows) {
        *out = lanes::dot(x.row(row), weights);
    }
    out
}

/// Two loops, so that the first runs at f32's width.
#[inline(always)]
fn add_span(sums: &mut [f64], factor: f64, distances: &[f32], gamma: f64, scratch: &mut [f32; SPAN], cpu: Cpu) {
    for (value, distance) in scratch.iter_mut().zip(distances) {
        *value = distance.decay(gamma, cpu);
    }
    for (sum, &value) in sums.iter_mut().zip(&*scratch) {
        *sum = cpu.mul_add(factor, value.into(), *sum);
    }
}

/// Several rows are read side by side, which memory serves faster than one.
#[multiversion(targets = "simd")]
fn add_cached(sums: &mut [f64], rows: &[(&[f32], f64)], gamma: f64) {
    let mut scratch = [0.0; SPAN];
    for rows in rows.chunks(4) {
        for (start, sums) in (0..).step_by(SPAN).zip(sums.chunks_mut(SPAN)) {
            for &(distances, factor) in rows {
                add_span(sums, factor, &distances[start..], gamma, &mut scratch, cpu!());
            }
        }
    }
}

/// Distances are computed in f64, and rounded whether or not the cache has room for them.
#[multiversion(targets = "simd")]
fn add_computed(
    sums: &mut [f64],
    gram: &Gram,
    rows: &[(usize, f64)],
    packed: &Packed,
    gamma: f64,
    mut cache: Option<&mut Cache>,
) {
    let ((frame, panels), depth, cpu) = (packed, gram.x.cols() + 1, cpu!());
    let (mut placed, mut tile, mut rounded, mut scratch) =
        (Vec::new(), [[0.0; W]; TILE], [[0.0; SPAN]; TILE], [0.0; SPAN]);
    for rows in rows.chunks(BATCH) {
        placed.clear();
        for &(place, _) in rows {
            frame.place(gram.x.row(gram.rows[place]), &mut placed);
        }
        for (span, (sums, panels)) in sums.chunks_mut(SPAN).zip(panels.chunks(SPAN / W * depth)).enumerate() {
            for (rows, vectors) in rows.chunks(TILE).zip(placed.chunks(TILE * depth)) {
                for (index, panel) in panels.chunks_exact(depth).enumerate() {
                    distances(vectors, panel, &mut tile, cpu);
                    for (rounded, exact) in rounded.iter_mut().zip(&tile) {
                        for (rounded, &exact) in rounded[index * W..][..W].iter_mut().zip(exact) {
                            *rounded = exact as f32;
                        }
                    }
                }
                for (&(place, factor), distances) in rows.iter().zip(&rounded) {
                    add_span(sums, factor, distances, gamma / frame.unit, &mut scratch, cpu);
                    if let Some(row) = cache.as_mut().and_then(|cache| cache.get_mut(place)) {
                        row[span * SPAN..][..sums.len()].copy_from_slice(&distances[..sums.len()]);
                    }
                }
            }
        }
    }
}
