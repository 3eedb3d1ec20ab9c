import { once } from 'node:events';
import { extname } from 'node:path';
import { likelyType } from '../data/file-kind.js';
import { loadModel } from '../model/model.js';
import { predictionsOf, type ResultColumns } from '../model/results.js';
import type { ScoringOptions } from '../model/sources.js';
import { type Summary, summarize } from '../model/summary.js';
import type { EngineOptions } from '../runtime/engine.js';
import type { Journal } from '../runtime/journal.js';
import { csvLine, csvRows } from '../support/csv-text.js';
import { fail } from '../support/errors.js';
import { checkOutput, writeWhole } from '../support/files.js';
import { percent } from '../support/numbers.js';
import type { Progress } from '../support/progress.js';
import { counted } from '../support/text.js';
import { EXIT } from './exit-codes.js';
import { jobOf, withJournal } from './resume.js';
import { type CommonOptions, printJson, rateOf, showProgress, warn } from './terminal.js';

interface Format {
  head(fields: string[]): string;
  rows(results: ResultColumns, isFirst: boolean): string | Uint8Array;
  tail: string;
}

const asJson = (results: ResultColumns): string[] => predictionsOf(results).map((result) => JSON.stringify(result));

const FORMATS: Record<string, Format> = {
  '.csv': {
    head: csvLine,
    rows: ({ ids, grades, numbers, statuses, details }) =>
      csvRows([ids, ...(grades ? [grades] : []), numbers, statuses, details], ids.length),
    tail: '',
  },
  '.jsonl': { head: () => '', rows: (results) => `${asJson(results).join('\n')}\n`, tail: '' },
  '.json': {
    head: () => '[',
    rows: (results, isFirst) => `${isFirst ? '' : ','}\n${asJson(results).join(',\n')}`,
    tail: '\n]\n',
  },
};

function describe({ rows, ...statuses }: Summary): string {
  return Object.entries(statuses)
    .map(([status, count]) => `${count} ${status}${count > 0 ? ` (${percent(count / rows)})` : ''}`)
    .join(', ');
}

export async function run(
  path: string,
  inputs: string[],
  {
    out,
    resume,
    json,
    threads,
    device = 'cpu',
    queue,
    ...reading
  }: CommonOptions & EngineOptions & ScoringOptions & { out?: string; resume?: boolean },
): Promise<number> {
  const format = FORMATS[out === undefined ? (json ? '.json' : '.csv') : extname(out).toLowerCase()];
  if (!format) fail('INVALID_OPTION', `--out must end in .csv, .jsonl or .json, and is "${out}"`);
  if (resume && !out) fail('INVALID_OPTION', '--resume finishes a file, so it needs --out');
  if (out) checkOutput(out, [path, ...inputs, reading.white, reading.dark]);
  // A scan may be a .csv too, in a folder that is being scored.
  if (out && likelyType(out).kind === 'spectra') fail('INVALID_OPTION', `--out would overwrite the spectrum ${out}`);
  const model = await loadModel(path, { threads, device, queue, onProgress: showProgress, onWarning: warn });
  const began = performance.now();
  let summary = summarize([]);
  // Scans, where a result is a specimen.
  const input = { rows: 0, replayed: 0 };
  let errors = 0;
  let firstError: string | undefined;

  // The head waits for the first batch, so that a table that is refused prints nothing.
  async function* text(journal?: Journal): AsyncGenerator<string | Uint8Array> {
    const onProgress = (progress: Progress): void => {
      Object.assign(input, { rows: progress.done, replayed: journal?.replayed ?? 0 });
      if (out || !process.stdout.isTTY) showProgress(progress);
    };
    for await (const batch of model.predictResumably(inputs, { ...reading, onWarning: warn, onProgress }, journal)) {
      if (batch.ids.length === 0) continue;
      errors += batch.incomplete.length;
      firstError ??= batch.details[batch.incomplete[0]];
      if (summary.rows === 0) yield format.head(batch.fields);
      yield format.rows(batch, summary.rows === 0);
      summary = summarize(
        batch.statuses.map((status) => ({ status })),
        summary,
      );
    }
    yield (summary.rows > 0 ? '' : format.head(model.fields)) + format.tail;
  }

  let ms: number;
  try {
    if (out)
      await withJournal({ out, resume, job: jobOf(model, inputs, { ...reading, device }) }, (journal) =>
        writeWhole(out, text(journal)),
      );
    else for await (const chunk of text()) if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
    ms = performance.now() - began;
  } finally {
    await model.close();
  }
  if (input.replayed > 0) warn(`took the answers for ${counted(input.replayed, 'row')} from the interrupted run`);
  const failures = errors > 0 ? `; ${errors} could not be scored in full, the first because ${firstError}` : '';
  const rate = rateOf(input.rows - input.replayed, ms);
  warn(
    `scored ${summary.rows - errors} of ${counted(summary.rows, 'row')} at ${rate}${failures}\n${describe(summary)}`,
  );
  if (out && json) printJson({ ...summary, errors, resumed: input.replayed, out });
  return errors > 0 ? EXIT.someRowsUnscored : EXIT.done;
}
