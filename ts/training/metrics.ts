import { sum } from '../support/lists.js';
import { percent, short } from '../support/numbers.js';

export interface ClassMetrics {
  n: number;
  accuracy: number;
  /** Macro averages over the classes that occur or are predicted. */
  precision: number;
  recall: number;
  f1: number;
  mcc: number;
  /** A row for each true class and a column for each predicted one, in the order of `classes`. */
  confusion: number[][];
  classes: string[];
  /** Null for a class with no rows. */
  recallByClass: Record<string, number | null>;
}

export interface NumberMetrics {
  n: number;
  rmse: number;
  /** Null where the true values do not vary, or (`rpd`) there is no error. */
  r2: number | null;
  rpd: number | null;
  /** The mean of predicted less true. */
  bias: number;
}

/** Classes are given by their places. A prediction of -1 is a row with no answer, which is wrong. */
export function classMetrics(truth: ArrayLike<number>, predicted: ArrayLike<number>, classes: string[]): ClassMetrics {
  const confusion = classes.map(() => classes.map(() => 0));
  const actual = classes.map(() => 0);
  for (let row = 0; row < truth.length; row++) {
    actual[truth[row]]++;
    if (predicted[row] >= 0) confusion[truth[row]][predicted[row]]++;
  }
  return metricsOfCounts(confusion, actual, classes);
}

/** `actual` is each class's number of rows, with those that got no answer. */
export function metricsOfCounts(confusion: number[][], actual: number[], classes: string[]): ClassMetrics {
  const n = sum(actual);
  const tallies = classes.map((_, place) => ({
    right: confusion[place][place],
    actual: actual[place],
    claimed: sum(confusion.map((row) => row[place])),
  }));
  type Tally = (typeof tallies)[number];
  const total = (of: (tally: Tally) => number): number => sum(tallies.map(of));
  const macro = (of: (tally: Tally) => number): number =>
    total((tally) => of(tally) || 0) / total(({ actual, claimed }) => Number(actual + claimed > 0));
  const right = total((tally) => tally.right);
  const unanswered = n - total(({ claimed }) => claimed);
  const spread =
    (n * n - total(({ claimed }) => claimed ** 2) - unanswered ** 2) * (n * n - total(({ actual }) => actual ** 2));
  return {
    n,
    accuracy: right / n,
    precision: macro(({ right, claimed }) => right / claimed),
    recall: macro(({ right, actual }) => right / actual),
    f1: macro(({ right, actual, claimed }) => (2 * right) / (actual + claimed)),
    mcc: spread > 0 ? (right * n - total(({ actual, claimed }) => actual * claimed)) / Math.sqrt(spread) : 0,
    confusion,
    classes,
    recallByClass: Object.fromEntries(
      tallies.map(({ right, actual }, place) => [classes[place], actual > 0 ? right / actual : null]),
    ),
  };
}

export function numberMetrics(truth: readonly number[], predicted: readonly number[]): NumberMetrics {
  const n = truth.length;
  const mean = sum(truth) / n;
  const variation = sum(truth.map((value) => (value - mean) ** 2));
  const errors = predicted.map((value, row) => value - truth[row]);
  const squares = sum(errors.map((error) => error ** 2));
  const rmse = Math.sqrt(squares / n);
  return {
    n,
    rmse,
    r2: variation > 0 ? 1 - squares / variation : null,
    rpd: variation > 0 && rmse > 0 ? Math.sqrt(variation / (n - 1)) / rmse : null,
    bias: sum(errors) / n,
  };
}

export function figureOf(metrics: ClassMetrics | NumberMetrics): number {
  return 'accuracy' in metrics ? metrics.accuracy : metrics.rmse;
}

export function headline(metrics: ClassMetrics | NumberMetrics): string {
  return 'accuracy' in metrics ? `accuracy ${percent(metrics.accuracy)}` : `RMSE ${short(metrics.rmse)}`;
}
