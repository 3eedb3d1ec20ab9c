import { resolve } from 'node:path';
import type { TableOptions } from '../data/options.js';
import { describeMembers } from '../recipes/describe.js';
import { fail } from '../support/errors.js';
import { checkOutput } from '../support/files.js';
import { type TrainOptions, trainAndKeep } from '../training/train.js';
import { details, verdict } from './figures.js';
import { reportTo } from './report-to.js';
import { type CommonOptions, columns, print, printJson, warn } from './terminal.js';
import { readTrainingData, splitOptions } from './training-data.js';

type Options = CommonOptions &
  TableOptions &
  TrainOptions & { out: string; report?: string; recipe?: string; gradeRule?: string };

export async function run(
  tables: string[],
  { out, json, recipe, validate, int8, report, ...others }: Options,
): Promise<void> {
  const { running, reading } = splitOptions(others);
  checkOutput(out, [...tables, recipe, reading.white, reading.dark, others.gradeRule]);
  if (report && resolve(report) === resolve(out)) fail('INVALID_OPTION', '--report and --out name the same file');
  const data = await readTrainingData(tables, reading);
  const options = { ...running, recipe, validate, int8, report: reportTo(report) };
  const model = await trainAndKeep(data, options, (trained) => {
    for (const note of trained.notes) warn(note);
    return trained.save(out);
  });
  await model.close();
  if (report) warn(`wrote ${report}`);
  const { validation } = model;
  if (json) return printJson({ recipe: model.recipe, validation });
  print(`chose ("spectrograde recipes ${out}" prints it to edit):`);
  print(
    `${columns(
      describeMembers(model.recipe).map(([weight, steps]) => [`  ${weight.padStart(6)}`, steps]),
      'left',
    )}\n`,
  );
  print(validation ? `${verdict(validation)}\n${details(validation)}` : 'not validated');
  print(`\nsaved ${out}`);
}
