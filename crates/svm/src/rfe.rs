//! Recursive feature elimination with a linear SVM. Each round subtracts the dropped columns from the kernel
//! matrices and starts from the last solution.

use crate::{Problem, problem::check_c};
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};
use sg_linalg::products::dots;

/// The `keep` columns that survive dropping `step` a round by squared weight summed over machines, ascending.
pub fn eliminate(problem: &Problem, c: f64, keep: usize, step: usize) -> Result<Vec<u32>> {
    let x = problem.x;
    check_c(c)?;
    ensure!((1..=x.cols()).contains(&keep), "keep must be from 1 to the {} columns, and is {keep}", x.cols());
    ensure!(step > 0, "step must be at least 1, and is 0");
    let mut machines = problem.machines();
    let gram = |rows: &[usize]| {
        let own = x.gather(rows);
        dots(x.like(&own), x.like(&own))
    };
    let mut grams: Vec<Vec<f64>> = machines.iter().map(|machine| gram(&machine.rows)).collect();
    let mut alive: Vec<usize> = (0..x.cols()).collect();
    while alive.len() > keep {
        let mut importance = vec![0.0; x.cols()];
        let mut all_weights = Vec::new();
        for (machine, gram) in machines.iter_mut().zip(&grams) {
            machine.smo.solve(gram, c, problem.tolerance);
            let weights = weights(x, &machine.rows, &machine.smo.coefficients);
            importance.iter_mut().zip(&weights).for_each(|(total, weight)| *total += weight * weight);
            all_weights.push(weights);
        }
        let remaining = keep.max(alive.len().saturating_sub(step));
        alive.select_nth_unstable_by(remaining, |&a, &b| importance[b].total_cmp(&importance[a]).then(b.cmp(&a)));
        let dropped = alive.split_off(remaining);
        for ((machine, gram), weights) in machines.iter_mut().zip(&mut grams).zip(&all_weights) {
            let column = |&column: &usize| machine.rows.iter().map(|&row| x.row(row)[column]).collect();
            let columns: Vec<Vec<f64>> = dropped.iter().map(column).collect();
            downdate(gram, &columns);
            for (values, &column) in columns.iter().zip(&dropped) {
                lanes::add_scaled(&mut machine.smo.residuals, weights[column], values);
            }
        }
    }
    alive.sort_unstable();
    Ok(alive.into_iter().map(|column| column as u32).collect())
}

#[multiversion(targets = "simd")]
fn weights(x: Rows, rows: &[usize], coefficients: &[f64]) -> Vec<f64> {
    let mut weights = vec![0.0; x.cols()];
    for (&row, &coefficient) in rows.iter().zip(coefficients) {
        if coefficient != 0.0 {
            lanes::add_scaled(&mut weights, coefficient, x.row(row));
        }
    }
    weights
}

#[multiversion(targets = "simd")]
fn downdate(gram: &mut [f64], columns: &[Vec<f64>]) {
    for (index, row) in gram.chunks_exact_mut(columns[0].len()).enumerate() {
        for column in columns {
            lanes::add_scaled(row, -column[index], column);
        }
    }
}
