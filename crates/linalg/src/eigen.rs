//! Every eigenvalue of a symmetric matrix, and the leading eigenvectors.

use faer::{
    Conj, Mat, MatRef, Par,
    diag::{Diag, DiagRef},
    dyn_stack::{MemBuffer, MemStack},
    linalg::{evd, householder, qr::no_pivoting::factor::recommended_block_size},
};
use sg_core::{Error, Result, lanes};

/// Up to this share of the vectors, finding them one by one is quicker than finding all.
const FEW: f64 = 0.1;
const SMALL: usize = 100;
const ITERATIONS: usize = 4;

/// As columns, as many vectors as `count` asks for on seeing every value, in descending order.
pub fn leading(matrix: MatRef<f64>, count: impl FnOnce(&[f64]) -> usize) -> Result<Mat<f64>> {
    let size = matrix.nrows();
    let scratch =
        evd::self_adjoint_evd_scratch::<f64>(size, evd::ComputeEigenvectors::Yes, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut memory);
    let mut reduced = matrix.to_owned();
    let mut factors = Mat::zeros(recommended_block_size::<f64>(size, size), size - 1);
    evd::tridiag::tridiag_in_place(reduced.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
    let diagonal = Vec::from_iter((0..size).map(|at| reduced[(at, at)]));
    let beside = Vec::from_iter((1..size).map(|at| reduced[(at, at - 1)]).chain([0.0]));

    let mut solve = |vectors: Option<&mut Mat<f64>>| {
        let ([diagonal, beside], mut values) =
            ([&diagonal, &beside].map(|d| DiagRef::from_slice(d)), Diag::zeros(size));
        let (out, vectors) = (values.as_mut(), vectors.map(|vectors| vectors.as_mut()));
        evd::tridiagonal_self_adjoint_evd(diagonal, beside, out, vectors, Par::Seq, stack, Default::default())
            .map(|()| Vec::from_iter(values.column_vector().iter().rev().copied()))
            .map_err(|_| Error("PCA did not converge".into()))
    };
    let mut all = (size < SMALL).then(|| Mat::zeros(size, size));
    let values = solve(all.as_mut())?;
    let count = count(&values).min(size);
    if all.is_none() && count as f64 > FEW * size as f64 {
        solve(Some(all.insert(Mat::zeros(size, size))))?;
    }
    let mut vectors = match all {
        Some(all) => all.reverse_cols().subcols(0, count).to_owned(),
        None => inverse_iteration(&diagonal, &beside, &values[..count]),
    };
    householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
        reduced.submatrix(1, 0, size - 1, size - 1),
        factors.as_ref(),
        Conj::No,
        vectors.subrows_mut(1, size - 1),
        Par::Seq,
        stack,
    );
    Ok(vectors)
}

/// A tridiagonal matrix's vectors for its largest `values`. Each is kept orthogonal to those before it, which tells
/// apart the vectors of equal values.
fn inverse_iteration(diagonal: &[f64], beside: &[f64], values: &[f64]) -> Mat<f64> {
    let (mut random, mut found) = (fastrand::Rng::with_seed(0), Vec::<Vec<f64>>::new());
    for value in values {
        let shifted = Vec::from_iter(diagonal.iter().map(|entry| (entry - value) / values[0]));
        let beside = Vec::from_iter(beside.iter().map(|entry| entry / values[0]));
        let mut vector = Vec::from_iter(diagonal.iter().map(|_| random.f64() - 0.5));
        for _ in 0..ITERATIONS {
            solve_tridiagonal(&shifted, &beside, &mut vector);
            for earlier in found.iter().chain(&found) {
                let overlap = lanes::dot(&vector, earlier);
                lanes::add_scaled(&mut vector, -overlap, earlier);
            }
            let length = lanes::dot(&vector, &vector).sqrt();
            vector.iter_mut().for_each(|entry| *entry /= length);
        }
        found.push(vector);
    }
    Mat::from_fn(diagonal.len(), found.len(), |row, column| found[column][row])
}

/// By elimination with row swaps, for a matrix of about unit size. It is meant to be singular, so no pivot may be zero.
fn solve_tridiagonal(diagonal: &[f64], beside: &[f64], x: &mut [f64]) {
    let nonzero = |pivot: f64| pivot.abs().max(f64::EPSILON).copysign(pivot);
    // Each row from its diagonal entry on, and then its right-hand side.
    let (mut rows, mut row) = (Vec::with_capacity(x.len()), [diagonal[0], beside[0], 0.0, x[0]]);
    for at in 1..x.len() {
        let mut next = [beside[at - 1], diagonal[at], beside[at], x[at]];
        if next[0].abs() > row[0].abs() {
            std::mem::swap(&mut row, &mut next);
        }
        let factor = next[0] / nonzero(row[0]);
        rows.push(row);
        row = [next[1] - factor * row[1], next[2] - factor * row[2], 0.0, next[3] - factor * row[3]];
    }
    rows.push(row);
    let mut after = [0.0; 2];
    for (x, [pivot, first, second, side]) in x.iter_mut().zip(rows).rev() {
        *x = (side - first * after[0] - second * after[1]) / nonzero(pivot);
        after = [*x, after[0]];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leading_vectors_are_orthonormal_eigenvectors_however_their_values_cluster() {
        const SIZE: usize = 120;
        let mut random = fastrand::Rng::with_seed(1);
        let turned = Mat::from_fn(SIZE, SIZE, |_, _| random.f64() - 0.5).qr().compute_Q();
        let spectra: [fn(usize) -> f64; 4] =
            [|at| 0.1f64.powi(at as i32), |_| 3.0, |at| 1e9 / (1 + at / 4) as f64, |at| 1.0 - 1e-14 * at as f64];
        for (value, basis) in
            spectra.iter().flat_map(|value| [turned.clone(), Mat::identity(SIZE, SIZE)].map(|basis| (value, basis)))
        {
            let matrix =
                Mat::from_fn(SIZE, SIZE, |row, column| basis[(row, column)] * value(column)) * basis.transpose();
            for count in [0, 1, 12, 13] {
                let vectors = leading(matrix.as_ref(), |values| {
                    assert!((0..SIZE).all(|at| (values[at] - value(at)).abs() < 1e-13 * value(0)));
                    count
                });
                let vectors = vectors.unwrap();
                let scaled = Mat::from_fn(SIZE, count, |row, column| vectors[(row, column)] * value(column));
                assert!((&matrix * &vectors - scaled).norm_max() < 1e-12 * value(0));
                assert!((vectors.transpose() * &vectors - Mat::<f64>::identity(count, count)).norm_max() < 1e-12);
            }
        }
    }
}
