import { z } from 'zod';
import { takeRows } from '../kernels/matrix.js';
import { mahalanobisScreen } from '../kernels/spectra.js';
import { groupBy, range } from '../support/lists.js';
import { filter } from './step.js';

export const screen = filter({
  name: 'screen',
  role: 'filter',
  settings: z.strictObject({
    variance: z.number().gt(0).max(1).default(0.99),
    quantile: z.number().gt(0).lt(1).default(0.975),
    /** `pooled` is the lamb paper's form, which can take a rare class for outliers. */
    scope: z.enum(['class', 'pooled']).default('class'),
    minRows: z.int().min(3).default(20),
  }),
  exclude(input, settings, { target }) {
    if (settings.scope === 'class' && target.task === 'regress') return [];
    const rows = range(input.rows);
    const sets = groupBy(rows, (row) => (settings.scope === 'class' ? target.values[row] : 0));
    const outliers = new Set(
      [...sets.values()]
        .filter((set) => set.length >= settings.minRows)
        .flatMap((set) => mahalanobisScreen(takeRows(input, set), settings).outliers.map((place) => set[place])),
    );
    // A class cannot be learned from no rows.
    const surviving = new Set(rows.filter((row) => !outliers.has(row)).map((row) => target.values[row]));
    return rows.filter((row) => outliers.has(row) && (target.task === 'regress' || surviving.has(target.values[row])));
  },
});
