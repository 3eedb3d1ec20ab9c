import { type Table, tableOf } from '../data/frame.js';
import { applyLinear, type Linear } from '../kernels/linear.js';

export interface Projection {
  /** The columns are this and their number from 1. */
  prefix: string;
  linear: Linear;
}

/** The scoring half of every step that projects onto a few directions. */
export const projects = {
  role: 'learned',
  takes: 'table',
  gives: 'table',
  apply: (input: Table, { prefix, linear }: Projection): Table =>
    tableOf(
      applyLinear(linear, input).data,
      Array.from(linear.offsets, (_, direction) => `${prefix}${direction + 1}`),
    ),
} as const;
