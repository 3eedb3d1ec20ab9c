// Nested cross-validation: tuning inside each training side, and an estimate from the rows outside it.
import { combine } from '../model/combine.js';
import { type Candidate, candidatesOf } from '../recipes/plan.js';
import type { Workers } from '../runtime/workers.js';
import { fail } from '../support/errors.js';
import { argmax, range } from '../support/lists.js';
import { counted } from '../support/text.js';
import type { Choice } from './choose.js';
import type { FittedMembers, Study } from './fold.js';
import { makeSplits, type Split } from './folds.js';
import type { OutOfFold } from './validation.js';

const INNER_FOLDS = 5;

/** A split, and the splits of its training side that tune it. */
export interface NestedSplit extends Split {
  inner: Split[];
}

export interface Tuned extends FittedMembers {
  choice: Choice;
  candidates: Candidate[];
}

/** The split that fits the final model on all rows, then `folds` outer ones. */
export function nestedSplits(
  { target, seed }: Pick<Study, 'target' | 'seed'>,
  groups: number[],
  folds: number,
): NestedSplit[] {
  const rows = range(groups.length);
  const outer = folds > 0 ? makeSplits(rows, target, groups, folds, seed) : [];
  const splits = [{ train: rows, test: [] }, ...outer].map((split, index) => ({
    ...split,
    inner: makeSplits(split.train, target, groups, INNER_FOLDS, seed + index + 1),
  }));
  const usable = (inner: Split[]): boolean =>
    new Set(inner.flatMap(({ test }) => test.map((row) => target.values[row]))).size >= 2;
  const tunable = usable(splits[0].inner);
  if (tunable && (folds === 0 || (usable(outer) && splits.every(({ inner }) => inner.length > 0)))) return splits;

  const need =
    target.task === 'classify' ? `two classes that each lie in ${tunable ? 3 : 2}` : `at least ${tunable ? 3 : 2}`;
  const sizes = target.classes.map(
    (label, place) => `"${label}" lies in ${new Set(groups.filter((_, row) => target.values[row] === place)).size}`,
  );
  const has = `${counted(rows.length, 'row')} in ${counted(new Set(groups).size, 'group')}${sizes.length > 0 ? ` (${sizes.slice(0, 5).join(', ')})` : ''}`;
  const remedy = `add samples, or group them more finely with --group${tunable ? ', or skip the estimate with --no-validate' : ''}`;
  return fail(
    'TOO_FEW_ROWS',
    `${tunable ? 'validation' : 'tuning'} needs ${need} groups, and the data has ${has}; ${remedy}`,
  );
}

export function taskCount(splits: readonly NestedSplit[]): number {
  return splits.reduce((count, { inner }) => count + inner.length + 1, 0);
}

/** Chooses on the inner splits, then fits the choice on the whole training side. */
export async function tune(
  study: Study,
  { inner, ...split }: NestedSplit,
  workers: Workers,
  advance: () => void,
): Promise<Tuned> {
  const counting = async <Result>(task: Promise<Result>): Promise<Result> => {
    const result = await task;
    advance();
    return result;
  };
  const folds = await Promise.all(inner.map((split) => counting(workers.run('tryCandidates', { study, split }))));
  const truth = Float64Array.from(
    inner.flatMap(({ test }) => test),
    (row) => study.target.values[row],
  );
  const choice = await workers.run('choose', { folds, truth, classes: study.target.classes.length });
  const all = candidatesOf(study.plan);
  const candidates = choice.members.map(({ candidate }) => all[candidate]);
  return { ...(await counting(workers.run('fitMembers', { study, split, members: candidates }))), choice, candidates };
}

export function outOfFold(splits: readonly Split[], tuned: readonly Tuned[], classes: number): OutOfFold {
  const predicted = tuned.flatMap(({ choice, scores }, fold) => {
    const answers = combine(choice.members, scores, classes);
    return splits[fold].test.map((_, row) =>
      classes > 0 ? argmax(answers.subarray(row * classes, (row + 1) * classes)) : answers[row],
    );
  });
  return { rows: splits.flatMap(({ test }) => test), predicted };
}
