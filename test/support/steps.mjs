import { tableOf } from '../../dist/data/frame.js';
import { expandStep } from '../../dist/recipes/recipe.js';
import { applyStep, fitStep } from '../../dist/steps/apply.js';
import { STEPS } from '../../dist/steps/registry.js';
import { range } from '../../dist/support/lists.js';

export function table(rows, axis) {
  return tableOf(Float64Array.from(rows.flat()), (axis ?? range(rows[0].length)).map(String), axis);
}

/** Numbers, or with `classes` their places. Notes collect in `notes`. */
export function context(values, classes = [], ordered = false) {
  const notes = [];
  const target = {
    name: 'y',
    task: classes.length > 0 ? 'classify' : 'regress',
    classes,
    ordered,
    values: Float64Array.from(values),
  };
  return { target, groups: range(values.length), seed: 0, notes, note: (text) => notes.push(text) };
}

export function configured(step) {
  return expandStep(step, 'step', STEPS.get(step.step).role === 'estimator')[0];
}

/** Fits a step on `input`, and applies it to `other`. */
export async function run(step, input, fitContext = context([]), other = input) {
  return applyStep(await fitStep(configured(step), input, fitContext), other, new Map());
}
