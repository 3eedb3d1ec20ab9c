import { type InputSpec, widthOf } from '../data/inputs.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { sum } from '../support/lists.js';
import type { ModelContent } from './fitted.js';

/** Where each row takes milliseconds, so that workers finish together. */
const SLOW_ROWS = 4;
const FAST_ROWS = { least: 32, most: 512 };
/** A batch is read on the caller's thread, and more values than this would stall it. */
const VALUES = 2 ** 17;

/** The numbers that one sample brings. */
export function valuesPerRow(inputs: InputSpec[]): number {
  return sum(inputs.map((spec) => (spec.kind === 'photo' ? 0 : widthOf(spec))));
}

/** Rows to a scoring task. */
export function batchRowsOf({ nodes, inputs }: ModelContent): number {
  if (nodes.some((node) => 'step' in node && stepNamed<Transform>(node.step).gives !== 'table')) return SLOW_ROWS;
  return Math.max(FAST_ROWS.least, Math.min(FAST_ROWS.most, Math.floor(VALUES / valuesPerRow(inputs))));
}
