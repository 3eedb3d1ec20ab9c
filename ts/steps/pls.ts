import { z } from 'zod';
import { plsFit } from '../kernels/linear.js';
import { range } from '../support/lists.js';
import { linearEstimator } from './linear-estimator.js';
import { estimator } from './step.js';

/** PLS regression for numbers, and PLS-DA for classes. */
export const pls = estimator({
  name: 'pls',
  settings: z.strictObject({ components: z.int().min(1).max(1000) }),
  tuned: { components: range(20).map((index) => index + 1) },
  ...linearEstimator((input, grid: { components: number }[], { target, note }) => {
    const components = grid.map((settings) => settings.components);
    const { models, rank } = plsFit(input, target.values, { components, classes: target.classes.length });
    if (rank < components[0]) note(`pls uses ${rank} components, not ${components[0]}: the data holds no more`);
    return models;
  }),
});
