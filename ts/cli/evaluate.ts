import { loadModel } from '../model/model.js';
import type { ScoringOptions } from '../model/sources.js';
import { counted } from '../support/text.js';
import { headline } from '../training/metrics.js';
import { EXIT } from './exit-codes.js';
import { details, trustLine } from './figures.js';
import { reportTo } from './report-to.js';
import { type CommonOptions, print, printJson, showProgress, warn } from './terminal.js';

const ERRORS_SHOWN = 10;

export async function run(
  path: string,
  tables: string[],
  { json, threads, report, ...reading }: CommonOptions & ScoringOptions & { report?: string },
): Promise<number> {
  const model = await loadModel(path, { threads, onProgress: showProgress });
  const result = await model
    .evaluate(tables, { ...reading, report: reportTo(report), onWarning: warn })
    .finally(() => model.close());
  const { unscored, unlabelled, trust } = result;
  if (unlabelled > 0) warn(`left out ${counted(unlabelled, 'row')} with no target`);
  if (unscored.length > 0)
    warn(
      `${counted(unscored.length, 'row')} could not be scored, and ${model.task === 'classify' ? 'count as wrong' : 'are not in the figures'}:`,
    );
  for (const { detail } of unscored.slice(0, ERRORS_SHOWN)) warn(`  ${detail}`);
  if (report) warn(`wrote ${report}`);
  if (json) printJson(result);
  else
    print(
      `${headline(result)} on ${counted(result.n, 'result')}${model.task === 'regress' && unscored.length > 0 ? ` of ${result.n + unscored.length}` : ''}\n${details(result)}`,
    );
  if (!json && trust) print(`\n${trustLine(trust, model.task === 'classify')}`);
  return unscored.length > 0 ? EXIT.someRowsUnscored : EXIT.done;
}
