import type { TableOptions } from '../data/options.js';
import { readDataset } from '../data/read-dataset.js';
import { allowCallingThread } from '../runtime/pool.js';
import { csvLine } from '../support/csv-text.js';
import { folded } from '../support/text.js';
import { measure } from '../training/measure.js';
import { type CommonOptions, print, printJson, showProgress } from './terminal.js';

export async function run(
  tables: string[],
  { json, threads, ...reading }: CommonOptions & TableOptions,
): Promise<void> {
  allowCallingThread();
  const data = await readDataset(tables, reading);
  const rows = await measure(data, { threads, onProgress: showProgress });
  if (json) return printJson(rows);
  // Headed `photo`, the ids would be taken for a second input.
  const header = [
    data.roles.id && folded(data.roles.id) !== 'photo' ? data.roles.id : 'id',
    'red-ratio',
    'circularity',
  ];
  print([header, ...rows.map(Object.values)].map(csvLine).join('').trimEnd());
}
