import { z } from 'zod';
import { Dataset } from '../data/dataset.js';
import { rowOf } from '../kernels/matrix.js';
import { planRecipes } from '../recipes/plan.js';
import { Workers } from '../runtime/workers.js';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { type RunOptions, runOptions } from './options.js';
import { runSharedSteps } from './shared-steps.js';

export interface Measured {
  id: string;
  'red-ratio': number;
  circularity: number;
}

const measureOptions = z.strictObject(runOptions).pick({ threads: true, onProgress: true, signal: true });

/** The terms of the plum paper's grade that come from each sample's photo. */
export async function measure(
  data: Dataset,
  options: Pick<RunOptions, 'threads' | 'onProgress' | 'signal'> = {},
): Promise<Measured[]> {
  const { threads, onProgress, signal } = checked(measureOptions, options, 'INVALID_OPTION', 'options');
  if (!(data instanceof Dataset)) fail('INVALID_INPUT', 'expected a Dataset, from readDataset or createDataset');
  const branches = [{ input: 'photo', steps: [{ step: 'segment', backdrop: 'present' }, { step: 'shape' }] }];
  const plan = planRecipes([{ name: 'measure', branches, estimator: { step: 'svm' } }], data.inputs, 'regress');
  const target = { name: '', task: 'regress' as const, classes: [], ordered: false, values: new Float64Array() };
  const workers = new Workers(threads, signal);
  try {
    const setting = { target, workers, notes: new Set<string>(), lacking: new Map(), onProgress };
    const [table] = (await runSharedSteps(plan, data.samples, setting)).tables.values();
    return data.ids.map((id, row) => ({ id, 'red-ratio': rowOf(table, row)[0], circularity: rowOf(table, row)[1] }));
  } finally {
    await workers.abandon();
  }
}
