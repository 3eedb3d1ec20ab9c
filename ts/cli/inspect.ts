import type { TableOptions } from '../data/options.js';
import { inspect } from '../inspect/inspect.js';
import { type CommonOptions, print, printJson, warn } from './terminal.js';

export async function run(path: string, { json, threads: _, ...reading }: CommonOptions & TableOptions): Promise<void> {
  const found = await inspect(path, reading);
  if (json) printJson(found);
  else print([`${path}: ${found.kind} (${found.format})`, ...found.notes].join('\n  '));
  for (const warning of found.warnings) warn(`warning: ${warning}`);
}
