import { z } from 'zod';
import { pca as decompose, projectionOf } from '../kernels/linear.js';
import { fail } from '../support/errors.js';
import { sum } from '../support/lists.js';
import { type Projection, projects } from './projection.js';
import { transform } from './step.js';

export const pca = transform({
  name: 'pca',
  ...projects,
  settings: z.strictObject({
    components: z.int().min(1).optional(),
    /** Without `components`, the fewest that hold this share of the variance. */
    variance: z.number().gt(0).max(1).default(0.99),
  }),
  fit(input, { components: asked, variance }, { note }): Projection {
    const { mean, variances, components } = decompose(input, Math.min(asked ?? input.cols, input.cols));
    if (variances.length === 0) fail('INVALID_INPUT', 'every row is the same, so there are no components');
    if (asked && asked > variances.length)
      note(`pca keeps ${variances.length} components, not ${asked}: the rows vary in no more directions`);
    let missing = variance * sum(variances);
    const enough = variances.findIndex((explained) => {
      missing -= explained;
      return missing <= 0;
    });
    const count = Math.min(asked ?? (enough + 1 || Infinity), variances.length);
    return {
      prefix: 'pc',
      linear: projectionOf({ mean, components: components.slice(0, count * input.cols) }),
    };
  },
});
