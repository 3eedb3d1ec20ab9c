import fc from 'fast-check';
import { Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { field, mahalanobisScreen, reflectance, savgol, snv } from '../../dist/kernels/index.js';
import { range, sum } from '../../dist/support/lists.js';
import { expectClose, expectError, fixture } from '../support/helpers.mjs';

const oracle = fixture('spectra');
const spectrum = fc
  .array(fc.integer({ min: -1000, max: 1000 }), { minLength: 10, maxLength: 300, size: 'max' })
  .filter((values) => new Set(values).size > 1);

describe('savgol', () => {
  test.each(oracle.savgol)(
    'equals SciPy at window $window, order $order, derivative $derivative',
    ({ expected, ...settings }) => {
      expectClose(
        savgol(oracle.x, { ...settings, axis: range(61).map((band) => 400 + 2.5 * band) }).data,
        expected,
        1e-9,
      );
    },
  );

  test('differentiates a parabola exactly on any uneven axis', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 5, max: 20 }), { minLength: 9, maxLength: 80, size: 'max' }), (steps) => {
        const axis = steps.map((_, band) => steps.slice(0, band).reduce((total, step) => total + step / 10, 0));
        expectClose(
          savgol(
            axis.map((x) => x * x - 3 * x),
            { axis, derivative: 1 },
          ).data,
          axis.map((x) => 2 * x - 3),
          1e-8,
        );
      }),
    );
  });

  test('does not smooth across the gap between two cropped ranges', () => {
    const values = range(40).map((band) => (band < 20 ? 1 : 5));
    expectClose(savgol(values, { axis: range(40).map((band) => band + (band < 20 ? 0 : 50)) }).data, values, 1e-12);
  });

  test.each([
    [{ window: 8 }, /odd, and is 8/],
    [{ window: 99 }, /61 bands, and is 99/],
    [{ window: -3 }, /whole number/],
    [{ derivative: 3 }, /order of 2, and is 3/],
    [{ out: new Float64Array(3) }, /122 values/],
  ])('refuses %o', (settings, message) => expectError(() => savgol(oracle.x, settings), 'INVALID_INPUT', message));
});

test('snv equals SciPy, and gives NaN for a flat row only', () => {
  expectClose(snv(oracle.x).data, oracle.snv, 1e-9);
  expect([
    ...snv([
      [0.1, 0.1, 0.1],
      [1, 2, 3],
    ]).data,
  ]).toEqual([Number.NaN, Number.NaN, Number.NaN, -1, 0, 1]);
});

test('every form of matrix gives the same result, and is left as it was', () => {
  const flat = Float64Array.from(oracle.x.flat());
  for (const form of [
    new Matrix(oracle.x),
    { data: flat, shape: [2, 61] },
    { data: flat, rows: 2, cols: 61 },
    oracle.x.map((row) => Float64Array.from(row)),
  ]) {
    expect(snv(form)).toEqual(snv(oracle.x));
  }
  expect([...flat]).toEqual(oracle.x.flat());
  return expectError(() => snv([[1, 2], [3]]), 'INVALID_INPUT', /row 2 has 1 values/);
});

test('reflectance is invalid, not huge, where white is not clearly above dark', () => {
  expect([...reflectance([60, 35, 30, 30], [110, 110, 10.001, 5], [10, 10, 10, 10]).data]).toEqual([
    0.5,
    0.25,
    Number.NaN,
    Number.NaN,
  ]);
});

describe('field', () => {
  const cases = oracle.fields.flatMap(({ spectrum, cases }) =>
    cases.map((one) => ({ ...one, spectrum, bands: spectrum.length })),
  );
  test.each(cases)('$settings of $bands bands equals pyts and Pillow', ({ spectrum, settings, everyNth, expected }) => {
    expectClose(
      field(spectrum, settings).data.filter((_, pixel) => pixel % everyNth === 0),
      expected,
      2e-6,
    );
  });

  test('a recurrence plot is the weighted mean over each pair of bands, ties included', () => {
    const thresholds = fc.constantFrom(undefined, 0.0003183, 0.2137137, 0.9993183);
    fc.assert(
      fc.property(spectrum, fc.integer({ min: 1, max: 40 }), thresholds, (given, size, threshold) => {
        const values = [...given.map((value) => Math.round(value / 50)), -20, 20];
        const scale = values.length / size;
        const taps = range(size).map((output) => {
          const distance = (band) => Math.abs(band + 0.5 - (output + 0.5) * scale) / Math.max(1, scale);
          const own = values.flatMap((value, band) => (distance(band) < 1 ? [[value, 1 - distance(band)]] : []));
          const total = sum(own.map(([, weight]) => weight));
          return own.map(([value, weight]) => [value, weight / total]);
        });
        const term = (gap) => (threshold === undefined ? gap : Number(gap < threshold));
        const mean = (down, across) =>
          sum(down.flatMap(([a, p]) => across.map(([b, q]) => p * q * term(Math.abs(a - b) / 40))));
        const { data } = field(values, { kind: 'recurrence', size, threshold, unitRange: true });
        const expected = taps.flatMap((down) => taps.map((across) => mean(down, across)));
        expectClose(data, expected, 2e-6);
        if (threshold) expect(data.filter((value, pixel) => expected[pixel] === 0 && value !== 0)).toHaveLength(0);
      }),
    );
  });

  test('in unit range it stays within 0..1 and ignores offset and gain', () => {
    fc.assert(
      fc.property(
        spectrum,
        fc.constantFrom('gasf', 'gadf', 'mtf', 'recurrence'),
        fc.integer({ min: 1, max: 70 }),
        (values, kind, size) => {
          const { data } = field(values, { kind, size, unitRange: true });
          expect(data.every((value) => value > -1e-5 && value < 1 + 1e-5)).toBe(true);
          expectClose(
            field(
              values.map((value) => 4 * value + 16),
              { kind, size, unitRange: true },
            ).data,
            data,
            1e-5,
          );
        },
      ),
    );
  });
});

test.each(oracle.screens)('the screen equals scikit-learn and SciPy (%#)', ({ x, components, distances, limit }) => {
  const screen = mahalanobisScreen(x);
  expect(screen.components).toBe(components);
  expectClose([...screen.distances, screen.limit], [...distances, limit], 1e-6);
  expect(screen.outliers).toContain(3);
});

test('a kernel gives the same into a new array, its input, and an array that overlaps its input', () => {
  const [rows, cols] = [300, 17];
  const memory = Float64Array.from({ length: rows * cols + 5 }, (_, at) => Math.sin(at * at));
  const expected = snv({ data: memory.subarray(5), rows, cols }).data;
  expectClose(expected.subarray(-cols), snv(memory.subarray(-cols)).data, 0);
  for (const start of [0, 5]) {
    const own = memory.slice();
    const out = own.subarray(start, start + rows * cols);
    expect(snv({ data: own.subarray(5), rows, cols }, { out }).data).toEqual(expected);
  }
});
