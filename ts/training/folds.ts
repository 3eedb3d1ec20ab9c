import type { Target } from '../data/target.js';
import { argmax, groupBy, range, sum } from '../support/lists.js';
import { seeded, shuffled } from '../support/random.js';

export interface Split {
  train: number[];
  test: number[];
}

/** Each row's class, or for numbers its place among up to `bins` ranges with as many rows in each. */
export function strataOf({ task, values }: Target, bins: number): number[] {
  if (task === 'classify') return [...values];
  const sorted = values.slice().sort();
  const edges = range(bins - 1).map((edge) => sorted[Math.floor(((edge + 1) * sorted.length) / bins)]);
  return Array.from(values, (value) => edges.filter((edge) => edge <= value).length);
}

/**
 * Up to `count` stratified folds of `rows` that keep groups whole. Every training side has every class: a group that
 * must stay in training for that is never tested. With too few groups there may be no split at all.
 */
export function makeSplits(
  rows: readonly number[],
  target: Target,
  groups: readonly number[],
  count: number,
  seed: number,
): Split[] {
  const strata = strataOf(target, Math.max(2, Math.min(10, Math.floor(rows.length / (2 * count)))));
  const byStratum = groupBy(rows, (row) => strata[row]);
  const classes = target.task === 'classify' ? [...byStratum.values()] : [rows];
  const foldOf = new Map<number, number>();
  const pinned = new Set(
    classes.filter((own) => own.every((row) => groups[row] === groups[own[0]])).map((own) => groups[own[0]]),
  );

  // Largest groups first, each to the fold that has least of what it brings.
  const members = shuffled(
    groupBy(rows, (row) => groups[row]),
    seeded(seed),
  ).sort(([, a], [, b]) => b.length - a.length);
  const folds = range(count).map(() => ({ size: 0, held: new Map<number, number>() }));
  for (const [group, own] of members.filter(([group]) => !pinned.has(group))) {
    const share = (row: number): number => 1 / (byStratum.get(strata[row]) as number[]).length;
    const best = argmax(
      folds.map(
        ({ size, held }) => -sum(own.map((row) => (held.get(strata[row]) ?? 0) * share(row) ** 2)) - 1e-12 * size,
      ),
    );
    foldOf.set(group, best);
    folds[best].size += own.length;
    for (const row of own) folds[best].held.set(strata[row], (folds[best].held.get(strata[row]) ?? 0) + 1);
  }
  for (const own of classes) {
    if (own.every((row) => foldOf.get(groups[row]) === foldOf.get(groups[own[0]]))) foldOf.delete(groups[own[0]]);
  }
  return range(count)
    .map((fold) => ({
      train: rows.filter((row) => foldOf.get(groups[row]) !== fold),
      test: rows.filter((row) => foldOf.get(groups[row]) === fold),
    }))
    .filter(({ train, test }) => test.length > 0 && train.length > 1);
}
