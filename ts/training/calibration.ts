import { native } from '../native/addon.js';

/** Each row's log loss, or its squared error when `classes` is 0. */
export function rowLosses(answers: Float64Array, truth: Float64Array, classes: number): Float64Array {
  if (classes > 0) return native.logLosses({ data: answers, cols: classes }, truth);
  const losses = new Float64Array(truth.length);
  for (let row = 0; row < truth.length; row++) losses[row] = (answers[row] - truth[row]) ** 2;
  return losses;
}

/** The positive factor on held-out scores whose softmax has the least log loss. */
export function fitSharpness(scores: Float64Array, truth: Float64Array, classes: number): number {
  return native.fitSharpness({ data: scores, cols: classes }, truth);
}
