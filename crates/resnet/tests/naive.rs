//! A block of a ResNet on seeded weights, against the textbook's loops in f64.

use sg_resnet::{Layer, Network, Scratch, Weights};

const CHANNELS: usize = 64;

/// Plane after plane.
type Planes = Vec<Vec<f64>>;

fn weights(random: &mut fastrand::Rng, inputs: usize, width: usize) -> Weights {
    let mut drawn = |count, from: f32, span: f32| Vec::from_iter((0..count).map(|_| from + span * random.f32()));
    let (depth, reach) = (inputs * width * width, 2.0 / (inputs * width * width) as f32);
    let filters = drawn(CHANNELS * depth, -reach.sqrt(), 2.0 * reach.sqrt());
    Weights { filters, width, norm: [0.5, -0.5, -0.5, 0.5].map(|from| drawn(CHANNELS, from, 1.0)) }
}

fn convolved(planes: &Planes, Weights { filters, width, norm }: &Weights, stride: usize) -> Planes {
    let (side, taps) = (planes[0].len().isqrt(), width * width);
    let out = side.div_ceil(stride);
    let value = |output: usize, at: usize| {
        let mut sum = 0.0;
        for tap in 0..taps {
            let [x, y] = [(at % out, tap % width), (at / out, tap / width)]
                .map(|(at, tap)| (stride * at + tap).wrapping_sub(width / 2));
            for (input, plane) in planes.iter().enumerate().filter(|_| x < side && y < side) {
                sum += plane[y * side + x] * f64::from(filters[(output * planes.len() + input) * taps + tap]);
            }
        }
        let [gain, bias, mean, variance] = norm.each_ref().map(|own| f64::from(own[output]));
        (sum - mean) / (variance + 1e-5).sqrt() * gain + bias
    };
    (0..CHANNELS).map(|output| (0..out * out).map(|at| value(output, at)).collect()).collect()
}

#[test]
fn a_block_gives_the_textbooks_features_with_either_tile_and_with_none() {
    let mut random = fastrand::Rng::with_seed(1);
    for side in [1, 9, 13, 49] {
        let image = Vec::from_iter((0..side * side).map(|_| random.f32()));
        let mixing = [2.0, -1.0, 3.0, -0.5];
        let (stem, inner, shortcut) =
            (weights(&mut random, 2, 7), weights(&mut random, CHANNELS, 3), weights(&mut random, CHANNELS, 1));

        let channels =
            mixing.chunks(2).map(|line| image.iter().map(|value| f64::from(line[0] * value + line[1])).collect());
        let mut first = convolved(&channels.collect(), &stem, 2);
        first.iter_mut().flatten().for_each(|value| *value = value.max(0.0));
        let sums = convolved(&first, &inner, 1).into_iter().zip(convolved(&first, &shortcut, 1));
        let expected = sums.map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a + b).max(0.0)).sum::<f64>() / a.len() as f64);

        let layer = |input, weights, stride, added, is_rectified| {
            Ok(Layer { input, convolution: Some((weights, stride)), added, is_rectified })
        };
        let layers =
            [layer(0, stem, 2, None, true), layer(1, shortcut, 1, None, false), layer(1, inner, 1, Some(2), true)];
        let (network, mut scratch) = (Network::new(side, 1, &mixing, layers.into_iter()).unwrap(), Scratch::default());
        network.features(&vec![9.0; side * side], &mut scratch).unwrap();
        let features = network.features(&image, &mut scratch).unwrap();
        assert_eq!(features.len(), CHANNELS);
        for (&own, expected) in features.iter().zip(expected) {
            assert!((f64::from(own) - expected).abs() < 1e-5, "{own} is not {expected} at {side} px");
        }
    }
}
