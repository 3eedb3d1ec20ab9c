import { z } from 'zod';
import { tableOf } from '../data/frame.js';
import type { Layer } from '../kernels/neural.js';
import { range } from '../support/lists.js';
import { hasLearned, heldOutRows, networkScores, RELU, scheduleSettings, trainNetwork } from './network.js';
import { transform } from './step.js';

/**
 * A ReLU layer, trained under a linear output that is then dropped. If that does not help on held-out rows it keeps
 * its random start, which preserves distances: the input may matter only together with another.
 */
export const dense = transform({
  name: 'dense',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({ units: z.int().min(1).max(4096).default(128), ...scheduleSettings(100, 32, 1e-4) }),
  fit(input, { units, ...schedule }, context) {
    const layers: Layer[] = [{ kind: 'dense', size: units }, RELU];
    const tried = trainNetwork(input, layers, { ...schedule, heldOut: heldOutRows(context) }, context);
    const trained = hasLearned(tried, context.target) ? tried : trainNetwork(input, layers, { epochs: 0 }, context);
    return { ...trained, layers, parameters: trained.parameters.slice(0, (input.cols + 1) * units), level: 0, unit: 1 };
  },
  apply: (input, state) =>
    tableOf(
      networkScores(input, state),
      range(state.layers[0].size as number).map((unit) => `dense${unit + 1}`),
    ),
});
