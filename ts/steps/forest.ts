import { z } from 'zod';
import { forestFit, forestPredict } from '../kernels/trees.js';
import { estimator, withSeparateFits } from './step.js';

export const forest = estimator(
  withSeparateFits({
    name: 'forest',
    role: 'estimator',
    settings: z.strictObject({
      trees: z.int().min(1).max(2000).default(100),
      /** The share of the columns that each split tries. */
      tries: z.number().gt(0).max(1).optional(),
      minLeaf: z.int().min(1).default(1),
    }),
    fit: (input, { tries, ...settings }, { target, seed }) =>
      forestFit(input, target.values, {
        ...settings,
        tries: tries && Math.ceil(tries * input.cols),
        classes: target.classes.length,
        seed,
      }),
    score: (input, model) => forestPredict(model, input).data,
  }),
);
