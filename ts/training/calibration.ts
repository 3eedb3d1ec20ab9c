import { probabilities } from '../model/combine.js';

const MOST_STEPS = 50;

/** Platt's allowance for error, without which perfectly separated held-out rows would claim certainty. */
function softTargets(truth: Float64Array, classes: number): Float64Array {
  const doubt = 1 / (truth.length + 2);
  const targets = new Float64Array(truth.length * classes).fill(doubt / (classes - 1));
  for (let row = 0; row < truth.length; row++) targets[row * classes + truth[row]] = 1 - doubt;
  return targets;
}

/** Each row's log loss, or its squared error when `classes` is 0. */
export function rowLosses(answers: Float64Array, truth: Float64Array, classes: number): Float64Array {
  if (classes === 0) return answers.map((answer, row) => (answer - truth[row]) ** 2);
  const targets = softTargets(truth, classes);
  const losses = new Float64Array(truth.length);
  for (let cell = 0; cell < answers.length; cell++) {
    losses[Math.floor(cell / classes)] -= targets[cell] * Math.log(Math.max(answers[cell], 1e-15));
  }
  return losses;
}

/**
 * The positive factor on held-out scores whose softmax has the least log loss (temperature scaling). One factor
 * cannot reorder the classes, so the best score stays the most probable.
 */
export function fitSharpness(scores: Float64Array, truth: Float64Array, classes: number): number {
  const targets = softTargets(truth, classes);
  const scale = scores.reduce((largest, score) => Math.max(largest, Math.abs(score)), 1e-12);
  let [low, high] = [1e-6 / scale, Infinity];
  let sharpness = low;
  for (let step = 0; step < MOST_STEPS; step++) {
    const answers = probabilities(scores, classes, sharpness);
    let [slope, curvature] = [0, 0];
    for (let start = 0; start < scores.length; start += classes) {
      let mean = 0;
      for (let cell = start; cell < start + classes; cell++) mean += answers[cell] * scores[cell];
      for (let cell = start; cell < start + classes; cell++) {
        slope -= targets[cell] * (scores[cell] - mean);
        curvature += answers[cell] * (scores[cell] - mean) ** 2;
      }
    }
    if (slope < 0) low = sharpness;
    else high = sharpness;
    // Newton's step, unless it leaves the bracket.
    const newton = sharpness - slope / curvature;
    const next = newton > low && newton < high ? newton : Math.min((low + high) / 2, 2 * low + 1 / scale);
    if (!(Math.abs(next - sharpness) > 1e-4 * sharpness)) break;
    sharpness = next;
  }
  return sharpness;
}
