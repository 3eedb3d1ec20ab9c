// The plum paper's networks: the 1-D CNN alone, and the bimodal network around it.
import { z } from 'zod';
import type { Table } from '../data/frame.js';
import type { Layer } from '../kernels/neural.js';
import { fail } from '../support/errors.js';
import {
  hasLearned,
  heldOutRows,
  networkScores,
  RELU,
  scheduleSettings,
  type Trained,
  trainNetwork,
} from './network.js';
import { estimator, type FitContext, withSeparateFits } from './step.js';

const CHANNELS = [32, 64, 128];
const FEATURES = 512;
/** A longer spectrum is averaged down to this, or it would need tens of millions of weights. */
const MOST_BANDS = 512;
const FEWEST_BANDS = 16;
/** On a small table an epoch is a few steps, too few to find what two inputs say only together. */
const PATIENT_STEPS = 150;
const NORM: Layer = { kind: 'batch-norm' };

const shared = {
  /** A class weighs (-log of its share) to this power; 0 weighs all alike. */
  balance: z.number().min(0).max(10).default(0.65),
  decay: z.number().min(0).default(0.01),
  patience: z.int().min(1).optional(),
  ...scheduleSettings(100, 32),
};

/** Pooling comes before ReLU, which gives the same for half the work. */
export function spectrumEncoder(bands: number): Layer[] {
  const size = Math.ceil(bands / MOST_BANDS);
  return [
    ...(size > 1 ? [{ kind: 'mean-pool', size } as const] : []),
    ...CHANNELS.flatMap((size): Layer[] => [{ kind: 'conv', size }, NORM, { kind: 'max-pool' }, RELU]),
    { kind: 'dense', size: FEATURES },
    RELU,
  ];
}

function trainOn(
  input: Table,
  layers: Layer[],
  { balance, ...schedule }: z.output<z.ZodObject<typeof shared>>,
  context: FitContext,
): Trained {
  const { classes, values } = context.target;
  const share = (place: number): number => values.filter((value) => value === place).length / values.length;
  const classWeights = classes.map((_, place) => (-Math.log(share(place))) ** balance);
  const { patience = Math.max(10, Math.ceil((PATIENT_STEPS * schedule.batch) / input.rows)) } = schedule;
  const plateau = Math.ceil(patience / 2);
  const trained = trainNetwork(
    input,
    layers,
    { ...schedule, classWeights, patience, plateau, heldOut: heldOutRows(context) },
    context,
  );
  if (!hasLearned(trained, context.target))
    context.note('the network did little better than a guess on the rows that it held out');
  return trained;
}

export const cnn1d = estimator(
  withSeparateFits({
    name: 'cnn-1d',
    role: 'estimator',
    settings: z.strictObject(shared),
    fit(input, settings, context) {
      if (input.cols < FEWEST_BANDS)
        fail('INVALID_RECIPE', `it needs at least ${FEWEST_BANDS} bands, and there are ${input.cols}; use "mlp"`);
      return trainOn(input, spectrumEncoder(input.cols), settings, context);
    },
    score: networkScores,
  }),
);

export const bimodalNet = estimator(
  withSeparateFits({
    name: 'bimodal-net',
    role: 'estimator',
    settings: z.strictObject({
      dropout: z.number().min(0).lt(1).default(0.3),
      residual: z.boolean().default(true),
      ...shared,
    }),
    fit(input, { dropout, residual, ...settings }, context) {
      const { branches = [{ width: input.cols, isSpectrum: input.axis !== undefined }] } = context;
      const encoders = branches.map(
        ({ width, isSpectrum }): Layer => ({
          kind: 'branch',
          size: width,
          layers: isSpectrum && width >= FEWEST_BANDS ? [...spectrumEncoder(width), NORM] : [],
        }),
      );
      const block = (size: number): Layer[] => [
        { kind: 'dense', size },
        NORM,
        RELU,
        { kind: 'dropout', size: dropout },
      ];
      const layers: Layer[] = [{ kind: 'branches', layers: encoders }, ...block(512), ...block(256)];
      return trainOn(
        input,
        residual ? [...layers, { kind: 'residual', layers: block(256) }] : layers,
        settings,
        context,
      );
    },
    score: networkScores,
  }),
);
