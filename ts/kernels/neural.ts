import { native } from '../native/addon.js';
import type { Epoch, Layer, NetworkGradient } from '../native/binding.js';
import { isCancelled } from '../support/cancel.js';
import { fail } from '../support/errors.js';
import { type Matrix, type MatrixLike, toMatrix, toVector, type Vector, wholeNumber } from './matrix.js';

export type { Epoch, Layer, NetworkGradient };

/** No start or batch makes the loss this many times that of a guess; only steps that overshoot do. */
const RUNAWAY = 1e4;

export interface Network {
  layers: Layer[];
  /** Layer by layer: weights by input, then biases; or scales, then shifts. */
  parameters: Float32Array;
  /** Batch normalisation's running means and variances. */
  statistics: Float32Array;
}

export interface NetworkOptions {
  epochs?: number;
  batch?: number;
  rate?: number;
  /** AdamW's weight decay. */
  decay?: number;
  /** scikit-learn's `alpha`. */
  l2?: number;
  /** Rows that are not trained on. Their loss is the one watched, and the best epoch's weights are kept. */
  heldOut?: number[];
  /** Epochs without a better loss after which training stops, and after which the rate is halved (0: never). */
  patience?: number;
  plateau?: number;
  classWeights?: number[];
  seed?: number;
  /** Parameters to start from, instead of random ones. */
  start?: Float32Array;
}

/** Adam on cross-entropy, with `y` holding class numbers, or on squared error if the last layer has one unit. */
export function networkFit(
  layers: Layer[],
  x: MatrixLike,
  y: Vector,
  options: NetworkOptions = {},
): Network & { history: Epoch[] } {
  const { epochs = 100, batch = 32, patience = 10, plateau = 0, heldOut = [], start } = options;
  const { rate = 0.001, decay = 0, l2 = 0, classWeights = [], seed = 0 } = options;
  for (const [name, count] of Object.entries({ epochs, batch, patience, plateau })) wholeNumber(count, name);
  const schedule = { epochs, batch, patience, plateau, heldOut, start, rate, decay, l2, classWeights, seed };
  const targets = toVector(y, 'y');
  const fitted = native.networkFit(layers, toMatrix(x, 'x'), targets, schedule, isCancelled);
  const loss = fitted.history.reduce((worst, { loss }) => Math.max(worst, loss), 0);
  const guess = targets.reduce((largest, value) => Math.max(largest, value ** 2), 1);
  if (!(loss < RUNAWAY * guess) || !fitted.parameters.every(Number.isFinite))
    fail('DIVERGED', `training diverged: the loss reached ${loss.toPrecision(3)}; lower the rate, which is ${rate}`);
  return { layers, ...fitted };
}

/** The last layer's outputs: class logits, or the number. */
export function networkPredict({ layers, parameters, statistics }: Network, x: MatrixLike): Matrix {
  const samples = toMatrix(x, 'x');
  return { ...native.networkPredict(layers, parameters, statistics, samples), rows: samples.rows };
}

/** The loss of all the rows as one training batch, and its gradient. */
export function networkGradient(
  { layers, parameters }: Omit<Network, 'statistics'>,
  x: MatrixLike,
  y: Vector,
  classWeights: number[] = [],
): NetworkGradient {
  return native.networkGradient(layers, parameters, toMatrix(x, 'x'), toVector(y, 'y'), classWeights);
}
