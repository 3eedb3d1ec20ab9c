import type { Matrix } from '../kernels/matrix.js';
import { native } from '../native/addon.js';

/** The columns' variances, summed. */
export function totalVariance(x: Matrix): number {
  return native.pooledVariance(x, new Uint32Array(x.rows));
}

/** `totalVariance`, or 1 where nothing varies, so that it can divide. */
export function varianceUnit(x: Matrix): number {
  return totalVariance(x) || 1;
}

/** Each column at zero mean and unit variance, with the means and deviations that made it so. */
export function standardized(x: Matrix): { scaled: Matrix; means: Float64Array; deviations: Float64Array } {
  const { means, deviations } = native.columnScale(x);
  return { scaled: { data: native.standardize(x, means, deviations), rows: x.rows, cols: x.cols }, means, deviations };
}
