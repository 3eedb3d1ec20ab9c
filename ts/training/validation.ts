import type { Target } from '../data/target.js';
import { groupBy, quantile, range, sum } from '../support/lists.js';
import { seeded } from '../support/random.js';
import { type ClassMetrics, classMetrics, type NumberMetrics, numberMetrics } from './metrics.js';

const RESAMPLES = 2000;
const TAIL = 0.025;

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
  /** The tested rows. */
  rows: number[];
  /** For each, the number or the class's place. */
  predicted: number[];
}

/** The 95% interval of the mean of `values`, resampling whole groups. */
export function bootstrapMean(values: readonly number[], groups: readonly number[], seed: number): [number, number] {
  const members = [...groupBy(range(values.length), (row) => groups[row]).values()];
  const totals = members.map((rows) => sum(rows.map((row) => values[row])));
  const random = seeded(seed);
  const means = range(RESAMPLES).map(() => {
    let [total, count] = [0, 0];
    for (let draw = 0; draw < members.length; draw++) {
      const group = Math.floor(random() * members.length);
      total += totals[group];
      count += members[group].length;
    }
    return total / count;
  });
  return [quantile(means, TAIL), quantile(means, 1 - TAIL)];
}

export function summarize(
  { rows, predicted }: OutOfFold,
  target: Target,
  allGroups: readonly number[],
  folds: number,
  seed: number,
): Validation {
  const truth = rows.map((row) => target.values[row]);
  const groups = rows.map((row) => allGroups[row]);
  const count = new Set(groups).size;
  const scheme = `nested stratified ${folds}-fold cross-validation${count < rows.length ? `, keeping ${count} groups whole` : ''}`;
  const design = { scheme, folds, groups: count };

  if (target.task === 'regress') {
    const [low, high] = bootstrapMean(
      predicted.map((value, row) => (value - truth[row]) ** 2),
      groups,
      seed,
    ).map(Math.sqrt);
    const mean = sum(truth) / truth.length;
    return {
      ...numberMetrics(truth, predicted),
      ...design,
      interval: [low, high],
      baseline: numberMetrics(
        truth,
        truth.map(() => mean),
      ).rmse,
      notValidated: [],
    };
  }
  const metrics = classMetrics(truth, predicted, target.classes);
  const sizes = metrics.confusion.map(sum);
  // With no error to resample, the bootstrap would claim certainty; the exact binomial bound stands in.
  const interval: [number, number] =
    metrics.accuracy === 1
      ? [TAIL ** (1 / count), 1]
      : bootstrapMean(
          predicted.map((place, row) => Number(place === truth[row])),
          groups,
          seed,
        );
  return {
    ...metrics,
    ...design,
    interval,
    baseline: Math.max(...sizes) / rows.length,
    notValidated: target.classes.filter((_, place) => sizes[place] === 0),
  };
}
