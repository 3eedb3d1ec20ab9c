//! Cross-entropy when there are several outputs, and squared error when there is one.

/// The mean loss of a batch, with each class's rows weighted as given. Its gradient goes to `slopes`.
pub fn loss(outputs: &[f32], y: &[f64], class_weights: &[f64], slopes: &mut Vec<f32>) -> f64 {
    let weight = |truth: f64| class_weights.get(truth as usize).copied().unwrap_or(1.0);
    let total: f64 = y.iter().map(|&truth| weight(truth)).sum();
    let mut loss = 0.0;
    slopes.clear();
    for (scores, &truth) in outputs.chunks_exact(outputs.len() / y.len()).zip(y) {
        let share = weight(truth) / total;
        if let [answer] = *scores {
            let error = f64::from(answer) - truth;
            loss += share * error * error;
            slopes.push((2.0 * share * error) as f32);
            continue;
        }
        let top = scores.iter().copied().fold(f32::MIN, f32::max);
        let start = slopes.len();
        // A floor keeps the gradient clear of subnormal numbers, which are slow.
        slopes.extend(scores.iter().map(|score| (score - top).clamp(-40.0, 0.0).exp()));
        let sum: f32 = slopes[start..].iter().sum();
        loss += share * (f64::from(sum).ln() + f64::from(top - scores[truth as usize]));
        slopes[start..].iter_mut().for_each(|slope| *slope *= share as f32 / sum);
        slopes[start + truth as usize] -= share as f32;
    }
    loss
}
