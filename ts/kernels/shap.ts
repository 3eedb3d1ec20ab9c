import { native } from '../native/addon.js';
import { range } from '../support/lists.js';
import { type Matrix, type MatrixLike, toMatrix, toVector, type Vector, wholeNumber } from './matrix.js';

/** A score that is a weighted sum of kernels with `vectors`: RBF with a `gamma`, the dot product without. */
export interface KernelMachine {
  vectors: MatrixLike;
  coefficients: Vector;
  gamma?: number;
}

/**
 * Exact interventional Shapley values of each row of `x`. `players` gives each column's player, numbered from 0; by
 * default each column is its own.
 */
export function shapleyValues(
  { vectors, coefficients, gamma }: KernelMachine,
  x: MatrixLike,
  background: MatrixLike,
  { players }: { players?: Vector } = {},
): Matrix {
  const samples = toMatrix(x, 'x');
  const owners = Uint32Array.from(toVector(players ?? range(samples.cols), 'players'), (player) =>
    wholeNumber(player, 'a player', samples.cols - 1),
  );
  const cols = owners.reduce((count, player) => Math.max(count, player + 1), 0);
  const machine = {
    vectors: toMatrix(vectors, 'vectors', samples.cols),
    coefficients: toMatrix(coefficients, 'coefficients'),
    gamma,
  };
  const data = native.shapExact(machine, owners, cols, samples, toMatrix(background, 'background', samples.cols));
  return { data, rows: samples.rows, cols };
}
