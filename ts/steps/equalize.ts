import { z } from 'zod';
import type { Table } from '../data/frame.js';
import { native } from '../native/addon.js';
import { quantile } from '../support/lists.js';
import { decorrelate } from './decorrelate.js';
import { transform } from './step.js';

/** A component stands clear of the noise when it has this many times the median one's variance. */
const CLEAR = 10;

/**
 * Shrinks the strongest components to the level of the last of them. Scatter then no longer drowns a small peak, and
 * unlike with SNV nothing is lost if the level of the spectrum is what matters.
 */
export const equalize = transform({
  name: 'equalize',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({ components: z.int().min(1).default(5) }),
  fit(input, { components: most }) {
    const { variances, components } = native.pca(input, Math.min(most, input.cols));
    const strong = variances.subarray(0, most).filter((variance) => variance > CLEAR * quantile(variances, 0.5));
    const factors = strong.map((variance) => Math.sqrt(strong[strong.length - 1] / variance));
    return { components: components.slice(0, strong.length * input.cols), factors };
  },
  apply: (input, state, faults) =>
    state.factors.length > 0 ? (decorrelate.apply(input, state, faults) as Table) : input,
});
