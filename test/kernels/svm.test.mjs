import { describe, expect, test } from 'vitest';
import { spearman, svmClassScores, svmDecisions, svmFit, svmGrid, svmRfe } from '../../dist/kernels/index.js';
import { rowOf, takeRows, toMatrix } from '../../dist/kernels/matrix.js';
import { native } from '../../dist/native/addon.js';
import { range } from '../../dist/support/lists.js';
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

/** The generator of the oracle's large problems. */
function many(rows) {
  let state = 1;
  const draw = () => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return state / 2 ** 30 - 1;
  };
  const draws = range(rows).map(() => range(7).map(draw));
  const numbers = draws.map((row) => row[0] + row[1] * row[2] + 0.5 * row[3] + 0.4 * row[6]);
  const labels = numbers.map((value) => (value >= -0.3) + (value >= 0.3));
  return { x: draws.map((row) => row.slice(0, 6)), numbers, labels };
}

describe('a problem too large to solve whole', () => {
  const all = many(1820);
  const [heldOut, x] = [all.x.slice(0, 20), all.x.slice(20)];
  const y = { labels: all.labels.slice(20), numbers: all.numbers.slice(20) };
  const settings = (name) => ({ classes: name === 'labels' ? 3 : undefined, tolerance: 1e-7 });

  // Rows that overflow the cache make the solver shrink; so do rows read often from one that holds them all.
  test.each(oracle.large.flatMap((machine) => [0, 1, 100].map((cacheMb) => ({ ...machine, cacheMb }))))(
    '$y with $options and a cache of $cacheMb MB equals scikit-learn',
    ({ y: name, options, cacheMb, expected }) => {
      const model = svmFit(x, y[name], { ...options, ...settings(name), cacheMb });
      expectClose(svmDecisions(model, heldOut).data, expected, 2e-4);
    },
  );

  test.each(oracle.large)('a grid of $y through $options equals scikit-learn', ({ y: name, options, expected }) => {
    const grid = { c: [options.c, options.c / 8], gamma: options.gamma && [0.05, options.gamma] };
    expectClose(svmGrid(x, y[name], heldOut, { ...grid, ...settings(name) }).at(-1)[0].data, expected, 2e-4);
  });

  // Wide rows take a working set's distances from the cache.
  test.each(oracle.large)('empty columns change nothing in $y with $options', ({ y: name, options, expected }) => {
    const widened = (rows) => rows.map((row) => [...row, ...Array(70).fill(0)]);
    const model = svmFit(widened(x), y[name], { ...options, ...settings(name) });
    expectClose(svmDecisions(model, widened(heldOut)).data, expected, 2e-4);
  });

  test('RFE keeps the columns that scikit-learn keeps', () => {
    expect(svmRfe(x, y.labels, { ...settings('labels'), keep: 3, step: 1 })).toEqual(oracle.largeRfe);
  });

  test.each([1e-25, 1e25])('a unit of %d and a far origin change nothing', (unit) => {
    const moved = (rows) => rows.map((row) => row.map((value) => (value + 1e4) * unit));
    const [{ options, expected }] = oracle.large;
    const model = svmFit(moved(x), y.labels, { ...options, ...settings('labels'), gamma: options.gamma / unit ** 2 });
    expectClose(svmDecisions(model, moved(heldOut)).data, expected, 2e-4);
  });

  test('there may be over 10,000 rows, except for kernel ridge', async () => {
    const { x } = many(10_500);
    const sides = x.map((row) => Number(row[0] > 0));
    const { data } = svmDecisions(svmFit(x, sides, { classes: 2, gamma: 0.2, c: 10 }), x);
    expect(sides.filter((side, row) => side === Number(data[row] < 0)).length).toBeGreaterThan(10_400);
    const ridge = () => native.kernelRidgeFit(toMatrix(x, 'x'), Float64Array.from(sides), 2, 1, 1);
    await expectError(ridge, 'INVALID_INPUT', /10000.*10500/);
  });
});

test.each([
  { count: 300, scale: 1, within: 1e-11 },
  { count: 1500, scale: 1, within: 2e-5 },
  // Here f32 would not do.
  { count: 1500, scale: 1e5, within: 1e-7 },
])(
  '$count vectors with coefficients to $scale score by the formula, alike in any batch',
  ({ count, scale, within }) => {
    const { x, numbers } = many(count + 2500);
    const [vectors, rows] = [x.slice(0, count), toMatrix(x.slice(count), 'x')];
    const coefficients = Float64Array.from(numbers.slice(0, count), (value) => scale * value);
    const model = {
      gamma: 0.5,
      vectors: toMatrix(vectors, 'x').data,
      counts: [count],
      coefficients,
      biases: Float64Array.of(3),
    };
    const distance = (a, b) => a.reduce((sum, value, column) => sum + (value - b[column]) ** 2, 0);
    const formula = (row) =>
      vectors.reduce((sum, vector, index) => sum + coefficients[index] * Math.exp(-0.5 * distance(vector, row)), 3);
    const { data } = svmDecisions(model, rows);
    for (const row of [0, 31, 32, 1234, 2499]) {
      expect(Math.abs(data[row] - formula(rowOf(rows, row)))).toBeLessThan(within);
      expect(svmDecisions(model, takeRows(rows, [row])).data[0]).toBe(data[row]);
    }
    const odd = [Number.NaN, -3.4e38, 1e300].map((value) => [value, 0, 0, 0, 0, 0]);
    expect([...svmDecisions(model, odd).data]).toEqual([Number.NaN, 3, 3]);
  },
);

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
