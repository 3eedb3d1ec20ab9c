// The outer splits that give an estimate, and the inner ones that tune each training side.
import type { Target } from '../data/target.js';
import { fail } from '../support/errors.js';
import { range } from '../support/lists.js';
import { counted } from '../support/text.js';
import { makeSplits, type Split } from './folds.js';

const INNER_FOLDS = 5;

export interface NestedSplit extends Split {
  inner: Split[];
}

export interface Design {
  target: Target;
  groups: number[];
  seed: number;
  /** Why a figure from these groups may still be too good. */
  caveat?: string;
  /** What the groups are, in the plural. */
  unit?: string;
}

function testsTwoValues(splits: Split[], { values }: Target): boolean {
  return new Set(splits.flatMap(({ test }) => test.map((row) => values[row]))).size >= 2;
}

function tooFewGroups({ target, groups }: Design, purpose: 'tuning' | 'validation'): never {
  const least = purpose === 'tuning' ? 2 : 3;
  const need = target.task === 'classify' ? `two classes that each lie in ${least}` : `at least ${least}`;
  const sizes = target.classes.map(
    (label, place) => `"${label}" lies in ${new Set(groups.filter((_, row) => target.values[row] === place)).size}`,
  );
  const has = `${counted(groups.length, 'row')} in ${counted(new Set(groups).size, 'group')}${sizes.length > 0 ? ` (${sizes.slice(0, 5).join(', ')})` : ''}`;
  const remedy = `add samples, or group them more finely with --group${purpose === 'validation' ? ', or train with --no-validate' : ''}`;
  return fail('TOO_FEW_ROWS', `${purpose} needs ${need} groups, and the data has ${has}; ${remedy}`);
}

/** All rows, for the model that is saved. */
export function finalSplit(design: Design): NestedSplit {
  const train = range(design.groups.length);
  const inner = makeSplits(train, design.target, design.groups, INNER_FOLDS, design.seed + 1);
  return testsTwoValues(inner, design.target) ? { train, test: [], inner } : tooFewGroups(design, 'tuning');
}

export function nest(outer: Split[], design: Design): NestedSplit[] {
  const { target, groups, seed } = design;
  const splits = outer.map((split, index) => ({
    ...split,
    inner: makeSplits(split.train, target, groups, INNER_FOLDS, seed + index + 2),
  }));
  return testsTwoValues(outer, target) && splits.every(({ inner }) => inner.length > 0)
    ? splits
    : tooFewGroups(design, 'validation');
}

export function outerSplits(design: Design, folds: number): NestedSplit[] {
  return nest(makeSplits(range(design.groups.length), design.target, design.groups, folds, design.seed), design);
}

export function describeScheme(splits: readonly Split[], { groups, caveat, unit = 'groups' }: Design): string {
  const tested = splits.flatMap(({ test }) => test);
  const count = new Set(tested.map((row) => groups[row])).size;
  const scheme = `nested stratified ${splits.length}-fold cross-validation${count < tested.length ? `, keeping ${count} ${unit} whole` : ''}`;
  return caveat ? `${scheme}; but ${caveat}` : scheme;
}
