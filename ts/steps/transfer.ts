import { type Placement, regridded } from '../data/axis.js';
import { pickColumns, type Table } from '../data/frame.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import type { Matrix } from '../kernels/matrix.js';
import { native } from '../native/addon.js';

/** A banded map: a row of weights for each place in its window, and an offset for each band. */
export interface Correction {
  weights: Float64Array;
  offsets: Float64Array;
  /** Directions to take out afterwards, each with the weights that say how much of it a spectrum has. */
  filter?: { mean: Float64Array; weights: Float64Array; directions: Float64Array };
}

export interface Carrying extends Correction {
  /** The input as the earlier instrument gave it, and how the new one's bands reach its axis. */
  spec: SpectrumSpec;
  placement: Placement;
}

export function onEarlierAxis(input: Table, { spec, placement }: Pick<Carrying, 'spec' | 'placement'>): Table {
  return inputTable(spec, regridded(spec, placement, pickColumns(input, placement.places).data));
}

export function corrected(spectra: Matrix, { weights, offsets, filter }: Correction): Float64Array {
  const data = native.applyBanded(spectra, weights, offsets);
  return filter ? native.deflate({ data, cols: spectra.cols }, filter.mean, filter.weights, filter.directions) : data;
}

/** It learns from two instruments, so it has no `fit` and no recipe can name it: `transfer` puts it in a model. */
export const transfer = {
  name: 'transfer',
  takes: 'table',
  gives: 'table',
  apply: (input: Table, state: Carrying): Table =>
    inputTable(state.spec, corrected(onEarlierAxis(input, state), state)),
} as const;
