// A Wiener filter for what a correction leaves: the directions in which the standards still differ are taken out of a
// spectrum, as far as the training spectra do not vary in them.
import { pca } from '../kernels/linear.js';
import { type Matrix, stackRows } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import type { Correction } from '../steps/transfer.js';
import { sum } from '../support/lists.js';

/** It must leave most directions alone, or it would hide outliers. */
const MOST_DIRECTIONS = 15;
const BANDS_PER_DIRECTION = 8;
/** Spectra are compared by their slopes over this many bands each way, since baselines would outweigh all else. */
const REACH = 5;
/** In units of the differences' total variance. */
const RIDGE = 0.05;

export const FEWEST_FILTERED_BANDS: number = 4 * REACH;

/** Each band's slope, and zero within `margin` of the ends. */
export function slopes(rows: Matrix, margin: number = REACH): Matrix {
  const { cols } = rows;
  const weights = new Float64Array((2 * REACH + 1) * cols);
  for (let step = -REACH; step <= REACH; step++)
    weights.fill(step, (step + REACH) * cols + margin, (step + REACH + 1) * cols - margin);
  return { ...rows, data: native.applyBanded(rows, weights, new Float64Array(cols)) };
}

/** `left` are the corrected standards less the model's own. */
export function fitFilter(left: Matrix, training: Matrix): Correction['filter'] {
  const { cols } = left;
  const { components, variances } = pca(left, Math.min(MOST_DIRECTIONS, Math.floor(cols / BANDS_PER_DIRECTION)));
  const directions = components.map((value, cell) => value * Math.sqrt(variances[Math.floor(cell / cols)]));
  const noise = slopes({ data: directions, rows: directions.length / cols, cols });
  const ridge = RIDGE * sum(noise.data.map((value) => value ** 2));
  if (!(ridge > 0) || training.rows < 2) return undefined;

  const { means: mean } = native.columnScale(training);
  const spread = native.standardize(training, mean, new Float64Array(cols).fill(Math.sqrt(training.rows)));
  const both = stackRows([noise, slopes({ ...training, data: spread })]);
  // With their mirror images the rows have no mean, and PCA gives the eigenvectors of their cross-products.
  const mirrored = stackRows([both, { ...both, data: both.data.map((value) => -value) }]);
  const eigen = pca(mirrored, both.rows);
  const factors = eigen.variances.slice(0, both.rows).map((variance) => ridge / (ridge + variance * (both.rows - 0.5)));
  const onSlopes = native.rescaleAlong(noise, eigen.components, factors).map((weight) => -weight / ridge);
  // Slopes are antisymmetric, so weights on a spectrum's slopes are, negated, slopes of weights on the spectrum.
  return { mean, weights: slopes({ ...noise, data: onSlopes }, 0).data, directions };
}
