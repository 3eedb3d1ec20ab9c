import { z } from 'zod';
import type { Target } from '../data/target.js';
import type { Matrix } from '../kernels/matrix.js';
import { type CartTree, cartFit, cartPredict } from '../kernels/trees.js';
import { native } from '../native/addon.js';
import { estimator } from './step.js';

function grow(input: Matrix, { values, classes }: Target, minLeaf: number): CartTree {
  return cartFit(input, values, { classes: classes.length, minLeaf });
}

/** For numbers `alpha` is a share of the target's variance, so that one grid suits any unit. */
function alphaUnit({ values, task }: Target): number {
  return task === 'classify' ? 1 : native.columnScale({ data: values, cols: 1 }).deviations[0] ** 2;
}

export const cart = estimator({
  name: 'cart',
  role: 'estimator',
  settings: z.strictObject({ alpha: z.number().min(0), minLeaf: z.int().min(1).default(1) }),
  tuned: { alpha: [0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0003, 0] },
  fit: (input, { alpha, minLeaf }, { target }) => ({
    tree: grow(input, target, minLeaf),
    alpha: alpha * alphaUnit(target),
  }),
  score: (input, { tree, alpha }) => cartPredict(tree, input, alpha).data,
  sweep(input, test, grid, { target }) {
    const trees = new Map(
      [...new Set(grid.map(({ minLeaf }) => minLeaf))].map((minLeaf) => [minLeaf, grow(input, target, minLeaf)]),
    );
    return grid.map(
      ({ alpha, minLeaf }) => cartPredict(trees.get(minLeaf) as CartTree, test, alpha * alphaUnit(target)).data,
    );
  },
});
