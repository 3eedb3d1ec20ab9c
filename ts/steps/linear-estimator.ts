import type { Table } from '../data/frame.js';
import { applyEach, applyLinear, type Linear } from '../kernels/linear.js';
import type { FitContext } from './step.js';

interface Parts<Settings> {
  role: 'estimator';
  fit(input: Table, settings: Settings, context: FitContext): Linear;
  score(input: Table, model: Linear): Float64Array;
  sweep(input: Table, test: Table, grid: Settings[], context: FitContext): Float64Array[];
}

/** An estimator from a function that fits the linear models of a whole grid at once. */
export function linearEstimator<Settings>(
  fitGrid: (input: Table, grid: Settings[], context: FitContext) => Linear[],
): Parts<Settings> {
  return {
    role: 'estimator',
    fit: (input, settings, context) => fitGrid(input, [settings], context)[0],
    score: (input, model) => applyLinear(model, input).data,
    sweep: (input, test, grid, context) => applyEach(fitGrid(input, grid, context), test).map(({ data }) => data),
  };
}
