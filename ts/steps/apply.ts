import type { Table } from '../data/frame.js';
import { native } from '../native/addon.js';
import { fail, faultAt, faultOf, raise } from '../support/errors.js';
import { stepNamed } from './registry.js';
import type { FitContext, RowFaults, Transform, Value } from './step.js';

/** A step with one value for each of its settings. */
export interface Configured {
  step: string;
  [setting: string]: unknown;
}

export interface Fitted {
  step: string;
  state: unknown;
}

/** Only a linear filter has one. */
export function reachOf({ step, state }: Fitted): number | undefined {
  return stepNamed<Transform>(step).reach?.(state);
}

/** Runs the work of a stage of scoring, and may wrap its result. */
export type StageWatcher = <Result>(stage: string, work: () => Result) => Result;

const unwatched: StageWatcher = (_, work) => work();
let watcher: StageWatcher = unwatched;

/** For this thread, until it is called again without one. */
export function watchStages(given: StageWatcher = unwatched): void {
  watcher = given;
}

export function areStagesWatched(): boolean {
  return watcher !== unwatched;
}

export const inStage: StageWatcher = (stage, work) => watcher(stage, work);

export async function inStep<Result>(name: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    return raise(faultAt(`step "${name}"`, faultOf(error)));
  }
}

/** Fails if `input` has a text column that the step would take for numbers. */
export function checkText(name: string, input: Value): void {
  const column =
    input.kind === 'table' && !stepNamed(name).takesText ? (input.categories?.findIndex(Boolean) ?? -1) : -1;
  if (column < 0) return;
  fail(
    'INVALID_RECIPE',
    `step "${name}" takes numbers, and ${(input as Table).names[column]} is text; put a "one-hot" step before it, or use "boost"`,
  );
}

export async function fitStep({ step, ...settings }: Configured, input: Value, context: FitContext): Promise<Fitted> {
  checkText(step, input);
  return { step, state: await inStep(step, () => stepNamed<Transform>(step).fit(input, settings, context)) };
}

export async function applyStep({ step, state }: Fitted, input: Value, faults: RowFaults): Promise<Value> {
  const transform = stepNamed<Transform>(step);
  const output = await inStep(step, () => inStage(step, () => transform.apply(input, state, faults)));
  for (const row of output.kind === 'table' ? native.nonFiniteRows(output) : []) {
    if (!faults.has(row))
      faults.set(row, {
        code: 'BAD_SPECTRUM',
        message: transform.whyNotFinite ?? `its values are too large for step "${step}"`,
      });
  }
  // Rows keep their superpixels, whatever becomes of their columns.
  return input.kind === 'table' && input.patches && output.kind === 'table'
    ? { ...output, patches: input.patches }
    : output;
}
