import { combine } from '../model/combine.js';
import { argmax, quantile, sum } from '../support/lists.js';
import { fitSharpness, rowLosses } from './calibration.js';

const COVERAGE = 0.9;

export interface Choice {
  members: { candidate: number; weight: number; sharpness: number }[];
  margin?: number;
}

export interface HeldOut {
  /** For each inner fold, each candidate's scores. */
  folds: Float64Array[][];
  /** The folds' test rows, one after the other. */
  truth: Float64Array;
  /** 0 for numbers. */
  classes: number;
}

/**
 * The first candidate whose held-out loss is within one standard error of the best, row for row. Grids list their
 * simplest settings first, and among equals the simplest holds up best on samples unlike the training ones.
 * For classes the loss is log loss, which has far fewer ties than accuracy.
 */
export function choose({ folds, truth, classes }: HeldOut): Choice {
  const judged = folds[0].map((_, candidate) => {
    const scores = Float64Array.from(folds.flatMap((fold) => [...fold[candidate]]));
    const member = { candidate, weight: 1, sharpness: classes > 0 ? fitSharpness(scores, truth, classes) : 1 };
    const answers = combine([member], [scores], classes);
    return { member, answers, losses: rowLosses(answers, truth, classes) };
  });
  const best = judged[argmax(judged.map(({ losses }) => (Number.isNaN(sum(losses)) ? -Infinity : -sum(losses))))];
  const { member, answers } = judged.find(({ losses }) => withinOneError(losses, best.losses)) ?? best;
  if (classes > 0) return { members: [member] };
  const errors = answers.map((answer, row) => Math.abs(answer - truth[row]));
  return { members: [member], margin: quantile(errors, COVERAGE * (1 + 1 / errors.length)) };
}

function withinOneError(losses: Float64Array, best: Float64Array): boolean {
  const gaps = losses.map((loss, row) => loss - best[row]);
  const mean = sum(gaps) / gaps.length;
  return mean <= Math.sqrt(sum(gaps.map((gap) => (gap - mean) ** 2))) / gaps.length;
}
