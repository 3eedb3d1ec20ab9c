//! Statistics and rearrangements of columns.

use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Each column's mean and population deviation. A constant column's deviation is given as 1, so it can divide.
#[multiversion(targets = "simd")]
pub fn mean_and_deviation(x: Rows) -> (Vec<f64>, Vec<f64>) {
    let means = x.column_means();
    let mut squares = vec![0.0; x.cols()];
    for row in x.iter() {
        for ((square, value), mean) in squares.iter_mut().zip(row).zip(&means) {
            *square += (value - mean) * (value - mean);
        }
    }
    let deviation = |(square, mean): (&f64, &f64)| {
        let deviation = (square / x.rows() as f64).sqrt();
        if deviation > 1e-12 * mean.abs() { deviation } else { 1.0 }
    };
    let deviations = squares.iter().zip(&means).map(deviation).collect();
    (means, deviations)
}

/// Each column's least value, and how far above it the largest is. A constant column's span is given as 1.
pub fn low_and_span(x: Rows) -> (Vec<f64>, Vec<f64>) {
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); x.cols()];
    for row in x.iter() {
        ranges.iter_mut().zip(row).for_each(|(range, &value)| *range = (range.0.min(value), range.1.max(value)));
    }
    ranges.into_iter().map(|(low, high)| (low, if high - low > 1e-12 * low.abs() { high - low } else { 1.0 })).unzip()
}

#[multiversion(targets = "simd")]
pub fn standardize(x: Rows, means: &[f64], deviations: &[f64]) -> Result<Vec<f64>> {
    ensure!(
        means.len() == x.cols() && deviations.len() == x.cols(),
        "{} columns need as many means and deviations",
        x.cols()
    );
    let mut out = x.minus(means);
    for row in out.chunks_exact_mut(x.cols()) {
        row.iter_mut().zip(deviations).for_each(|(value, deviation)| *value /= deviation);
    }
    Ok(out)
}

pub fn pick(x: Rows, columns: &[u32]) -> Result<Vec<f64>> {
    ensure!(columns.iter().all(|&column| (column as usize) < x.cols()), "a column is past the {} there are", x.cols());
    let mut out = Vec::with_capacity(x.rows() * columns.len());
    for row in x.iter() {
        out.extend(columns.iter().map(|&column| row[column as usize]));
    }
    Ok(out)
}

/// The rows that hold a value that is not finite.
#[multiversion(targets = "simd")]
pub fn non_finite_rows(x: Rows) -> Vec<u32> {
    (0..x.rows()).filter(|&row| lanes::sum(x.row(row), |value| value * 0.0).is_nan()).map(|row| row as u32).collect()
}

/// Spearman's rank correlation of each row of `targets` with each column of `x`; 0 where either is constant.
pub fn spearman(x: Rows, targets: Rows) -> Result<Vec<f64>> {
    x.require_one_per_row("targets", targets.cols())?;
    x.require_finite()?;
    let targets: Vec<f64> = targets.iter().flat_map(|target| unit_ranks(target.iter().copied())).collect();
    let columns: Vec<f64> = (0..x.cols()).flat_map(|column| unit_ranks(x.iter().map(|row| row[column]))).collect();
    Ok(crate::products::dots(Rows::new(&targets, x.rows())?, Rows::new(&columns, x.rows())?))
}

/// Ranks with ties averaged, centred and scaled to unit length.
fn unit_ranks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<(usize, f64)> = values.enumerate().collect();
    sorted.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let (mut ranks, mut below) = (vec![0.0; sorted.len()], 0);
    for tied in sorted.chunk_by(|a, b| a.1 == b.1) {
        let rank = below as f64 + (tied.len() as f64 - sorted.len() as f64) / 2.0;
        tied.iter().for_each(|&(row, _)| ranks[row] = rank);
        below += tied.len();
    }
    let length = lanes::dot(&ranks, &ranks).sqrt().max(f64::MIN_POSITIVE);
    ranks.iter().map(|rank| rank / length).collect()
}

/// The variance of rows about the mean of their own group, summed over columns and pooled over groups.
/// NaN if no group has two rows.
#[multiversion(targets = "simd")]
pub fn pooled_variance(x: Rows, groups: &[u32]) -> Result<f64> {
    x.require_one_per_row("groups", groups.len())?;
    let mut order: Vec<usize> = (0..x.rows()).collect();
    order.sort_by_key(|&row| groups[row]);
    let (mut squares, mut freedom) = (0.0, 0);
    for members in order.chunk_by(|&a, &b| groups[a] == groups[b]).filter(|members| members.len() > 1) {
        let mut mean = vec![0.0; x.cols()];
        for &row in members {
            lanes::add_scaled(&mut mean, 1.0 / members.len() as f64, x.row(row));
        }
        for &row in members {
            squares += lanes::sum_pairs(x.row(row), &mean, |value, mean| (value - mean) * (value - mean));
        }
        freedom += members.len() - 1;
    }
    Ok(squares / freedom as f64)
}

/// For each column, the variance over rows of its second difference, over 6: the variance of white noise there.
/// The end columns take their neighbours'.
#[multiversion(targets = "simd")]
pub fn noise_variances(x: Rows) -> Result<Vec<f64>> {
    ensure!(x.cols() >= 3, "noise is measured over 3 columns, and there are {}", x.cols());
    let mut variances = vec![0.0; x.cols()];
    for row in x.centred().chunks_exact(x.cols()) {
        for (((variance, before), at), after) in variances[1..].iter_mut().zip(row).zip(&row[1..]).zip(&row[2..]) {
            *variance += (before - 2.0 * at + after).powi(2) / (6 * x.rows()) as f64;
        }
    }
    (variances[0], variances[x.cols() - 1]) = (variances[1], variances[x.cols() - 2]);
    Ok(variances)
}
