import { z } from 'zod';
import { pickNamed } from '../data/frame.js';
import { native } from '../native/addon.js';
import { narrowColumns } from './columnwise.js';
import { transform } from './step.js';

export const standardize = transform({
  name: 'standardize',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({}),
  fit: (input) => ({ names: input.names, ...native.columnScale(input) }),
  apply(input, { names, means, deviations }) {
    const used = pickNamed(input, names);
    return { ...used, data: native.standardize(used, means, deviations) };
  },
  narrow: narrowColumns,
});
