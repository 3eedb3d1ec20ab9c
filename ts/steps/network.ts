// What the steps that train a network share: scaling, holding rows out, and scoring.
import { z } from 'zod';
import type { Table } from '../data/frame.js';
import type { Target } from '../data/target.js';
import type { Matrix } from '../kernels/matrix.js';
import { type Layer, type Network, type NetworkOptions, networkFit, networkPredict } from '../kernels/neural.js';
import { native } from '../native/addon.js';
import { groupBy, placesByKey, range, sum } from '../support/lists.js';
import { seeded, shuffled } from '../support/random.js';
import { standardized, varianceUnit } from './scale.js';
import type { FitContext } from './step.js';

const HELD_OUT_SHARE = 0.2;
const USEFUL = 0.85;

export interface Trained extends Network {
  /** Of the inputs. */
  means: Float64Array;
  deviations: Float64Array;
  /** What turns a standardized answer into a number. */
  level: number;
  unit: number;
  /** The least loss on the held-out rows, if there were any. */
  heldOutLoss?: number;
}

type Schedule = Record<'epochs' | 'batch' | 'rate', z.ZodDefault<z.ZodNumber>>;

export function scheduleSettings(epochs: number, batch: number, rate: number = 0.001): Schedule {
  return {
    epochs: z.int().min(1).max(100_000).default(epochs),
    batch: z.int().min(2).max(10_000).default(batch),
    rate: z.number().gt(0).default(rate),
  };
}

export const RELU: Layer = { kind: 'relu' };

/**
 * About a fifth of each class, in whole groups, so that stopping early is not fooled by a replicate or a copy. Every
 * class keeps at least half its rows to be learned from.
 */
export function heldOutRows({ target, groups, seed }: FitContext): number[] {
  const classOf = (row: number): number => (target.task === 'classify' ? target.values[row] : 0);
  const [sizes, held] = [groupBy(range(groups.length), classOf), new Map<number, number>()];
  return shuffled(placesByKey(groups), seeded(seed)).flatMap((rows) => {
    const parts = [...groupBy(rows, classOf)].map(([place, { length }]) => {
      return { place, before: held.get(place) ?? 0, length, size: (sizes.get(place) as number[]).length };
    });
    const isWanted = parts.some(({ before, size }) => before < Math.round(HELD_OUT_SHARE * size));
    if (!isWanted || parts.some(({ before, length, size }) => 2 * (before + length) > size)) return [];
    for (const { place, before, length } of parts) held.set(place, before + length);
    return rows;
  });
}

/** Whether training cut the held-out loss clearly below that of a guess. With no rows held out, it is taken to have. */
export function hasLearned({ heldOutLoss = 0 }: Trained, { task, values }: Target): boolean {
  const shares = placesByKey(values).map(({ length }) => length / values.length);
  return heldOutLoss < USEFUL * (task === 'regress' ? 1 : -sum(shares.map((share) => share * Math.log(share))));
}

/**
 * Centres the columns and gives every branch the same total variance, so that a wide one cannot drown a narrow one.
 * Over all columns the mean variance is 1.
 */
function balanced(input: Matrix, widths: number[]): Pick<Trained, 'means' | 'deviations'> {
  const [{ means }, deviations] = [native.columnScale(input), new Float64Array(input.cols)];
  for (const [branch, width] of widths.entries()) {
    const start = sum(widths.slice(0, branch));
    const columns = Uint32Array.from(range(width), (column) => start + column);
    const variance = varianceUnit({ data: native.pickColumns(input, columns), rows: input.rows, cols: width });
    deviations.fill(Math.sqrt((variance * widths.length) / input.cols), start, start + width);
  }
  return { means, deviations };
}

/** Trains `hidden`, and an output layer on top of it. Numbers are standardized, so that one schedule suits any unit. */
export function trainNetwork(input: Table, hidden: Layer[], options: NetworkOptions, context: FitContext): Trained {
  const { target, seed, branches } = context;
  const scale = balanced(input, branches?.map(({ width }) => width) ?? [input.cols]);
  const numbers = target.task === 'regress' && standardized({ data: target.values, rows: input.rows, cols: 1 });
  const { layers, parameters, statistics, history } = networkFit(
    [...hidden, { kind: 'dense', size: target.classes.length || 1 }],
    { ...input, data: native.standardize(input, scale.means, scale.deviations) },
    numbers ? numbers.scaled.data : target.values,
    { ...options, seed },
  );
  const [level, unit] = numbers ? [numbers.means[0], numbers.deviations[0]] : [0, 1];
  const losses = history.flatMap(({ heldOutLoss }) => heldOutLoss ?? []);
  const heldOutLoss = losses.length > 0 ? losses.reduce((a, b) => Math.min(a, b)) : undefined;
  return { layers, parameters, statistics, ...scale, level, unit, heldOutLoss };
}

export function networkScores(input: Table, { means, deviations, level, unit, ...network }: Trained): Float64Array {
  const { data } = networkPredict(network, { ...input, data: native.standardize(input, means, deviations) });
  return data.map((value) => level + unit * value);
}
