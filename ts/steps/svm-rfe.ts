import { z } from 'zod';
import { svmRfe as eliminate } from '../kernels/svm.js';
import { keepSetting, keepsColumns, keptCount } from './columnwise.js';
import { transform } from './step.js';
import { svmTarget } from './svm.js';

const EXACT_ROWS = 500;

export const svmRfe = transform({
  name: 'svm-rfe',
  role: 'learned',
  ...keepsColumns,
  settings: z.strictObject({
    keep: keepSetting.default(0.1),
    drop: z.int().min(1).default(5),
    c: z.number().gt(0).max(1e9).default(1),
  }),
  fit(input, { keep, drop, c }, { target }) {
    const { y, options } = svmTarget(target);
    // Only the weights' order matters. Where rows cannot be separated, the solver's last digits take 30 times as long.
    const tolerance = target.task === 'classify' && input.rows <= EXACT_ROWS ? 1e-3 : 0.1;
    const count = keptCount(keep, input.cols);
    return {
      names: eliminate(input, y, { ...options, keep: count, step: drop, c, tolerance }).map(
        (column) => input.names[column],
      ),
    };
  },
});
