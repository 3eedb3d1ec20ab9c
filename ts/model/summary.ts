import type { Prediction } from './prediction.js';

/** How many results there are, and how many have each status. */
export type Summary = Record<'rows' | 'ok' | 'uncertain' | 'outlier' | 'error', number>;

/** Counts results by status, on top of `earlier`, so that a stream can be counted as it passes. */
export function summarize(results: Iterable<Pick<Prediction, 'status'>>, earlier?: Summary): Summary {
  const summary = { rows: 0, ok: 0, uncertain: 0, outlier: 0, error: 0, ...earlier };
  for (const { status } of results) {
    summary.rows++;
    summary[status]++;
  }
  return summary;
}
