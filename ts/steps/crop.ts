import { z } from 'zod';
import { bandsWithin, RANGES_PATTERN } from '../data/axis.js';
import { keepsColumns } from './columnwise.js';
import { axisOf, transform } from './step.js';

export const crop = transform({
  name: 'crop',
  role: 'fixed',
  ...keepsColumns,
  settings: z.strictObject({
    ranges: z.string().regex(RANGES_PATTERN, 'expected FROM:TO[,FROM:TO], such as "900:1350,1400:1600"'),
  }),
  fit: (input, { ranges }) => ({ names: bandsWithin(axisOf(input), ranges).map((band) => input.names[band]) }),
});
