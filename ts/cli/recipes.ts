import { decodeModel } from '../model/file.js';
import { recipes } from '../recipes/resolve.js';
import { readBytes } from '../support/files.js';
import { type CommonOptions, columns, print, printJson } from './terminal.js';

export async function run(name: string | undefined, { json }: CommonOptions): Promise<void> {
  if (name !== undefined)
    return printJson(/\.sgm$/i.test(name) ? decodeModel(await readBytes(name), name).content.recipe : recipes(name));
  const presets = recipes().map(({ name = '', description = '' }) => ({ name, description }));
  if (json) printJson(presets);
  else print(columns(presets.map(Object.values), 'left'));
}
