import type { TableOptions } from '../data/options.js';
import { readDataset } from '../data/read-dataset.js';
import type { Recipe } from '../recipes/recipe.js';
import type { Configured } from '../steps/apply.js';
import { type TrainOptions, train } from '../training/train.js';
import { details, verdict } from './figures.js';
import { checkOutput } from './output.js';
import { type CommonOptions, print, printJson, showProgress, warn } from './terminal.js';

type Options = CommonOptions & TableOptions & TrainOptions & { out: string; recipe?: string };

function describeStep({ step, ...settings }: Configured): string {
  const shown = Object.entries(settings).map(([name, value]) => `${name} ${value}`);
  return shown.length > 0 ? `${step} (${shown.join(', ')})` : step;
}

function describeRecipe({ branches, estimator }: Recipe): string {
  return [
    ...branches.map(({ input, steps }) => [input, ...steps.map(({ step }) => step)].join(' > ')),
    describeStep(estimator),
  ].join('; ');
}

export async function run(
  tables: string[],
  { out, json, recipe, backbone, validate, folds, seed, threads, ...reading }: Options,
): Promise<void> {
  checkOutput(out, [...tables, recipe, reading.white, reading.dark]);
  const data = await readDataset(tables, reading);
  for (const note of data.notes) warn(note);
  const model = await train(data, { recipe, backbone, validate, folds, seed, threads, onProgress: showProgress });
  try {
    for (const note of model.notes) warn(note);
    await model.save(out);
  } finally {
    await model.close();
  }
  const { validation } = model;
  if (json) return printJson({ recipe: model.recipe, validation });
  print(`chose ${describeRecipe(model.recipe)}\n`);
  print(validation ? `${verdict(validation)}\n${details(validation)}` : 'not validated');
  print(`\nsaved ${out}`);
}
