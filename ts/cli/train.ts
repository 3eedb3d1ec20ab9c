import type { TableOptions } from '../data/options.js';
import { type Pipeline, pipelinesOf } from '../recipes/recipe.js';
import type { Configured } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import { type TrainOptions, train } from '../training/train.js';
import { details, percent, verdict } from './figures.js';
import { checkOutput } from './output.js';
import { type CommonOptions, columns, print, printJson, showProgress, warn } from './terminal.js';
import { readTrainingData } from './training-data.js';

type Options = CommonOptions & TableOptions & TrainOptions & { out: string; recipe?: string; gradeRule?: string };

/** With only the settings that differ from the step's defaults. */
function describeStep({ step, ...settings }: Configured): string {
  const { shape } = stepNamed(step).settings;
  const shown = Object.entries(settings).filter(([name, value]) => shape[name].safeParse(undefined).data !== value);
  return shown.length > 0 ? `${step} (${shown.map(([name, value]) => `${name} ${value}`).join(', ')})` : step;
}

function describePipeline({ branches, estimator }: Pipeline): string {
  return `${branches.map(({ input, steps }) => [input, ...steps.map(describeStep)].join(' > ')).join('  +  ')}  =>  ${describeStep(estimator)}`;
}

export async function run(
  tables: string[],
  { out, json, recipe, backbone, validate, folds, seed, threads, cache, ...reading }: Options,
): Promise<void> {
  checkOutput(out, [...tables, recipe, reading.white, reading.dark, reading.gradeRule]);
  const data = await readTrainingData(tables, reading);
  const model = await train(data, {
    recipe,
    backbone,
    validate,
    folds,
    seed,
    threads,
    cache,
    onProgress: showProgress,
  });
  try {
    for (const note of model.notes) warn(note);
    await model.save(out);
  } finally {
    await model.close();
  }
  const { validation } = model;
  if (json) return printJson({ recipe: model.recipe, validation });
  const members = pipelinesOf(model.recipe).toSorted((a, b) => (b.weight ?? 1) - (a.weight ?? 1));
  print(`chose ("spectrograde recipes ${out}" prints it to edit):`);
  print(
    `${columns(
      members.map((member) => [`  ${percent(member.weight ?? 1).padStart(6)}`, describePipeline(member)]),
      'left',
    )}\n`,
  );
  print(validation ? `${verdict(validation)}\n${details(validation)}` : 'not validated');
  print(`\nsaved ${out}`);
}
