import { z } from 'zod';
import { USUAL_SIZE } from '../backbones/catalogue.js';
import { square } from '../kernels/photos.js';
import { transform } from './step.js';

/** A subject as the square colour image that a backbone takes. */
export const frame = transform({
  name: 'frame',
  role: 'fixed',
  takes: 'subjects',
  gives: 'images',
  settings: z.strictObject({}),
  fit: () => ({}),
  apply: (input) => ({
    kind: 'images' as const,
    rows: input.rows,
    load: async (row, size = USUAL_SIZE) => ({ data: square(await input.load(row), size), size }),
  }),
});
