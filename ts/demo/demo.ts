import { existsSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { backbone } from '../backbones/catalogue.js';
import { ensureWeights } from '../backbones/weights.js';
import type { TableOptions } from '../data/options.js';
import { readDataset } from '../data/read-dataset.js';
import type { Evaluation } from '../model/evaluation.js';
import { threadsOption } from '../runtime/workers.js';
import { checked } from '../support/checked.js';
import { fail, messageOf } from '../support/errors.js';
import { packagePath } from '../support/package.js';
import { type OnProgress, progressOption } from '../support/progress.js';
import { train } from '../training/train.js';
import type { Validation } from '../training/validation.js';
import { GRADES, writeSimulatedStudy } from './simulated.js';

export interface DemoRun {
  title: string;
  /** The command that repeats the training. */
  command: string;
  validation: Validation;
  /** On rows that training never saw. */
  test: Evaluation;
  /** The path of its report, if it has one. */
  report?: string;
}

export interface DemoResult {
  folder: string;
  runs: DemoRun[];
  /** What could not be run, and why. */
  leftOut: string[];
}

export interface DemoOptions {
  /** Where the tables and models go. If it exists, a numbered folder beside it is used. */
  folder?: string;
  seed?: number;
  threads?: number;
  onProgress?: OnProgress;
  onRun?: (run: DemoRun) => void;
}

const demoOptions = z.strictObject({
  folder: z.string().min(1).default('spectrograde-demo'),
  seed: z.int().default(0),
  threads: threadsOption,
  onProgress: progressOption,
  onRun: z.custom<DemoOptions['onRun']>().optional(),
});

/** The tables are there to be edited, so an earlier demo's are never overwritten. */
async function newFolder(wanted: string): Promise<string> {
  let folder = wanted;
  for (let number = 2; existsSync(folder); number++) folder = `${wanted.replace(/[\\/]+$/, '')}-${number}`;
  await mkdir(folder, { recursive: true }).catch((error) =>
    fail('WRITE_FAILED', `cannot make ${folder}: ${messageOf(error)}`),
  );
  return folder;
}

export async function demo(options: DemoOptions = {}): Promise<DemoResult> {
  const { folder: wanted, onRun, ...training } = checked(demoOptions, options, 'INVALID_OPTION', 'options');
  const folder = await newFolder(wanted);
  const result: DemoResult = { folder, runs: [], leftOut: [] };
  const run = async (
    title: string,
    table: string,
    recipe: string,
    columns: TableOptions,
    testRows: [string, { where?: string }?],
    report?: string,
  ): Promise<void> => {
    const out = table.replace(/\.csv$/, `-${recipe}.sgm`);
    const flags = Object.entries({ ...columns, ...(report && { report }) }).map(
      ([name, value]) => `--${name} ${value}`,
    );
    const command = ['spectrograde train', table, ...flags, `--recipe ${recipe} --out ${out}`].join(' ');
    const model = await train(await readDataset(table, columns), {
      ...training,
      recipe,
      report: report && { path: report, command },
    });
    try {
      await model.save(out);
      result.runs.push({
        title: `${title} (${recipe})`,
        command,
        validation: model.validation as Validation,
        test: await model.evaluate(...testRows),
        report,
      });
      onRun?.(result.runs[result.runs.length - 1]);
    } finally {
      await model.close();
    }
  };

  const tecator = join(folder, 'tecator.csv');
  await copyFile(packagePath('examples/tecator/tecator.csv'), tecator);
  await copyFile(packagePath('examples/tecator/PERMISSION.txt'), join(folder, 'tecator-PERMISSION.txt'));
  const gradeTecator = (recipe: string, report?: string): Promise<void> =>
    run(
      "Real meat: fat (%) from Tecator's near-infrared spectra",
      tecator,
      recipe,
      { target: 'fat', where: 'set=train', unit: 'nm' },
      [tecator, { where: 'set=test' }],
      report,
    );
  await gradeTecator('auto', join(folder, 'tecator-report.html'));

  const offline = await ensureWeights(backbone('resnet18'), training.onProgress).then(() => undefined, messageOf);
  if (offline) result.leftOut.push(`gadf-svm on Tecator and gadf-photo-svm on the simulated study: ${offline}`);
  else await gradeTecator('gadf-svm');

  const design = { bands: 211, photo: { width: 480, height: 360 }, subject: 0.25 };
  const simulated = await writeSimulatedStudy(folder, 'simulated', { ...design, animals: 24, seed: training.seed });
  const unseen = await writeSimulatedStudy(folder, 'simulated-new', {
    ...design,
    animals: 10,
    seed: training.seed + 1,
  });
  const title = `Simulated study: freshness from ${offline ? 'photos' : 'spectra and photos'}`;
  await run(
    title,
    simulated,
    offline ? 'photo-svm' : 'gadf-photo-svm',
    { target: 'grade', group: 'animal', classes: GRADES },
    [unseen],
  );
  return result;
}
