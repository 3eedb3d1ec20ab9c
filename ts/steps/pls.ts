import { z } from 'zod';
import { type Linear, plsFit } from '../kernels/linear.js';
import { groupBy, range, sum } from '../support/lists.js';
import { linearEstimator } from './linear-estimator.js';
import { estimator } from './step.js';

const schema = z.strictObject({
  components: z.int().min(1).max(1000),
  decide: z.enum(['largest', 'lda']).default('largest'),
});

type Settings = z.output<typeof schema>;

/**
 * As components near the rows in number, classes collapse and LDA's scores grow without bound, so a factor calibrated
 * on folds would not suit the final fit. The offsets measure that growth.
 */
function steadied({ mean, weights, offsets }: Linear): Linear {
  const size = sum(offsets.map(Math.abs)) / offsets.length;
  return { mean, weights: weights.map((weight) => weight / size), offsets: offsets.map((offset) => offset / size) };
}

/** PLS regression for numbers, and PLS-DA for classes. */
export const pls = estimator({
  name: 'pls',
  settings: schema,
  tuned: { components: range(20).map((index) => index + 1) },
  ...linearEstimator((input, grid: Settings[], { target, note }) => {
    const fitted = new Map<Settings, Linear>();
    for (const [decide, family] of groupBy(grid, (settings) => settings.decide)) {
      const components = family.map((settings) => settings.components);
      const { models, rank } = plsFit(input, target.values, { components, decide, classes: target.classes.length });
      if (grid.length === 1 && rank < components[0])
        note(`pls uses ${rank} components, not ${components[0]}: the data holds no more`);
      for (const [index, settings] of family.entries())
        fitted.set(settings, decide === 'lda' && target.task === 'classify' ? steadied(models[index]) : models[index]);
    }
    return grid.map((settings) => fitted.get(settings) as Linear);
  }),
});
