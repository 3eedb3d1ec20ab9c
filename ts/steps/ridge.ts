import { ridgeFit } from '../kernels/linear.js';
import { shrinks } from './lda.js';
import { linearEstimator } from './linear-estimator.js';
import { estimator } from './step.js';

export const ridge = estimator({
  name: 'ridge',
  only: 'regress',
  ...shrinks,
  ...linearEstimator((input, grid: { shrinkage: number }[], { target }) =>
    ridgeFit(input, target.values, { shrinkage: grid.map(({ shrinkage }) => shrinkage) }),
  ),
});
