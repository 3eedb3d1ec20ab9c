import { loadModel } from '../model/model.js';
import { checkOutput } from '../support/files.js';
import { short } from '../support/numbers.js';
import { describeMethod } from '../transfer/corrections.js';
import type { Transfer, TransferOptions } from '../transfer/transfer.js';
import { type CommonOptions, columns, print, printJson, showProgress, warn } from './terminal.js';

export async function run(
  path: string,
  { json, threads, out, ...options }: CommonOptions & TransferOptions & { from: string; to: string; out: string },
): Promise<void> {
  checkOutput(out, [path, options.from, options.to]);
  const model = await loadModel(path, { threads, onProgress: showProgress });
  const carried = await model.transfer({ ...options, onProgress: showProgress }).finally(() => model.close());
  await carried.save(out).finally(() => carried.close());
  for (const note of carried.notes) warn(note);
  const record = carried.transfers.at(-1) as Transfer;
  if (json) return printJson(record);
  const { standards, uncorrected, tried } = record;
  const what = model.task === 'classify' ? 'log odds' : model.target;
  print(`how far ${what} moves between the instruments, as the root mean square over ${standards} held-out standards:`);
  print(
    columns([
      ['  no correction', short(uncorrected)],
      ...tried.map((trial) => [`  ${describeMethod(trial)}`, short(trial.error)]),
    ]),
  );
  print(`\nchose ${describeMethod(record)}, as no other is clearly better\nsaved ${out}`);
}
