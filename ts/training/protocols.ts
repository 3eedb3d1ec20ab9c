// A paper's own way of validating, which ignores groups.
import type { Dataset } from '../data/dataset.js';
import { findInput } from '../data/inputs.js';
import type { Target } from '../data/target.js';
import type { Protocol } from '../recipes/studies.js';
import { screen } from '../steps/screen.js';
import { range } from '../support/lists.js';
import { counted } from '../support/text.js';
import { makeSplits } from './folds.js';
import { type NestedSplit, nest } from './splits.js';

export function protocolSplits(
  { folds, testFolds, screenFirst }: Protocol,
  data: Dataset,
  target: Target,
  seed: number,
  notes: Set<string>,
): NestedSplit[] {
  const groups = range(data.size);
  const spectra = data.samples.inputs.find(({ spec }) => spec === findInput(data.inputs, 'spectrum'))?.frame;
  const settings = screen.settings.parse({ scope: 'pooled', minRows: 3 });
  const context = { target, groups, seed, note: (text: string) => notes.add(text) };
  const outliers = new Set(
    screenFirst && spectra?.kind === 'table' ? screen.exclude?.(spectra, settings, context) : [],
  );
  const rows = groups.filter((row) => !outliers.has(row));
  if (rows.length < data.size)
    notes.add(
      `the paper's screen removed ${counted(data.size - rows.length, 'row')} before the split, from the test side too`,
    );
  const splits = makeSplits(rows, target, groups, folds, seed);
  if (!testFolds) return nest(splits, { target, groups, seed });

  // Every third fold, since the first few would hold all of a rare class.
  const test = new Set(
    splits
      .filter((_, fold) => fold % Math.floor(folds / testFolds) === 1)
      .slice(0, testFolds)
      .flatMap((split) => split.test),
  );
  return nest([{ train: rows.filter((row) => !test.has(row)), test: [...test] }], { target, groups, seed });
}
