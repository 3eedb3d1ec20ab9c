//! Class scores as probabilities, judged against the true classes.

use multiversion::multiversion;
use sg_core::{
    Result, Rows, ensure,
    float::{Cpu, Float},
};

const MOST_STEPS: usize = 50;
const LEAST_PROBABILITY: f64 = 1e-15;
/// So many probabilities can be multiplied without underflow, and so share one logarithm.
const FACTORS: usize = 16;
/// Rows handled side by side.
const LANES: usize = 16;
/// Unfused, so that every processor finds the same factor.
const ANY_CPU: Cpu = Cpu { fused: false, wide: false };

/// The target of a row's own class, and of each other: Platt's allowance for error, without which perfectly separated
/// held-out rows would claim certainty.
fn soft_targets(x: Rows, truth: &[f64]) -> Result<(f64, f64)> {
    x.require_one_per_row("labels", truth.len())?;
    ensure!(x.cols() >= 2, "at least 2 classes are needed, and there is 1");
    ensure!(truth.iter().all(|&label| (label as usize) < x.cols()), "labels must be below {}", x.cols());
    let doubt = 1.0 / (truth.len() + 2) as f64;
    Ok((1.0 - doubt, doubt / (x.cols() - 1) as f64))
}

pub fn log_losses(probabilities: Rows, truth: &[f64]) -> Result<Vec<f64>> {
    let (own, other) = soft_targets(probabilities, truth)?;
    let floored = |&probability: &f64| probability.clamp(LEAST_PROBABILITY, f64::INFINITY);
    let loss = |(row, &label): (&[f64], &f64)| {
        let all: f64 = row.chunks(FACTORS).map(|part| part.iter().map(floored).product::<f64>().ln()).sum();
        -other * all - (own - other) * floored(&row[label as usize]).ln()
    };
    Ok(probabilities.iter().zip(truth).map(loss).collect())
}

/// The positive factor on held-out scores whose softmax has the least log loss (temperature scaling). One factor
/// cannot reorder the classes, so the best score stays the most probable.
pub fn fit_sharpness(scores: Rows, truth: &[f64]) -> Result<f64> {
    let ((own, other), classes) = (soft_targets(scores, truth)?, scores.cols());
    // How far each score lies below its row's best. The rows that fill the last block have no effect.
    let mut gaps = vec![[0.0; LANES]; scores.rows().div_ceil(LANES) * classes];
    let (mut wanted, mut scale) = (0.0, 1e-12_f64);
    for (index, (row, &label)) in scores.iter().zip(truth).enumerate() {
        let top = row.iter().copied().fold(f64::MIN, f64::max);
        for (class, (gaps, score)) in gaps[index / LANES * classes..].iter_mut().zip(row).enumerate() {
            gaps[index % LANES] = top - score;
            wanted += (top - score) * if class == label as usize { own } else { other };
            scale = scale.max(score.abs());
        }
    }
    let (mut low, mut high) = (1e-6 / scale, f64::INFINITY);
    let mut sharpness = low;
    for _ in 0..MOST_STEPS {
        let (expected, curvature) = mean_and_variance(&gaps, classes, sharpness);
        let slope = wanted - expected;
        *(if slope < 0.0 { &mut low } else { &mut high }) = sharpness;
        // Newton's step, unless it leaves the bracket.
        let newton = sharpness - slope / curvature;
        let next = if newton > low && newton < high { newton } else { low.midpoint(high).min(2.0 * low + 1.0 / scale) };
        if (next - sharpness).abs() <= 1e-4 * sharpness {
            break;
        }
        sharpness = next;
    }
    Ok(sharpness)
}

/// Those of each row's gaps under its softmax, summed over the rows.
#[multiversion(targets = "simd")]
fn mean_and_variance(gaps: &[[f64; LANES]], classes: usize, sharpness: f64) -> (f64, f64) {
    let [mut means, mut variances] = [[0.0; LANES]; 2];
    for block in gaps.chunks_exact(classes) {
        let [mut total, mut first, mut second] = [[0.0; LANES]; 3];
        for gaps in block {
            for lane in 0..LANES {
                let weight = gaps[lane].decay(sharpness, ANY_CPU);
                total[lane] += weight;
                first[lane] += weight * gaps[lane];
                second[lane] += weight * gaps[lane] * gaps[lane];
            }
        }
        for lane in 0..LANES {
            let mean = first[lane] / total[lane];
            means[lane] += mean;
            variances[lane] += second[lane] / total[lane] - mean * mean;
        }
    }
    (means.iter().sum(), variances.iter().sum())
}
