import type { TableOptions } from '../data/options.js';
import { percent, short, signed } from '../support/numbers.js';
import { type Compared, type CompareOptions, compare } from '../training/compare.js';
import { reportTo } from './report-to.js';
import { type CommonOptions, columns, print, printJson, warn } from './terminal.js';
import { readTrainingData, splitOptions } from './training-data.js';

type Options = CommonOptions & TableOptions & CompareOptions & { recipe?: string[]; report?: string };

function line({ name, validation, difference, p, pAdjusted }: Compared): string[] {
  const [format, figure, other] =
    'accuracy' in validation ? [percent, validation.accuracy, validation.f1] : [short, validation.rmse, validation.r2];
  const againstBest =
    p === null ? ['best', '', ''] : [signed(difference, format), p.toFixed(4), (pAdjusted as number).toFixed(4)];
  return [name, format(figure), validation.interval.map(format).join(' to '), short(other), ...againstBest];
}

export async function run(
  tables: string[],
  { json, recipe, study, protocol, report, ...others }: Options,
): Promise<void> {
  const { running, reading } = splitOptions(others);
  const data = await readTrainingData(tables, reading);
  const comparison = await compare(data, { ...running, recipes: recipe, study, protocol, report: reportTo(report) });
  const { results, failed, notes, scheme } = comparison;
  for (const note of notes) warn(note);
  if (report) warn(`wrote ${report}`);
  if (json) return printJson(comparison);
  const [{ validation }] = results;
  const [figure, other, baseline] =
    'accuracy' in validation
      ? ['accuracy', 'F1', percent(validation.baseline)]
      : ['RMSE', 'R2', short(validation.baseline)];
  print(columns([['recipe', figure, '95% interval', other, 'against best', 'p', 'adjusted p'], ...results.map(line)]));
  for (const { name, error } of failed) print(`${name} failed: ${error}`);
  print(`\n${validation.n} results by ${scheme}; a constant guess scores ${baseline}.`);
  if (results.length > 1)
    print(
      'An adjusted p above 0.05 means that this data cannot tell the recipe from the best. The top figure is flattered by being picked.',
    );
}
