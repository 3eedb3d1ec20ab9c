import type { Target } from '../data/target.js';
import { groupBy, range } from '../support/lists.js';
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

/** How many rows a fold has, and how many of each stratum. */
interface Filling {
  size: number;
  held: Uint32Array;
}

/** Puts `rows` in the fold that has least of their strata, each counted at its weight, and returns its place. */
function addToEmptiest(folds: Filling[], rows: number[], strata: number[], weights: Float64Array): number {
  let [best, least] = [0, Infinity];
  for (let fold = 0; fold < folds.length; fold++) {
    let load = 0;
    for (const row of rows) load += folds[fold].held[strata[row]] * weights[strata[row]];
    load += 1e-12 * folds[fold].size;
    if (load < least) [best, least] = [fold, load];
  }
  folds[best].size += rows.length;
  for (const row of rows) folds[best].held[strata[row]]++;
  return best;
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

  // Largest groups first.
  const members = shuffled(
    groupBy(rows, (row) => groups[row]),
    seeded(seed),
  ).sort(([, a], [, b]) => b.length - a.length);
  const weights = new Float64Array(Math.max(0, ...byStratum.keys()) + 1);
  for (const [stratum, { length }] of byStratum) weights[stratum] = (1 / length) ** 2;
  const folds = range(count).map(() => ({ size: 0, held: new Uint32Array(weights.length) }));
  for (const [group, own] of members)
    if (!pinned.has(group)) foldOf.set(group, addToEmptiest(folds, own, strata, weights));
  for (const own of classes) {
    if (own.every((row) => foldOf.get(groups[row]) === foldOf.get(groups[own[0]]))) foldOf.delete(groups[own[0]]);
  }
  const places = rows.map((row) => foldOf.get(groups[row]));
  return range(count)
    .map((fold) => ({
      train: rows.filter((_, at) => places[at] !== fold),
      test: rows.filter((_, at) => places[at] === fold),
    }))
    .filter(({ train, test }) => test.length > 0 && train.length > 1);
}
