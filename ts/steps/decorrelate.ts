import { z } from 'zod';
import { native } from '../native/addon.js';
import { sum } from '../support/lists.js';
import { transform } from './step.js';

/**
 * Partial ZCA whitening: dozens of columns that say one thing then count about as much as one. Of all whitenings it
 * moves the columns least, so they keep their names.
 */
export const decorrelate = transform({
  name: 'decorrelate',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({ ridge: z.number().gt(0).default(2) }),
  fit(input, { ridge }) {
    const { variances, components } = native.pca(input, input.cols);
    const floor = (ridge * sum(variances)) / input.cols;
    return { components, factors: variances.map((variance) => Math.sqrt(floor / (variance + floor))) };
  },
  apply: (input, { components, factors }) => ({ ...input, data: native.rescaleAlong(input, components, factors) }),
});
