//! The masks of bits against plain loops over pixels, at widths on both sides of a word.

use proptest::{prelude::*, test_runner::RngSeed};
use sg_vision::mask::Mask;

fn grids() -> impl Strategy<Value = (usize, Vec<bool>)> {
    (prop_oneof![1..140usize, Just(64), Just(128)], 1..12usize, 0.2..0.9).prop_flat_map(|(width, height, share)| {
        (Just(width), prop::collection::vec(prop::bool::weighted(share), width * height))
    })
}

fn mask_of(cells: &[bool], width: usize) -> Mask {
    Mask::of(cells, width, |&inside| inside)
}

/// A cell and its neighbours within the frame.
fn around(at: usize, width: usize, cells: usize) -> impl Iterator<Item = usize> {
    let near = |at: usize, side: usize| at.saturating_sub(1)..side.min(at + 2);
    near(at / width, cells / width).flat_map(move |y| near(at % width, width).map(move |x| y * width + x))
}

fn flooded(cells: &[bool], width: usize, mut pending: Vec<usize>) -> Vec<bool> {
    let mut reached = vec![false; cells.len()];
    while let Some(at) = pending.pop() {
        if cells[at] && !std::mem::replace(&mut reached[at], true) {
            pending.extend(around(at, width, cells.len()));
        }
    }
    reached
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn morphology_looks_at_each_neighbourhood((width, cells) in grids()) {
        let near = |at: usize| around(at, width, cells.len()).map(|at| cells[at]);
        let any = Vec::from_iter((0..cells.len()).map(|at| near(at).any(|inside| inside)));
        let all = Vec::from_iter((0..cells.len()).map(|at| near(at).all(|inside| inside)));
        let mask = mask_of(&cells, width);
        prop_assert_eq!([mask.dilated(), mask.eroded()], [mask_of(&any, width), mask_of(&all, width)]);
    }

    #[test]
    fn regions_are_what_a_flood_reaches((width, cells) in grids()) {
        let (mask, count) = (mask_of(&cells, width), cells.len());
        let rim = (0..count).filter(|&at| at < width || at >= count - width || [0, width - 1].contains(&(at % width)));
        let outside = flooded(&Vec::from_iter(cells.iter().map(|inside| !inside)), width, rim.collect());
        prop_assert_eq!(mask.filled(), Mask::of(&outside, width, |outside| !outside));

        let largest = mask.largest_component(0);
        let region = |at: usize| mask_of(&flooded(&cells, width, vec![at]), width);
        if let Some((y, run)) = largest.runs().first() {
            prop_assert_eq!(&region(y * width + run.start), &largest);
        }
        prop_assert!((0..count).step_by(37).all(|at| region(at).area() <= largest.area()));
    }

    #[test]
    fn an_overlap_counts_shifted_pairs((width, cells) in grids(), across in -135..135isize, down in 0..13usize) {
        let partner = |at: usize| Some(at / width * width + down * width + (at % width).checked_add_signed(across).filter(|&x| x < width)?);
        let pairs = (0..cells.len()).filter(|&at| cells[at] && partner(at).is_some_and(|at| cells.get(at) == Some(&true)));
        let mask = mask_of(&cells, width);
        prop_assert_eq!(mask.overlap(&mask, across, down), pairs.count());
    }

    #[test]
    fn a_stretched_pixel_takes_the_cell_under_its_centre((width, cells) in grids(), extra in 0..100usize) {
        let (height, wide, tall) = (cells.len() / width, width + extra, cells.len() / width + extra / 3);
        prop_assume!(cells.contains(&true));
        let crop = mask_of(&cells, width).cropped_in(wide, tall).unwrap();
        for (x, y) in (0..wide * tall).map(|at| (at % wide, at / wide)) {
            let is_within = (crop.left..crop.left + crop.width).contains(&x) && (crop.top..crop.top + crop.height).contains(&y);
            let found = is_within && crop.inside[(y - crop.top) * crop.width + x - crop.left] == 1;
            prop_assert_eq!(found, cells[(2 * y + 1) * height / (2 * tall) * width + (2 * x + 1) * width / (2 * wide)]);
        }
    }
}
