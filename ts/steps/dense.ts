import { z } from 'zod';
import { tableOf } from '../data/frame.js';
import type { Layer } from '../kernels/neural.js';
import { range } from '../support/lists.js';
import { heldOutRows, networkScores, RELU, scheduleSettings, trainNetwork } from './network.js';
import { transform } from './step.js';

/**
 * A ReLU layer, trained under a linear output that is then dropped. It stops as soon as held-out rows stop gaining,
 * so what matters only together with another input is not trained away.
 */
export const dense = transform({
  name: 'dense',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({ units: z.int().min(1).max(4096).default(128), ...scheduleSettings(100, 32) }),
  fit(input, { units, ...schedule }, context) {
    const layers: Layer[] = [{ kind: 'dense', size: units }, RELU];
    const trained = trainNetwork(input, layers, { ...schedule, heldOut: heldOutRows(context), patience: 5 }, context);
    return { ...trained, layers, parameters: trained.parameters.slice(0, (input.cols + 1) * units), level: 0, unit: 1 };
  },
  apply: (input, state) =>
    tableOf(
      networkScores(input, state),
      range(state.layers[0].size as number).map((unit) => `dense${unit + 1}`),
    ),
});
