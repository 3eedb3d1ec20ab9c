import { expect, test } from 'vitest';
import { spearman, svmClassScores, svmDecisions, svmFit, svmGrid, svmRfe } from '../../dist/kernels/index.js';
import { expectClose, expectError, fixture } from '../support/helpers.mjs';

const oracle = fixture('learning');
const { x, labels, numbers } = oracle;
const tolerance = 1e-9;

test.each(oracle.machines)('$y with $options equals scikit-learn', ({ y, options, expected }) => {
  // libsvm keeps its kernel in single precision.
  expectClose(svmDecisions(svmFit(x, oracle[y], { ...options, tolerance }), oracle.test).data, expected, 1e-4);
  expectClose(svmDecisions(svmFit(x, oracle[y], options), oracle.test).data, expected, 1e-2);
});

test.each([
  [labels, { classes: 3, gamma: [0.1, 0.003] }],
  [labels, { classes: 3 }],
  [numbers, { gamma: [0.02] }],
])('a warm-started grid equals separate fits (%#)', (y, options) => {
  const c = [4, 0.01, 0.1, 30];
  for (const [gamma, row] of svmGrid(x, y, oracle.test, { ...options, c, tolerance }).entries()) {
    for (const [index, decisions] of row.entries()) {
      const model = svmFit(x, y, { ...options, gamma: options.gamma?.[gamma], c: c[index], tolerance });
      expectClose(decisions.data, svmDecisions(model, oracle.test).data, 1e-6);
    }
  }
});

test('RFE keeps the columns that scikit-learn keeps', () => {
  expect(svmRfe(x, labels, { classes: 3, keep: 5, tolerance })).toEqual(oracle.rfe.labels);
  expect(svmRfe(x, numbers, { keep: 5, tolerance })).toEqual(oracle.rfe.numbers);
});

test('the class that wins all its pairs has the only positive score', () => {
  expect([...svmClassScores({ data: Float64Array.of(-0.1, 5, 0.2), rows: 1, cols: 3 }, 3).data]).toEqual([
    -0.1, 0.1, -5,
  ]);
});

test('Spearman equals SciPy with ties, and is 0 for a constant column', () => {
  expectClose(spearman(oracle.rounded, labels).data, oracle.spearman, 1e-9);
  expect([...spearman([[1], [1], [1]], [1, 2, 3]).data]).toEqual([0]);
});

test('bad input is refused with the bound and the value', async () => {
  await expectError(() => svmFit(x, labels, { classes: 2 }), 'INVALID_INPUT', /from 0 to 1/);
  await expectError(() => svmFit(x, labels.slice(1), { classes: 3 }), 'INVALID_INPUT', /60 rows.*59/);
  await expectError(() => svmFit(x, numbers, { c: -1 }), 'INVALID_INPUT', /above 0, and is -1/);
  await expectError(() => svmFit([[1], [null]], [0, 1]), 'INVALID_INPUT', /row 2, column 1 is NaN/);
  await expectError(() => svmDecisions(svmFit(x, numbers), [[1, 2]]), 'INVALID_INPUT', /2 columns/);
});
