//! Matrix products between rows, on the calling thread.

use faer::{
    Accum, MatMut, MatRef, Par,
    linalg::matmul::{matmul, triangular},
};
use multiversion::multiversion;
use sg_core::{Rows, lanes};

pub(crate) fn view(rows: Rows<'_>) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(rows.values(), rows.rows(), rows.cols())
}

/// `a * b`, row-major.
pub(crate) fn product(a: MatRef<f64>, b: MatRef<f64>) -> Vec<f64> {
    let mut out = vec![0.0; a.nrows() * b.ncols()];
    write_product(a, b, &mut out);
    out
}

pub(crate) fn write_product(a: MatRef<f64>, b: MatRef<f64>, out: &mut [f64]) {
    matmul(MatMut::from_row_major_slice_mut(out, a.nrows(), b.ncols()), Accum::Replace, a, b, 1.0, Par::Seq);
}

/// The dot product of each row of `a` with each row of `b`.
pub fn dots(a: Rows, b: Rows) -> Vec<f64> {
    if std::ptr::eq(a.values(), b.values()) {
        symmetric_product(view(a))
    } else {
        product(view(a), view(b).transpose())
    }
}

/// `a * a'`, computing one triangle and mirroring it.
pub(crate) fn symmetric_product(a: MatRef<f64>) -> Vec<f64> {
    use triangular::BlockStructure::{Rectangular, TriangularLower};
    let size = a.nrows();
    let mut out = vec![0.0; size * size];
    let lower = MatMut::from_column_major_slice_mut(&mut out, size, size);
    triangular::matmul(
        lower,
        TriangularLower,
        Accum::Replace,
        a,
        Rectangular,
        a.transpose(),
        Rectangular,
        1.0,
        Par::Seq,
    );
    for row in 1..size {
        for column in 0..row {
            out[row * size + column] = out[column * size + row];
        }
    }
    out
}

/// Squared Euclidean distances. Centre both sides on one point first: a common offset costs precision.
#[multiversion(targets = "simd")]
pub fn squared_distances(a: Rows, b: Rows) -> Vec<f64> {
    let mut out = dots(a, b);
    let norms: Vec<f64> = b.iter().map(|row| lanes::dot(row, row)).collect();
    for (row, out) in a.iter().zip(out.chunks_exact_mut(b.rows().max(1))) {
        let own = lanes::dot(row, row);
        for (out, norm) in out.iter_mut().zip(&norms) {
            *out = squared_distance(own, *norm, *out);
        }
    }
    out
}

/// From two rows' squared lengths and their dot product.
#[inline(always)]
pub(crate) fn squared_distance(one: f64, other: f64, dot: f64) -> f64 {
    let distance = one + other - 2.0 * dot;
    if distance < 0.0 { 0.0 } else { distance }
}
