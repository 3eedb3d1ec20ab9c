import { z } from 'zod';
import { svmRfe as eliminate } from '../kernels/svm.js';
import { keepsColumns } from './columnwise.js';
import { transform } from './step.js';
import { svmTarget } from './svm.js';

const EXACT_ROWS = 500;

export const svmRfe = transform({
  name: 'svm-rfe',
  role: 'learned',
  ...keepsColumns,
  settings: z.strictObject({
    keep: z
      .number()
      .gt(0)
      .refine((keep) => keep <= 1 || Number.isInteger(keep), 'expected a share up to 1, or a count')
      .default(0.1),
    drop: z.int().min(1).default(5),
    c: z.number().gt(0).max(1e9).default(1),
  }),
  fit(input, { keep, drop, c }, { target }) {
    const { y, options } = svmTarget(target);
    // Only the weights' order matters. Where rows cannot be separated, the solver's last digits take 30 times as long.
    const tolerance = target.task === 'classify' && input.rows <= EXACT_ROWS ? 1e-3 : 0.1;
    // Less a trace, so that 0.1 of 30 is 3 however the product rounds.
    const count = Math.min(input.cols, keep <= 1 ? Math.max(1, Math.ceil(keep * input.cols - 1e-9)) : keep);
    return {
      names: eliminate(input, y, { ...options, keep: count, step: drop, c, tolerance }).map(
        (column) => input.names[column],
      ),
    };
  },
});
