// The journal that `predict --out` keeps beside its file until that is whole.
import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import type { Model } from '../model/model.js';
import { type Job, Journal } from '../runtime/journal.js';
import { faultOf } from '../support/errors.js';
import { fileStamp } from '../support/file-stamp.js';
import { filesOf } from '../support/files.js';
import { packageVersion } from '../support/package.js';
import { warn } from './terminal.js';

/** `options` are those that can change an answer. */
export function jobOf(model: Model, inputs: string[], options: object): Job {
  return Object.fromEntries([
    ['the version of spectrograde', packageVersion()],
    ['the model', model.open.checksum],
    ['the list of inputs', inputs],
    ...filesOf(inputs).map((file) => [`the file ${file}`, fileStamp(file)]),
    ...Object.entries(options).map(([name, value]) => [`the option --${name}`, value]),
  ]);
}

/** A process that is killed cannot remove what `writeWhole` had begun. */
function removeHalfWritten(out: string): void {
  const { dir, base } = parse(existsSync(out) ? realpathSync(out) : resolve(out));
  for (const name of readdirSync(dir))
    if (name.replace(/\.[0-9a-f]{8}\.tmp$/, '') === base && name !== base) rmSync(join(dir, name), { force: true });
}

export async function withJournal(
  { out, job, resume }: { out: string; job: Job; resume?: boolean },
  write: (journal: Journal) => Promise<void>,
): Promise<void> {
  const journal = new Journal(`${out}.resume`, job);
  const isLeftOver = existsSync(journal.path);
  if (resume && !journal.resume())
    warn(`no interrupted run to ${out} has answers, so this one starts at the first row`);
  if (!resume && isLeftOver) warn(`starting again; --resume would have finished the interrupted run to ${out}`);
  if (resume || isLeftOver) removeHalfWritten(out);
  process.on('exit', () => {
    if (journal.isStarted) warn(`${out} was not written; repeat the command with --resume to finish`);
  });
  try {
    await write(journal);
    journal.remove();
  } catch (error) {
    // The table must be corrected, and then it is another job.
    if (journal.isStarted && faultOf(error).code === 'BAD_TABLE') journal.remove();
    throw error;
  }
}
