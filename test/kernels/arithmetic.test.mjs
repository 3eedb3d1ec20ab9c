// Kernels whose quick form is not the plain one, against the plain one.
import { expect, test } from 'vitest';
import { absorbance } from '../../dist/kernels/index.js';
import { native } from '../../dist/native/addon.js';
import { range, sum } from '../../dist/support/lists.js';
import { seeded } from '../../dist/support/random.js';
import { rowLosses } from '../../dist/training/calibration.js';

test('absorbance is the logarithm, from the least number to the largest', () => {
  const values = [Number.MIN_VALUE, ...range(6000).map((step) => 10 ** (step / 9.7 - 315)), 1 - 1e-12, 1 + 1e-12];
  const errors = absorbance(values).data.map((found, place) => Math.abs(found / -Math.log10(values[place]) - 1));
  expect(Math.max(...errors)).toBeLessThan(1e-15);
  expect([...absorbance([0.01, 10, Infinity, 0, -1, Number.NaN]).data]).toEqual([2, -1, -Infinity, NaN, NaN, NaN]);
});

test.each([1, 129, 1300])('the %i nearest of many rows are those of a full sort, ties to the earlier', (count) => {
  const random = seeded(count);
  // Whole numbers with a mean of zero keep every distance exact.
  const half = range(650).map(() => range(3).map(() => Math.floor(9 * random())));
  const rows = [...half, ...half.map((row) => row.map((value) => -value))];
  const matrix = (some) => ({ data: Float64Array.from(some.flat()), cols: 3 });
  const queries = rows.slice(0, 200);
  const expected = queries.flatMap((query) => {
    const distances = rows.map((row) => sum(row.map((value, column) => (value - query[column]) ** 2)));
    return range(rows.length)
      .sort((a, b) => distances[a] - distances[b])
      .slice(0, count);
  });
  expect(native.nearest(matrix(rows), matrix(queries), count).rows.join()).toBe(expected.join());
});

test('log loss over 100 classes is the sum of its terms, however small the probabilities', () => {
  const answers = Float64Array.from(range(200), (cell) => (cell < 100 ? 0.01 : Number(cell === 107)));
  const [sure, wrong] = [
    rowLosses(answers, Float64Array.of(3, 7), 100),
    rowLosses(answers, Float64Array.of(3, 8), 100),
  ];
  expect(sure[0]).toBeCloseTo(Math.log(100), 12);
  expect(sure[1]).toBeCloseTo(0.25 * Math.log(1e15), 12);
  expect(wrong[1]).toBeCloseTo((1 - 0.25 / 99) * Math.log(1e15), 12);
  expect(rowLosses(Float64Array.of(Number.NaN, 0.5), Float64Array.of(1), 2)[0]).toBeNaN();
});
