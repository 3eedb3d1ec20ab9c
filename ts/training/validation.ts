import type { Target, Task } from '../data/target.js';
import { placesByKey, quantile, range, sum } from '../support/lists.js';
import { type Random, seeded } from '../support/random.js';
import { type ClassMetrics, classMetrics, type NumberMetrics, numberMetrics } from './metrics.js';
import type { Design } from './splits.js';

const RESAMPLES = 2000;
const TAIL = 0.025;

function resampledMean(totals: Float64Array, sizes: Uint32Array, random: Random): number {
  const groups = totals.length;
  let total = 0;
  let count = 0;
  for (let draw = 0; draw < groups; draw++) {
    const group = (random() * groups) | 0;
    total += totals[group];
    count += sizes[group];
  }
  return total / count;
}

/** An estimate from rows that neither the fit nor its tuning saw. */
export type Validation = (ClassMetrics | NumberMetrics) & {
  scheme: string;
  folds: number;
  groups: number;
  /** 95%, for accuracy or RMSE, by bootstrap over groups. */
  interval: [number, number];
  /** The accuracy of always naming the commonest class, or the RMSE of always giving the mean. */
  baseline: number;
  /** Classes that lie in one group, which therefore stayed in training. */
  notValidated: string[];
};

export interface OutOfFold {
  /** The tested rows, or the first of each tested specimen's. */
  rows: number[];
  /** For each, the number or the class's place. */
  predicted: number[];
  /** For each, the class probabilities or the number. */
  answers: Float64Array[];
}

/** The 95% interval of the mean of `values`, resampling whole groups. */
export function bootstrapMean(values: readonly number[], groups: readonly number[], seed: number): [number, number] {
  const members = placesByKey(groups);
  const totals = Float64Array.from(members, (rows) => sum(rows.map((row) => values[row])));
  const sizes = Uint32Array.from(members, ({ length }) => length);
  const random = seeded(seed);
  const means = range(RESAMPLES).map(() => resampledMean(totals, sizes, random));
  return [quantile(means, TAIL), quantile(means, 1 - TAIL)];
}

/** Each prediction's squared error, or 1 for a wrong class. */
export function lossesOf({ rows, predicted }: Omit<OutOfFold, 'answers'>, { task, values }: Target): number[] {
  return predicted.map((value, place) =>
    task === 'regress' ? (value - values[rows[place]]) ** 2 : Number(value !== values[rows[place]]),
  );
}

/** The 95% interval of the accuracy or the RMSE. */
export function intervalOf(losses: number[], groups: number[], task: Task, seed: number): [number, number] {
  const [least, most] = bootstrapMean(losses, groups, seed);
  if (task === 'regress') return [Math.sqrt(least), Math.sqrt(most)];
  // With no error to resample, the bootstrap would claim certainty; the exact binomial bound stands in.
  return most === 0 ? [TAIL ** (1 / new Set(groups).size), 1] : [1 - most, 1 - least];
}

/** The accuracy of always naming the commonest class, or the RMSE of always giving the mean. */
export function baselineOf(truth: number[], task: Task): number {
  if (task === 'classify') return Math.max(...placesByKey(truth).map((rows) => rows.length)) / truth.length;
  const mean = sum(truth) / truth.length;
  return numberMetrics(
    truth,
    truth.map(() => mean),
  ).rmse;
}

export function summarize(
  heldOut: OutOfFold,
  { target, groups: allGroups, seed }: Design,
  scheme: string,
  folds: number,
): Validation {
  const { rows, predicted } = heldOut;
  const truth = rows.map((row) => target.values[row]);
  const groups = rows.map((row) => allGroups[row]);
  const design = {
    scheme,
    folds,
    groups: new Set(groups).size,
    interval: intervalOf(lossesOf(heldOut, target), groups, target.task, seed),
    baseline: baselineOf(truth, target.task),
  };
  if (target.task === 'regress') return { ...numberMetrics(truth, predicted), ...design, notValidated: [] };
  const metrics = classMetrics(truth, predicted, target.classes);
  const notValidated = target.classes.filter((_, place) => sum(metrics.confusion[place]) === 0);
  return { ...metrics, ...design, notValidated };
}
