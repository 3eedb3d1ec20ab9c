import { combine } from '../model/combine.js';
import { argmax, quantile, sum } from '../support/lists.js';
import { fitSharpness, logLoss } from './calibration.js';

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

/** The candidate with the least held-out loss. For classes that is log loss, which has far fewer ties than accuracy. */
export function choose({ folds, truth, classes }: HeldOut): Choice {
  const judged = folds[0].map((_, candidate) => {
    const scores = Float64Array.from(folds.flatMap((fold) => [...fold[candidate]]));
    const member = { candidate, weight: 1, sharpness: classes > 0 ? fitSharpness(scores, truth, classes) : 1 };
    const answers = combine([member], [scores], classes);
    const loss =
      classes > 0 ? logLoss(answers, truth, classes) : sum(answers.map((answer, row) => (answer - truth[row]) ** 2));
    return { member, answers, loss };
  });
  const { member, answers } = judged[argmax(judged.map(({ loss }) => (Number.isFinite(loss) ? -loss : -Infinity)))];
  if (classes > 0) return { members: [member] };
  const errors = answers.map((answer, row) => Math.abs(answer - truth[row]));
  return { members: [member], margin: quantile(errors, COVERAGE * (1 + 1 / errors.length)) };
}
