import { z } from 'zod';
import { isIndex } from '../data/axis.js';
import { keepsColumns } from './columnwise.js';
import { transform } from './step.js';

/** A time-of-flight sensor's early bins, which hold the light that the surface sent back. */
export const histogram = transform({
  name: 'histogram',
  role: 'fixed',
  ...keepsColumns,
  settings: z
    .strictObject({
      zones: z.int().min(1).default(9),
      bins: z.int().min(1).default(128),
      keep: z.int().min(1).default(15),
    })
    .refine(({ bins, keep }) => keep <= bins, { path: ['keep'], message: 'expected no more than the bins' }),
  fit({ names, axis }, { zones, bins, keep }, { note }) {
    // Wavelengths are not bins, however many there are.
    const fits = names.length === zones * bins && (!axis || isIndex(axis));
    const layout = `${zones} zones of ${bins} bins`;
    note(
      fits
        ? `took ${names.length} columns as ${layout}, and kept the first ${keep} of each`
        : `${names.length} columns are not ${layout}, so all are kept`,
    );
    return { names: fits ? names.filter((_, column) => column % bins < keep) : names };
  },
});
