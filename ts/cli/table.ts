import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { folderTable } from '../data/folder-table.js';
import { csvLine } from '../support/csv-text.js';
import { fail } from '../support/errors.js';
import { writeWhole } from '../support/files.js';
import { counted } from '../support/text.js';
import { type CommonOptions, printJson, warn } from './terminal.js';

/** Without it, Excel reads a file in the system's own encoding. */
const BYTE_ORDER_MARK = '\ufeff';

export async function run(
  folder: string,
  { out, json, pattern }: CommonOptions & { out?: string; pattern?: string },
): Promise<void> {
  if (out && existsSync(out)) fail('INVALID_OPTION', `${out} exists, and may hold edits; remove it or name another`);
  const { columns, rows, notes } = await folderTable(folder, { pattern, relativeTo: out && dirname(out) });
  for (const note of notes) warn(note);
  const text = [columns, ...rows.map((row) => columns.map((column) => row[column]))].map(csvLine).join('');
  if (out) {
    await writeWhole(out, [/\P{ASCII}/u.test(text) ? BYTE_ORDER_MARK + text : text]);
    warn(`wrote ${counted(rows.length, 'row')} to ${out}`);
  }
  if (json) printJson(rows);
  else if (!out) process.stdout.write(text);
}
