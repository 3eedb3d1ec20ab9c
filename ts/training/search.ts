// Nested cross-validation: tuning inside each training side, and answers for the rows outside it.
import { type Matrix, rowOf, stackRows } from '../kernels/matrix.js';
import { combine, meanAnswer } from '../model/combine.js';
import { type Candidate, candidatesOf } from '../recipes/plan.js';
import { isSearch, pipelinesOf } from '../recipes/recipe.js';
import type { Workers } from '../runtime/workers.js';
import { type Attempt, attempt, valueOrRaise } from '../support/errors.js';
import { argmax, placesByKey, range } from '../support/lists.js';
import type { Calibration } from '../trust/conformal.js';
import type { Study } from './fold.js';
import type { NestedSplit } from './splits.js';
import type { OutOfFold } from './validation.js';

export interface Run {
  study: Study;
  workers: Workers;
  /** Called after each inner fold and each fit. */
  advance(): void;
}

export interface Tuned {
  members: (Candidate & { weight: number; sharpness: number })[];
  calibration?: Calibration;
}

export function taskCount(splits: readonly NestedSplit[]): number {
  return splits.reduce((count, { inner }) => count + inner.length + 1, 0);
}

/** Each recipe's members, chosen on the inner splits. All recipes share each fold's work. `specimens` only calibrate. */
export async function tune(
  { study, workers, advance }: Run,
  { inner, test }: NestedSplit,
  specimens?: readonly number[],
): Promise<Attempt<Tuned>[]> {
  const { plan, target } = study;
  const candidates = plan.recipes.map((_, recipe) => candidatesOf(plan, recipe));
  // With nothing to choose, inner folds only calibrate, and that cannot change which class an estimate counts.
  const needsFolds = (recipe: number): boolean => test.length === 0 || candidates[recipe].length > 1;
  const sets = range(plan.sets.length).filter((set) => needsFolds(plan.sets[set].recipe));
  const tried = await Promise.all(
    inner.map((split) => workers.run('tryCandidates', { study, split, sets }).finally(advance)),
  );
  const rows = inner.flatMap((split) => split.test);
  const known = {
    truth: Float64Array.from(rows, (row) => target.values[row]),
    classes: target.classes.length,
    groups: new Set(rows.map((row) => study.groups[row])).size,
    specimens: specimens && rows.map((row) => specimens[row]),
  };

  const chooseFor = async (own: Candidate[], index: number): Promise<Tuned> => {
    if (!needsFolds(index)) return { members: [{ ...own[0], weight: 1, sharpness: 1 }] };
    const recipe = plan.recipes[index];
    const { members, calibration } = await workers.run('choose', {
      folds: tried.map((results) =>
        results.filter((_, place) => plan.sets[sets[place]].recipe === index).map(valueOrRaise),
      ),
      ...known,
      calibrates: test.length === 0,
      pipelines: plan.sets.filter((set) => set.recipe === index).map(({ pipeline }) => pipeline),
      weights: isSearch(recipe) ? undefined : pipelinesOf(recipe).map(({ weight = 1 }) => weight),
    });
    return { members: members.map(({ candidate, ...share }) => ({ ...own[candidate], ...share })), calibration };
  };
  return Promise.all(candidates.map((own, index) => attempt(() => chooseFor(own, index))));
}

/** Each recipe's answers on the test rows, after tuning and fitting on the training rows. */
async function answersOn(run: Run, split: NestedSplit): Promise<Attempt<Matrix>[]> {
  const { study, workers, advance } = run;
  const classes = study.target.classes.length;
  const tuned = await tune(run, split);
  const members = tuned.flatMap((choice) => ('value' in choice ? choice.value.members : []));
  const scores = await workers
    .run('testMembers', { study, split: { train: split.train, test: split.test }, members })
    .finally(advance);
  const answers = (own: Tuned['members']): Matrix => ({
    data: combine(
      own,
      own.map((member) => valueOrRaise(scores[members.indexOf(member)])),
      classes,
    ),
    rows: split.test.length,
    cols: classes || 1,
  });
  return Promise.all(tuned.map((choice) => attempt(() => answers(valueOrRaise(choice).members))));
}

/** Each recipe's held-out predictions: one for each row, or with `specimens` one for each of those. */
export async function crossValidate(
  run: Run,
  splits: readonly NestedSplit[],
  specimens?: readonly number[],
): Promise<Attempt<OutOfFold>[]> {
  const folds = await Promise.all(splits.map((split) => answersOn(run, split)));
  const tested = splits.flatMap(({ test }) => test);
  const units = placesByKey(tested.map((row) => specimens?.[row] ?? row));
  const outOfFold = (recipe: number): OutOfFold => {
    const answers = stackRows(folds.map((fold) => valueOrRaise(fold[recipe])));
    const means = units.map((places) => meanAnswer(places.map((place) => rowOf(answers, place))));
    return {
      rows: units.map(([first]) => tested[first]),
      predicted: means.map((mean) => (run.study.target.task === 'classify' ? argmax(mean) : mean[0])),
      answers: means,
    };
  };
  return Promise.all(run.study.plan.recipes.map((_, recipe) => attempt(() => outOfFold(recipe))));
}
