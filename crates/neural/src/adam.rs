use multiversion::multiversion;

const BETAS: (f32, f32) = (0.9, 0.999);
const EPSILON: f32 = 1e-8;
/// Smaller values are set to zero, before they decay into subnormal numbers, which are slow.
const NEGLIGIBLE: f32 = 1e-16;

pub struct Adam {
    pub rate: f32,
    /// AdamW's shrinking of the weights, apart from the gradient.
    decay: f32,
    steps: i32,
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Adam {
    pub fn new(count: usize, rate: f32, decay: f32) -> Self {
        Self { rate, decay, steps: 0, means: vec![0.0; count], squares: vec![0.0; count] }
    }

    /// `l2` times each weight is added to its gradient.
    pub fn step(&mut self, parameters: &mut [f32], gradients: &[f32], l2: f32) {
        self.steps += 1;
        update(self, parameters, gradients, l2);
    }
}

#[multiversion(targets = "simd")]
fn update(adam: &mut Adam, parameters: &mut [f32], gradients: &[f32], l2: f32) {
    let correction = (1.0 - BETAS.1.powi(adam.steps)).sqrt();
    let (stride, floor) = (adam.rate * correction / (1.0 - BETAS.0.powi(adam.steps)), EPSILON * correction);
    let kept = 1.0 - adam.rate * adam.decay;
    let flushed = |value: f32| if value.abs() < NEGLIGIBLE { 0.0 } else { value };
    let moments = adam.means.iter_mut().zip(&mut adam.squares);
    for ((weight, gradient), (mean, square)) in parameters.iter_mut().zip(gradients).zip(moments) {
        let gradient = flushed(gradient + l2 * *weight);
        *mean = flushed(BETAS.0 * *mean + (1.0 - BETAS.0) * gradient);
        *square = BETAS.1 * *square + (1.0 - BETAS.1) * (gradient * gradient + NEGLIGIBLE * NEGLIGIBLE);
        *weight = flushed(kept * *weight - stride * *mean / (square.sqrt() + floor));
    }
}
