import { z } from 'zod';
import { spearman as correlate } from '../kernels/statistics.js';
import { argmax, range } from '../support/lists.js';
import { keepsColumns } from './columnwise.js';
import { transform } from './step.js';

export const spearman = transform({
  name: 'spearman',
  role: 'learned',
  ...keepsColumns,
  settings: z.strictObject({ threshold: z.number().min(0).lt(1).default(0.2) }),
  fit(input, { threshold }, { target, note }) {
    const { task, ordered, classes, values } = target;
    const targets =
      task === 'regress' || ordered
        ? [values]
        : classes.map((_, place) => values.map((value) => Number(value === place)));
    const { data, rows, cols } = correlate(input, targets);
    const strengths = range(cols).map((column) =>
      Math.max(...range(rows).map((row) => Math.abs(data[row * cols + column]))),
    );
    const names = input.names.filter((_, column) => strengths[column] > threshold);
    if (names.length > 0) return { names };
    const best = argmax(strengths);
    note(
      `no feature has a rank correlation with "${target.name}" above ${threshold}; kept only the strongest, ${input.names[best]} (${strengths[best].toFixed(2)})`,
    );
    return { names: [input.names[best]] };
  },
});
