import { z } from 'zod';
import { successiveProjections } from '../kernels/linear.js';
import { fail } from '../support/errors.js';
import { keepsColumns } from './columnwise.js';
import { transform } from './step.js';

export const spa = transform({
  name: 'spa',
  role: 'learned',
  ...keepsColumns,
  settings: z.strictObject({ keep: z.int().min(1) }),
  tuned: { keep: [5, 10, 15, 20, 30, 40] },
  fit(input, { keep }, { note }) {
    const columns = successiveProjections(input, Math.min(keep, input.cols)).sort((a, b) => a - b);
    if (columns.length === 0) fail('INVALID_INPUT', 'every column is constant, so there is none to select');
    if (columns.length < keep) note(`spa keeps ${columns.length} columns, not ${keep}: the others depend on those`);
    return { names: columns.map((column) => input.names[column]) };
  },
});
