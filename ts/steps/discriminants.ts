import { z } from 'zod';
import { DISCRIMINANTS, discriminant, type Linear } from '../kernels/linear.js';
import { takeRows } from '../kernels/matrix.js';
import { argmax, range } from '../support/lists.js';
import { heldOutCorrelations } from './held-out-axes.js';
import { type Projection, projects } from './projection.js';
import { type Transform, transform } from './step.js';

/** Below this, an axis tells little of a new row's class. */
const LEAST_CORRELATION = 0.4;
/** With about as many rows as columns, the null space is thin or the scatter nearly singular, and NLDA's axes are noise. With more, no axis is. */
const UNSTABLE_ROWS_TO_A_COLUMN = [0.5, 2];

/** `alda`, `clda`, `mlda` and `nlda`, which differ only in their kernel's method. */
export const discriminants: Transform[] = DISCRIMINANTS.map((method) =>
  transform({
    name: method,
    ...projects,
    only: 'classify',
    settings: z.strictObject({ axes: z.enum(['all', 'validated']).default('all') }),
    fit(input, { axes }, context): Projection {
      const { target, note } = context;
      const [least, most] = UNSTABLE_ROWS_TO_A_COLUMN.map((ratio) => ratio * input.cols);
      const givesWay = method === 'nlda' && axes === 'validated' && input.rows > least && input.rows < most;
      if (givesWay) note("nlda is unstable with about as many rows as columns, and took mlda's directions");
      const options = { method: givesWay ? 'mlda' : method, classes: target.classes.length };
      const { projection, hasNullSpace } = discriminant(input, target.values, options);
      if (options.method === 'nlda' && !hasNullSpace)
        note("nlda found no null space, as there are more rows than independent columns, and took Fisher's directions");
      const count = projection.offsets.length;
      if (axes === 'all' || count < 2 || input.rows >= most) return { prefix: method, linear: projection };

      const fitOn = (rows: number[]): Linear =>
        discriminant(
          takeRows(input, rows),
          rows.map((row) => target.values[row]),
          options,
        ).projection;
      const found = heldOutCorrelations(input, fitOn, context).slice(0, count);
      const kept = range(count).filter((axis) => !(found[axis] < LEAST_CORRELATION) || axis === argmax(found));
      const weights = takeRows({ data: projection.weights, rows: count, cols: input.cols }, kept).data;
      const offsets = Float64Array.from(kept, (axis) => projection.offsets[axis]);
      return { prefix: method, linear: { mean: projection.mean, weights, offsets } };
    },
  }),
);
