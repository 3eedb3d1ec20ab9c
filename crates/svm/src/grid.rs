//! Held-out decision values for a whole grid: distances once for every gamma, and warm starts along C.

use crate::{Kernel, Problem, problem::check_c};
use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Decision values indexed by kernel, C, test row and machine. The kernels are all linear or all RBF.
pub fn decisions(problem: &Problem, test: Rows, kernels: &[Kernel], cs: &[f64]) -> Result<Vec<f64>> {
    let x = problem.x;
    ensure!(test.cols() == x.cols(), "the training rows have {} columns and the test rows {}", x.cols(), test.cols());
    ensure!(!kernels.is_empty(), "the grid needs at least 1 kernel");
    cs.iter().try_for_each(|&c| check_c(c))?;
    let mut ascending: Vec<usize> = (0..cs.len()).collect();
    ascending.sort_by(|&a, &b| cs[a].total_cmp(&cs[b]));
    let machines = problem.machines();
    let per_candidate = test.rows() * machines.len();
    let mut out = vec![0.0; kernels.len() * cs.len() * per_candidate];
    let (all_base, all_test_base) = (kernels[0].base(x, x), kernels[0].base(test, x));
    for (place, machine) in machines.iter().enumerate() {
        let own_columns = |base: &[f64], row: usize| {
            machine.rows.iter().map(|&column| base[row * x.rows() + column]).collect::<Vec<_>>()
        };
        let own_base: Vec<f64> = machine.rows.iter().flat_map(|&row| own_columns(&all_base, row)).collect();
        let test_base: Vec<f64> = (0..test.rows()).flat_map(|row| own_columns(&all_test_base, row)).collect();
        let (mut own_kernel, mut test_kernel) = (Vec::new(), Vec::new());
        for (index, kernel) in kernels.iter().enumerate() {
            for (values, base) in [(&mut own_kernel, &own_base), (&mut test_kernel, &test_base)] {
                values.clone_from(base);
                kernel.finish(values);
            }
            let mut smo = machine.smo.clone();
            for &c in &ascending {
                let bias = smo.solve(&own_kernel, cs[c], problem.tolerance);
                let out = &mut out[(index * cs.len() + c) * per_candidate..][..per_candidate];
                for (out, decision) in
                    out.iter_mut().skip(place).step_by(machines.len()).zip(weigh(&test_kernel, &smo.coefficients))
                {
                    *out = decision + bias;
                }
            }
        }
    }
    Ok(out)
}

#[multiversion(targets = "simd")]
fn weigh(kernel: &[f64], coefficients: &[f64]) -> Vec<f64> {
    let mut sums = Vec::with_capacity(kernel.len() / coefficients.len());
    for row in kernel.chunks_exact(coefficients.len()) {
        sums.push(lanes::dot(row, coefficients));
    }
    sums
}
