import type { MapOptions } from '../cube/map.js';
import { loadModel } from '../model/model.js';
import { allowCallingThread } from '../runtime/pool.js';
import { checkOutput } from '../support/files.js';
import { percent, short } from '../support/numbers.js';
import { type CommonOptions, columns, print, printJson, showProgress } from './terminal.js';

export async function run(
  path: string,
  cube: string,
  { json, threads, ...options }: CommonOptions & MapOptions & { out: string },
): Promise<void> {
  checkOutput(options.out, [path]);
  allowCallingThread();
  const model = await loadModel(path, { threads, onProgress: showProgress });
  const map = await model.map(cube, { ...options, onProgress: showProgress }).finally(() => model.close());
  if (json) return printJson(map);
  const { width, height, scored, masked, shares, codes, mean = null, range, files } = map;
  const reasons = Object.entries(masked).flatMap(([reason, count]) => (count > 0 ? `${count} ${reason}` : []));
  print(`scored ${scored} of ${width} x ${height} pixels${reasons.length > 0 ? `; masked ${reasons.join(', ')}` : ''}`);
  if (shares)
    print(
      columns([
        [model.target, 'raster value', 'share'],
        ...model.classes.map((label) => [label, codes?.[label] ?? '', percent(shares[label])]),
      ]),
    );
  else print(`${model.target}: mean ${short(mean)}, from ${range?.map(short).join(' to ')}`);
  print(`saved ${files?.picture}, and the raster ${files?.header}`);
}
