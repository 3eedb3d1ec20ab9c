import { z } from 'zod';
import type { Layer } from '../kernels/neural.js';
import { networkScores, RELU, scheduleSettings, trainNetwork } from './network.js';
import { estimator, withSeparateFits } from './step.js';

export const mlp = estimator(
  withSeparateFits({
    name: 'mlp',
    role: 'estimator',
    settings: z.strictObject({
      layers: z
        .string()
        .regex(/^[1-9]\d{0,3}(,\s*[1-9]\d{0,3}){0,9}$/, 'expected the units of each layer, such as "100,50"')
        .default('100,50'),
      l2: z.number().min(0).default(1e-4),
      dropout: z.number().min(0).lt(1).default(0),
      patience: z.int().min(1).default(10),
      ...scheduleSettings(1000, 200),
    }),
    fit(input, { layers, dropout, ...schedule }, context) {
      const hidden = layers.split(',').flatMap((units): Layer[] => [{ kind: 'dense', size: Number(units) }, RELU]);
      return trainNetwork(
        input,
        dropout > 0 ? [{ kind: 'dropout', size: dropout }, ...hidden] : hidden,
        schedule,
        context,
      );
    },
    score: networkScores,
  }),
);
