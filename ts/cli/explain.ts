import { pipeline } from 'node:stream/promises';
import type { ExplainOptions, Explanation } from '../explain/explain.js';
import { largestFamilies } from '../explain/families.js';
import { loadModel } from '../model/model.js';
import { percent, short, signed } from '../support/numbers.js';
import { counted } from '../support/text.js';
import { EXIT } from './exit-codes.js';
import { reportTo } from './report-to.js';
import { type CommonOptions, clearProgress, columns, print, showProgress, warn } from './terminal.js';

const SHOWN = 10;
const SAMPLES_SHOWN = 20;

/** A sample to a line, since the whole may be longer than a string can be. */
function* asJson({ samples, ...summary }: Explanation): Generator<string> {
  yield `${JSON.stringify(summary, null, 2).slice(0, -2)},\n  "samples": [`;
  for (const [index, sample] of samples.entries()) yield `${index > 0 ? ',' : ''}\n    ${JSON.stringify(sample)}`;
  yield '\n  ]\n}\n';
}

function show(explanation: Explanation): void {
  const { method, explains, background, inputs, families, samples } = explanation;
  print(`${method} Shapley values of ${explains}, against ${counted(background, 'training row')}\n`);
  const shares = Object.entries(inputs).map(([input, share]) => [input, percent(share)]);
  if (shares.length > 1) print(`${columns([['input', 'share'], ...shares])}\n`);
  const top = families.slice(0, SHOWN).map(({ name, importance }) => [name, short(importance)]);
  print(`${columns([['feature', 'importance'], ...top])}\n`);
  const lines = samples.slice(0, SAMPLES_SHOWN).map((sample) => {
    const { id, prediction, score, base } = sample;
    const reasons = largestFamilies(explanation, sample, 3).map(([name, value]) => `${name}: ${signed(value)}`);
    const answer = typeof prediction === 'number' ? short(prediction) : prediction;
    return [id, answer, short(score), short(base), reasons.join(', ')];
  });
  print(columns([['id', 'prediction', 'score', 'base', 'largest contributions'], ...lines], 'left'));
  if (samples.length > lines.length) print(`and ${samples.length - lines.length} more; --json prints them all`);
}

export async function run(
  path: string,
  tables: string[],
  { json, threads, report, ...options }: CommonOptions & ExplainOptions & { report?: string },
): Promise<number> {
  const model = await loadModel(path, { threads, onProgress: showProgress });
  const explanation = await model
    .explain(tables, { ...options, report: reportTo(report), onWarning: warn, onProgress: showProgress })
    .finally(() => model.close());
  clearProgress();
  const { unexplained, notes } = explanation;
  for (const note of notes) warn(note);
  if (unexplained.length > 0) warn(`${counted(unexplained.length, 'row')} could not be explained:`);
  for (const { detail } of unexplained.slice(0, SHOWN)) warn(`  ${detail}`);
  if (json) await pipeline(asJson(explanation), process.stdout, { end: false });
  else show(explanation);
  if (report) warn(`wrote ${report}`);
  return unexplained.length > 0 ? EXIT.someRowsUnscored : EXIT.done;
}
