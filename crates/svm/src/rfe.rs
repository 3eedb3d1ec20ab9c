//! Recursive feature elimination with a linear SVM. Each round starts from the last solution, and subtracts the dropped
//! columns from the kernel matrices that are small enough to hold.

use crate::{
    Kernel, Problem,
    cache::Cache,
    decompose,
    gram::Gram,
    kernel::weights,
    problem::{Machine, check_c, pairs},
};
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// The `keep` columns that survive dropping `step` a round by squared weight summed over machines, ascending.
pub fn eliminate(problem: &Problem, c: f64, keep: usize, step: usize) -> Result<Vec<u32>> {
    let x = problem.x;
    check_c(c)?;
    ensure!((1..=x.cols()).contains(&keep), "keep must be from 1 to the {} columns, and is {keep}", x.cols());
    ensure!(step > 0, "step must be at least 1, and is 0");
    let mut machines: Vec<Machine> = pairs(problem.members.len().max(2)).map(|pair| problem.machine(pair)).collect();
    let mut room = problem.cache_bytes / size_of::<f64>();
    let hold = |Machine { rows, .. }: &Machine| {
        room = room.checked_sub(rows.len().pow(2)).filter(|_| rows.len() <= decompose::WHOLE)?;
        Some(Gram::new(x, rows.clone(), Kernel::Linear).base())
    };
    let mut grams: Vec<Option<Vec<f64>>> = machines.iter().map(hold).collect();
    let mut alive: Vec<usize> = (0..x.cols()).collect();
    while alive.len() > keep {
        let mut importance = vec![0.0; x.cols()];
        let (mut all_weights, mut narrowed) = (Vec::new(), Vec::new());
        if grams.iter().any(Option::is_none) {
            x.iter().for_each(|row| narrowed.extend(alive.iter().map(|&column| row[column])));
        }
        for (Machine { rows, smo }, gram) in machines.iter_mut().zip(&grams) {
            smo.move_bounds(c);
            if let Some(gram) = gram {
                smo.solve(gram, problem.tolerance);
            } else {
                let mut gram = Gram::new(Rows::new(&narrowed, alive.len())?, rows.clone(), Kernel::Linear);
                decompose::solve(smo, &mut gram, &mut Cache::new(0), problem.tolerance);
            }
            let weights = weights(x, rows.iter().copied(), &smo.coefficients);
            importance.iter_mut().zip(&weights).for_each(|(total, weight)| *total += weight * weight);
            all_weights.push(weights);
        }
        let remaining = keep.max(alive.len().saturating_sub(step));
        alive.select_nth_unstable_by(remaining, |&a, &b| importance[b].total_cmp(&importance[a]).then(b.cmp(&a)));
        let dropped = alive.split_off(remaining);
        for ((machine, gram), weights) in machines.iter_mut().zip(&mut grams).zip(&all_weights) {
            let column = |&column: &usize| machine.rows.iter().map(|&row| x.row(row)[column]).collect();
            let columns: Vec<Vec<f64>> = dropped.iter().map(column).collect();
            if let Some(gram) = gram {
                downdate(gram, &columns);
            }
            for (values, &column) in columns.iter().zip(&dropped) {
                lanes::add_scaled(&mut machine.smo.residuals, weights[column], values);
            }
        }
    }
    alive.sort_unstable();
    Ok(alive.into_iter().map(|column| column as u32).collect())
}

#[multiversion(targets = "simd")]
fn downdate(gram: &mut [f64], columns: &[Vec<f64>]) {
    for (index, row) in gram.chunks_exact_mut(columns[0].len()).enumerate() {
        for column in columns {
            lanes::add_scaled(row, -column[index], column);
        }
    }
}
