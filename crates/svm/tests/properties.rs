use proptest::{prelude::*, test_runner::RngSeed};
use sg_core::Rows;
use sg_svm::{Kernel, Problem, Target, model, predict};

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Small whole numbers make duplicate and contradictory rows common.
    #[test]
    fn a_regression_meets_the_optimality_conditions(
        samples in prop::collection::vec((prop::array::uniform2(-3..3), -2.0..2.0f64), 2..25),
        c in 0.01..20.0f64,
        linear: bool,
    ) {
        let values: Vec<f64> = samples.iter().flat_map(|(row, _)| row.map(f64::from)).collect();
        let y: Vec<f64> = samples.iter().map(|sample| sample.1).collect();
        let (x, epsilon) = (Rows::new(&values, 2).unwrap(), 0.2);
        let kernel = if linear { Kernel::Linear } else { Kernel::rbf(0.3).unwrap() };
        let fitted = model::fit(&Problem::new(x, Target::Numbers { values: &y, epsilon }, 1e-7, 0).unwrap(), &[kernel], &[c]).unwrap();
        let errors: Vec<f64> = predict::decisions(&fitted.borrowed(), &[kernel], x).unwrap().iter().zip(&y).map(|(fit, y)| (fit - y).abs()).collect();

        prop_assert!(fitted.coefficients.iter().sum::<f64>().abs() < 1e-8);
        prop_assert!(fitted.coefficients.iter().all(|coefficient| coefficient.abs() <= c));
        let at_c = fitted.coefficients.iter().filter(|coefficient| coefficient.abs() == c).count();
        prop_assert!(errors.iter().filter(|&&error| error > epsilon + 1e-5).count() <= at_c);
        prop_assert!(errors.iter().filter(|&&error| error > epsilon - 1e-5).count() >= fitted.coefficients.len());
    }
}
