import type { Dataset } from '../data/dataset.js';
import type { TableOptions } from '../data/options.js';
import { readDataset } from '../data/read-dataset.js';
import { fail } from '../support/errors.js';
import { warn } from './terminal.js';

/** Reads labelled tables, and says what was taken as what. */
export async function readTrainingData(tables: string[], options: TableOptions): Promise<Dataset> {
  if (options.target === undefined && options.gradeRule === undefined)
    fail('INVALID_OPTION', 'name the column to predict with --target');
  const data = await readDataset(tables, options);
  for (const note of data.notes) warn(note);
  return data;
}
