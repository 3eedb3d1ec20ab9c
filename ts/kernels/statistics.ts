import { native } from '../native/addon.js';
import { type Matrix, type MatrixLike, toMatrix } from './matrix.js';

/** Spearman's rank correlation of each target (a row of the result) with each column of `x`. */
export function spearman(x: MatrixLike, targets: MatrixLike): Matrix {
  const [samples, against] = [toMatrix(x, 'x'), toMatrix(targets, 'targets')];
  return { data: native.spearman(samples, against), rows: against.rows, cols: samples.cols };
}
