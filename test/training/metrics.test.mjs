import { expect, test } from 'vitest';
import { range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { fitSharpness } from '../../dist/training/calibration.js';
import { classMetrics, numberMetrics } from '../../dist/training/metrics.js';
import { bootstrapMean } from '../../dist/training/validation.js';
import { expectClose, fixture } from '../support/helpers.mjs';

const oracle = fixture('learning');

test("the lamb paper's confusion matrix gives its figures", () => {
  const cells = [
    [34, 1, 0],
    [1, 16, 0],
    [0, 1, 34],
  ].flatMap((row, truth) => row.flatMap((count, predicted) => range(count).map(() => [truth, predicted])));
  const { accuracy, precision, recall, f1, mcc } = classMetrics(
    cells.map(([truth]) => truth),
    cells.map(([, predicted]) => predicted),
    ['a', 'b', 'c'],
  );
  expectClose([accuracy, precision, recall, f1, mcc], [0.966, 0.953, 0.961, 0.957, 0.946], 5e-4);
});

test('metrics equal scikit-learn', () => {
  const classes = classMetrics(oracle.labels, oracle.predicted, ['a', 'b', 'c', 'never true', 'never seen']);
  const numbers = numberMetrics(
    oracle.numbers,
    oracle.x.map(([first]) => first),
  );
  for (const [name, expected] of Object.entries({ ...oracle.classMetrics, ...oracle.numberMetrics }))
    expect({ ...classes, ...numbers }[name]).toBeCloseTo(expected, 9);
  expect(numberMetrics([1, 2, 3], [2, 3, 4])).toMatchObject({ bias: 1, rpd: 1 });
});

test('a row with no answer is wrong', () => {
  expect(classMetrics([0, 0, 1, 1], [0, -1, 1, 1], ['a', 'b'])).toMatchObject({
    accuracy: 0.75,
    recall: 0.75,
    precision: 1,
  });
});

test('the interval is as wide as the number of groups allows, however many rows they have', () => {
  const groups = range(2000).map((row) => row % 100);
  const [low, high] = bootstrapMean(
    groups.map((group) => Number(group < 80)),
    groups,
    0,
  );
  expectClose([low, high], [0.8 - 1.96 * 0.04, 0.8 + 1.96 * 0.04], 0.015);
});

test('calibration recovers the factor that generated the labels', () => {
  const random = seeded(1);
  const margins = range(5000).map(() => 40 * normal(random));
  const truth = Float64Array.from(margins, (margin) => Number(random() > 1 / (1 + Math.exp(-0.05 * margin))));
  expect(fitSharpness(Float64Array.from(margins.flatMap((margin) => [margin, 0])), truth, 2)).toBeCloseTo(0.05, 2);
});
