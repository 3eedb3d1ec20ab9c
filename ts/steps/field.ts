import { z } from 'zod';
import { rowOf } from '../kernels/matrix.js';
import { field as encode, FIELD_KINDS } from '../kernels/spectra.js';
import { fail } from '../support/errors.js';
import { FLAT_SPECTRUM } from './rowwise.js';
import { transform } from './step.js';

export const field = transform({
  name: 'field',
  role: 'fixed',
  takes: 'table',
  gives: 'images',
  settings: z.strictObject({
    kind: z.enum(FIELD_KINDS).default('gadf'),
    /** The backbone's own by default. */
    size: z.int().min(32).max(1024).optional(),
    bins: z.int().min(2).max(256).default(8),
    threshold: z.number().gt(0).lt(1).optional(),
  }),
  fit: (_, settings) => settings,
  apply: (input, settings) => ({
    kind: 'images' as const,
    rows: input.rows,
    async load(row, size) {
      const image = encode(rowOf(input, row), { ...settings, size: settings.size ?? size, unitRange: true });
      return Number.isNaN(image.data[0]) ? fail('BAD_SPECTRUM', FLAT_SPECTRUM) : image;
    },
  }),
});
