import { z } from 'zod';
import { native } from '../native/addon.js';
import { rescalesColumns } from './columnwise.js';
import { transform } from './step.js';

export const minMax = transform({
  name: 'min-max',
  ...rescalesColumns,
  settings: z.strictObject({}),
  fit(input) {
    const { lows, spans } = native.columnRanges(input);
    return { names: input.names, means: lows, deviations: spans };
  },
});
