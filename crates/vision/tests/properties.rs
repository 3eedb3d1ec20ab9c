use proptest::{prelude::*, test_runner::RngSeed};
use sg_vision::{Photo, features, segment};

fn photos() -> impl Strategy<Value = (usize, usize, Vec<u8>, Vec<bool>)> {
    (1..80usize, 1..24usize).prop_flat_map(|(width, height)| {
        let pixels = prop::collection::vec(any::<u8>(), width * height * 3);
        (Just(width), Just(height), pixels, prop::collection::vec(prop::bool::weighted(0.9), width * height))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn features_are_finite_and_blind_to_the_backdrop((width, height, rgb, inside) in photos()) {
        prop_assume!(inside.contains(&true));
        let mask: Vec<u8> = inside.iter().map(|&inside| u8::from(inside)).collect();
        let repainted: Vec<u8> = rgb.iter().enumerate().map(|(at, &value)| if inside[at / 3] { value } else { !value }).collect();
        let [before, after] = [&rgb, &repainted].map(|rgb| features::compute(Photo::new(rgb, width, height).unwrap(), &mask, &features::names()).unwrap());
        prop_assert!(before.iter().all(|value| value.is_finite()));
        prop_assert_eq!(before, after);
    }

    #[test]
    fn a_stretched_subject_stays_within_its_frame((width, height, rgb, _) in photos(), extra in 0..300usize) {
        let found = segment::segment(Photo::new(&rgb, width, height).unwrap(), Some(110)).subject;
        if let Some(crop) = found.and_then(|mask| mask.cropped_in(width + extra, height + extra)) {
            prop_assert!(crop.inside.contains(&1) && crop.left + crop.width <= width + extra && crop.top + crop.height <= height + extra);
        }
    }

    #[test]
    fn otsu_minimises_the_variance_within_its_two_sides(values in prop::collection::vec(any::<u8>(), 5..60)) {
        let mut histogram = [0; 256];
        values.iter().for_each(|&value| histogram[usize::from(value)] += 1);
        let within = |level: u8| [false, true].map(|above| {
            let side: Vec<f64> = values.iter().filter(|&&value| (value > level) == above).map(|&value| f64::from(value)).collect();
            let mean = side.iter().sum::<f64>() / side.len() as f64;
            side.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        }).iter().sum::<f64>();
        let chosen = within(segment::otsu(&histogram).unwrap());
        prop_assert!((0..=255).all(|level| chosen <= within(level) + 1e-6));
    }
}
