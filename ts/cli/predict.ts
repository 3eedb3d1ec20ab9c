import { once } from 'node:events';
import { extname } from 'node:path';
import { likelyType } from '../data/file-kind.js';
import { loadModel } from '../model/model.js';
import type { Prediction } from '../model/prediction.js';
import type { ScoringOptions } from '../model/sources.js';
import { csvLine } from '../support/csv-text.js';
import { fail } from '../support/errors.js';
import { checkOutput, writeWhole } from '../support/files.js';
import { counted } from '../support/text.js';
import { EXIT } from './exit-codes.js';
import { type CommonOptions, printJson, showProgress, warn } from './terminal.js';

interface Format {
  head(fields: string[]): string;
  row(prediction: Prediction, index: number): string;
  tail: string;
}

const FORMATS: Record<string, Format> = {
  '.csv': { head: csvLine, row: (prediction) => csvLine(Object.values(prediction)), tail: '' },
  '.jsonl': { head: () => '', row: (prediction) => `${JSON.stringify(prediction)}\n`, tail: '' },
  '.json': {
    head: () => '[',
    row: (prediction, index) => `${index > 0 ? ',' : ''}\n${JSON.stringify(prediction)}`,
    tail: '\n]\n',
  },
};

export async function run(
  path: string,
  inputs: string[],
  { out, json, threads, ...reading }: CommonOptions & ScoringOptions & { out?: string },
): Promise<number> {
  const format = FORMATS[out === undefined ? (json ? '.json' : '.csv') : extname(out).toLowerCase()];
  if (!format) fail('INVALID_OPTION', `--out must end in .csv, .jsonl or .json, and is "${out}"`);
  if (out) checkOutput(out, [path, ...inputs, reading.white, reading.dark]);
  // A scan may be a .csv too, in a folder that is being scored.
  if (out && likelyType(out).kind === 'spectra') fail('INVALID_OPTION', `--out would overwrite the spectrum ${out}`);
  const model = await loadModel(path, { threads, onProgress: showProgress });
  const tally = { rows: 0, errors: 0 };
  let firstError: string | undefined;

  // The head waits for the first batch, so that a table that is refused prints nothing.
  async function* text(): AsyncGenerator<string> {
    let started = false;
    for await (const batch of model.predictFiles(inputs, { ...reading, onWarning: warn })) {
      const errors = batch.filter(({ status, failed }) => status === 'error' || failed);
      tally.errors += errors.length;
      firstError ??= errors[0]?.detail;
      if (batch.length === 0) continue;
      const head = started ? '' : format.head(Object.keys(batch[0]));
      yield head + batch.map((prediction) => format.row(prediction, tally.rows++)).join('');
      started = true;
      if (out || !process.stdout.isTTY) showProgress({ stage: 'scoring', done: tally.rows, total: 0 });
    }
    yield (started ? '' : format.head(model.fields)) + format.tail;
  }

  try {
    if (out) await writeWhole(out, text());
    else for await (const chunk of text()) if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
  } finally {
    await model.close();
  }
  const failures =
    tally.errors > 0 ? `; ${tally.errors} could not be scored in full, the first because ${firstError}` : '';
  warn(`scored ${tally.rows - tally.errors} of ${counted(tally.rows, 'row')}${failures}`);
  if (out && json) printJson({ ...tally, out });
  return tally.errors > 0 ? EXIT.someRowsUnscored : EXIT.done;
}
