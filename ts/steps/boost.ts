import { z } from 'zod';
import type { Table } from '../data/frame.js';
import { type BoostModel, boostFit, boostPredict } from '../kernels/trees.js';
import { range } from '../support/lists.js';
import { estimator, type FitContext, withSeparateFits } from './step.js';

const schema = z.strictObject({
  trees: z.int().min(1).max(10_000).default(1000),
  depth: z.int().min(1).max(10).default(6),
  rate: z.number().gt(0).max(1).default(0.05),
  l2: z.number().min(0.01).default(3),
  borders: z.int().min(1).max(1024).default(254),
  ordered: z.boolean().default(false),
});

function grow(input: Table, settings: z.output<typeof schema>, { target, seed }: FitContext): BoostModel {
  const categorical = range(input.cols).filter((column) => input.categories?.[column]);
  return boostFit(input, target.values, { ...settings, classes: target.classes.length, categorical, seed });
}

export const boost = estimator(
  withSeparateFits({
    name: 'boost',
    role: 'estimator',
    takesText: true,
    settings: schema,
    fit: grow,
    score: (input, model) => boostPredict(model, input).data,
  }),
);
