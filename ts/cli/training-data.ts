import type { Dataset } from '../data/dataset.js';
import type { TableOptions } from '../data/options.js';
import { readDataset } from '../data/read-dataset.js';
import { fail } from '../support/errors.js';
import type { RunOptions } from '../training/options.js';
import { showProgress, warn } from './terminal.js';

/** The options that `train` and `compare` share, and those that are left for reading the tables. */
export function splitOptions({
  backbone,
  folds,
  seed,
  threads,
  device,
  cache,
  pixels,
  ...reading
}: RunOptions & TableOptions): { running: RunOptions; reading: TableOptions } {
  return { running: { backbone, folds, seed, threads, device, cache, pixels, onProgress: showProgress }, reading };
}

/** Reads labelled tables, and says what was taken as what. */
export async function readTrainingData(tables: string[], options: TableOptions): Promise<Dataset> {
  if (options.target === undefined && options.gradeRule === undefined)
    fail('INVALID_OPTION', 'name the column to predict with --target');
  const data = await readDataset(tables, options);
  for (const note of data.notes) warn(note);
  return data;
}
