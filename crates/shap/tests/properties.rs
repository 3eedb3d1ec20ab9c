use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use sg_core::Rows;
use sg_shap::{Machine, Players, exact};

const COLS: usize = 60;

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Near or far, with few nodes or all, the quadrature must account for the whole change in the score.
    #[test]
    fn values_add_up_to_the_score(
        vectors in vec(-1.0..1.0, 11 * COLS),
        coefficients in vec(-1.0..1.0, 11),
        background in vec(-1.0..1.0, 2 * COLS),
        log_gamma in -8.0..2.0f64,
        count in 1..=COLS,
    ) {
        let [vectors, background] = [&vectors, &background].map(|values| Rows::new(values, COLS).unwrap());
        let (gamma, sample) = (log_gamma.exp(), vectors.row(0));
        let score = |row: &[f64]| -> f64 {
            let distance = |vector: &[f64]| vector.iter().zip(row).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
            vectors.iter().zip(&coefficients).map(|(vector, weight)| weight * (-gamma * distance(vector)).exp()).sum()
        };
        let owners: Vec<u32> = (0..COLS).map(|column| (column % count) as u32).collect();
        let machine = Machine::new(vectors, Rows::new(&coefficients, 11).unwrap(), Some(gamma)).unwrap();
        let players = Players::new(&owners, count).unwrap();
        let values = exact::values(machine, players, vectors.like(sample), background).unwrap();
        let change = score(sample) - background.iter().map(score).sum::<f64>() / 2.0;
        prop_assert!((values.iter().sum::<f64>() - change).abs() < 1e-10);
    }
}
