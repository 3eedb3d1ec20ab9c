// Models whose batches take less time to score than to copy to a worker.
import { reachOf } from '../steps/apply.js';
import { isAffine } from '../steps/registry.js';
import { sum } from '../support/lists.js';
import { valuesPerRow } from './batch-size.js';
import type { ModelContent } from './fitted.js';

/** Besides the affine steps, these take a pass or two over each row. */
const QUICK_STEPS = ['snv', 'msc', 'l2', 'absorbance'];
/** What a step's pass over a value costs, and each band of a filter's window, in the multiplications of a matrix product. */
const [PASS, TAP] = [16, 4];
/** For a batch. They take about a millisecond. */
const MOST_MULTIPLICATIONS = 2 ** 25;

function weightsIn(state: unknown): number {
  if (ArrayBuffer.isView(state)) return state.byteLength / Float64Array.BYTES_PER_ELEMENT;
  return typeof state === 'object' && state !== null ? sum(Object.values(state).map(weightsIn)) : 0;
}

export function isLight({ inputs, nodes, members, domains = [] }: ModelContent, batchRows: number): boolean {
  const steps = [...nodes.filter((node) => 'step' in node), ...members.map(({ estimator }) => estimator)];
  if (!steps.every(({ step }) => isAffine(step) || QUICK_STEPS.includes(step))) return false;
  const weights = weightsIn([steps.map(({ state }) => state), domains.map(({ subspace }) => subspace)]);
  const passes = sum(steps.map((step) => PASS + TAP * (reachOf(step) ?? 0)));
  return batchRows * (weights + passes * valuesPerRow(inputs)) <= MOST_MULTIPLICATIONS;
}
