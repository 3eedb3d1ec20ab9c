import { z } from 'zod';
import { pickNamed } from '../data/frame.js';
import { native } from '../native/addon.js';
import { narrowColumns } from './columnwise.js';
import { standardized } from './scale.js';
import { transform } from './step.js';

/** Yeo-Johnson on standardized columns. Glare gives photo features long tails, which would dominate distances. */
export const deskew = transform({
  name: 'deskew',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({}),
  fit(input) {
    const { scaled, means, deviations } = standardized(input);
    return { names: input.names, means, deviations, powers: native.fitPowers(scaled) };
  },
  apply(input, { names, means, deviations, powers }) {
    const used = pickNamed(input, names);
    return {
      ...used,
      data: native.applyPowers({ ...used, data: native.standardize(used, means, deviations) }, powers),
    };
  },
  narrow: narrowColumns,
});
