import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../../dist/support/lists.js';
import { makeSplits } from '../../dist/training/folds.js';
import '../support/helpers.mjs';
import { context } from '../support/steps.mjs';

test('folds keep groups whole, test no row twice, and train on every class', () => {
  const samples = fc.array(fc.tuple(fc.nat(3), fc.nat(11)), { minLength: 2, maxLength: 60 });
  fc.assert(
    fc.property(samples, fc.integer(), (pairs, seed) => {
      const [labels, groups] = [0, 1].map((part) => pairs.map((pair) => pair[part]));
      const splits = makeSplits(range(pairs.length), context(labels, ['a', 'b', 'c', 'd']).target, groups, 5, seed);
      const tested = splits.flatMap(({ test }) => test);
      expect(new Set(tested).size).toBe(tested.length);
      for (const { train, test } of splits) {
        expect(train.length + test.length).toBe(pairs.length);
        expect(test.filter((row) => train.some((other) => groups[other] === groups[row]))).toEqual([]);
        expect(new Set(train.map((row) => labels[row]))).toEqual(new Set(labels));
      }
    }),
    { numRuns: 500 },
  );
});

test('folds are stratified, for classes and for numbers', () => {
  const rows = range(100);
  for (const { target } of [
    context(
      rows.map((row) => Number(row >= 10)),
      ['rare', 'common'],
    ),
    context(rows),
  ]) {
    expect(
      makeSplits(rows, target, rows, 5, 0).map(({ test }) => [test.length, test.filter((row) => row < 10).length]),
    ).toEqual(range(5).map(() => [20, 2]));
  }
});
