import { folderTable } from '../data/folder-table.js';
import { groupBy } from '../support/lists.js';
import { counted, listed } from '../support/text.js';
import type { Inspection } from './inspection.js';

export async function inspectFolder(path: string): Promise<Inspection> {
  const { columns, rows, notes } = await folderTable(path);
  const labels = [...groupBy(rows, ({ label }) => label)].map(([label, own]) => `${label || 'none'} (${own.length})`);
  const found = `"spectrograde table" would give ${counted(rows.length, 'row')} of ${listed(columns)}`;
  return {
    kind: 'folder',
    format: 'files',
    count: rows.length,
    notes: [found, `labels: ${listed(labels)}`],
    warnings: notes,
  };
}
