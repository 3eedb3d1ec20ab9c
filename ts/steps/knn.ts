import { z } from 'zod';
import type { Matrix } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { estimator } from './step.js';

interface Known {
  x: Matrix;
  y: Float64Array;
  /** 0 for numbers. */
  classes: number;
}

/** For each count, each class's share of that many nearest rows, or their mean. */
function votes({ x, y, classes }: Known, queries: Matrix, counts: number[]): Float64Array[] {
  const most = Math.min(Math.max(...counts), x.rows);
  const { rows: neighbours } = native.nearest(x, queries, most);
  return counts.map((asked) => {
    const count = Math.min(asked, most);
    const totals = new Float64Array(queries.rows * (classes || 1));
    for (let row = 0; row < queries.rows; row++) {
      for (const neighbour of neighbours.subarray(row * most, row * most + count)) {
        if (classes > 0) totals[row * classes + y[neighbour]]++;
        else totals[row] += y[neighbour];
      }
    }
    return totals.map((total) => total / count);
  });
}

export const knn = estimator({
  name: 'knn',
  role: 'estimator',
  settings: z.strictObject({ k: z.int().min(1).max(1000) }),
  tuned: { k: [15, 11, 9, 7, 5, 3, 1] },
  fit({ data, rows, cols }, { k }, { target, note }) {
    if (k > rows) note(`knn uses all ${rows} training rows, since k is ${k}`);
    return { x: { data, rows, cols }, y: target.values, classes: target.classes.length, k };
  },
  score: (input, state) => votes(state, input, [state.k])[0],
  sweep: (x, test, grid, { target }) =>
    votes(
      { x, y: target.values, classes: target.classes.length },
      test,
      grid.map(({ k }) => k),
    ),
});
