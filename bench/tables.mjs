import { appendFileSync, writeFileSync } from 'node:fs';
import { rowOf } from '../dist/kernels/matrix.js';
import { chunks, range } from '../dist/support/lists.js';
import { simulatedSpectra } from './simulated.mjs';

const DISTINCT_ROWS = 999;

/** A table of simulated spectra, to five decimals as instruments export them. A long one repeats its values. */
export function writeSpectra(path, { rows, bands, graded = false }) {
  const { x, y } = simulatedSpectra(Math.min(rows, DISTINCT_ROWS), bands);
  const lines = range(x.rows).map((row) =>
    [...(graded ? [y[row]] : []), ...Array.from(rowOf(x, row), (value) => value.toFixed(5))].join(),
  );
  writeFileSync(path, `${['id', ...(graded ? ['grade'] : []), ...range(bands).map((band) => 900 + band)]}\n`);
  // Flushed, or the disk would still be writing during the timing.
  for (const some of chunks(range(rows), DISTINCT_ROWS))
    appendFileSync(path, some.map((row, place) => `s${row},${lines[place]}\n`).join(''), { flush: true });
  return path;
}
