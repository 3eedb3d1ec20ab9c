import { z } from 'zod';
import { ldaFit } from '../kernels/linear.js';
import { linearEstimator } from './linear-estimator.js';
import { estimator } from './step.js';

export const shrinks = {
  settings: z.strictObject({ shrinkage: z.number().min(1e-10).lt(1) }),
  tuned: { shrinkage: [0.99, 0.9, 0.6, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5, 1e-6, 1e-7] },
};

export const lda = estimator({
  name: 'lda',
  only: 'classify',
  ...shrinks,
  ...linearEstimator((input, grid: { shrinkage: number }[], { target }) =>
    ldaFit(input, target.values, { shrinkage: grid.map(({ shrinkage }) => shrinkage), classes: target.classes.length }),
  ),
});
