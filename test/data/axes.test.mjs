import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { createDataset, readDataset, train } from '../../dist/index.js';
import { resample } from '../../dist/kernels/index.js';
import { range } from '../../dist/support/lists.js';
import { collect, csv, expectClose, expectError, scratch } from '../support/helpers.mjs';

const path = scratch();
const grid = (first, step, count) => range(count).map((band) => first + step * band);
const axis = grid(1000, 10, 60);
const amounts = range(24).map((row) => row / 10);
const reflectance = (amount, bands = axis) =>
  bands.map((band) => 0.4 + 0.15 * Math.sin(band / 70) + 0.03 * amount * Math.exp(-(((band - 1300) / 60) ** 2)));
const values = amounts.map((amount) => reflectance(amount));
const recipe = { branches: [{ input: 'spectrum', steps: [] }], estimator: { step: 'pls', components: 1 } };
const trained = (rows) =>
  train(createDataset({ inputs: { spectrum: { axis, values: rows, unit: 'nm' } }, target: amounts, group: 'none' }), {
    recipe,
    validate: false,
    threads: 1,
  });
const model = await trained(values);
afterAll(() => model.close());
const table = (name, bands, rows = range(24), unit = '') =>
  path(
    name,
    csv([
      ['id', 'y', ...bands.map((band) => band + unit)],
      ...rows.map((row) => [
        `s${row}`,
        amounts[row],
        ...reflectance(
          amounts[row],
          bands.map((band) => (unit ? 1e7 / band : band)),
        ),
      ]),
    ]),
  );

test('resampling is exact for a cubic, between the inner bands of an uneven grid', () =>
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 10, max: 20 }), { minLength: 4, maxLength: 20 }),
      fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 4, maxLength: 4 }),
      (steps, terms) => {
        const from = steps.map((_, band) => steps.slice(0, band + 1).reduce((a, b) => a + b) / 100);
        const to = range(9).map((at) => from[1] + ((from.at(-2) - from[1]) * (at + 0.5)) / 9);
        const cubic = (band) => terms.reduce((value, term) => value * band + term);
        expectClose(resample([from.map(cubic)], from, to).data, to.map(cubic), 1e-9);
      },
    ),
  ));

describe('another grid in scoring', () => {
  test.each([
    ['shifted', grid(1004, 10, 60)],
    ['finer', grid(990, 3, 205)],
    ['coarser and descending', grid(1600, -20, 31)],
    ['uneven', range(70).map((band) => 995 + 6 * band + 0.04 * band ** 2)],
    ['one band short', axis.slice(1)],
  ])('%s', async (_, bands) => {
    const one = await model.predict({ spectrum: { axis: bands, values: reflectance(1.5, bands) } });
    const file = table('other.csv', bands, [15]);
    const [[row]] = await collect(model.predictFiles(file));
    const [whole] = await model.predict(await readDataset(file));
    expectClose([one.prediction, row.prediction, whole.prediction], [1.5, 1.5, 1.5], 0.005);
  });

  test('mid-infrared is not taken for the wavelengths of a model with no unit', async () => {
    const own = await train(await readDataset(table('plain.csv', axis), { target: 'y' }), { recipe, validate: false });
    const bands = grid(400, 7, 515);
    const spectrum = { axis: bands, values: reflectance(1, bands) };
    await expectError(() => own.predict({ spectrum }), 'AXIS_MISMATCH', /could be in nm; train again with --unit/);
    await own.close();
  });

  test("as a file's bytes", async () => {
    const bands = grid(995, 7, 90);
    const spectrum = Buffer.from(csv(bands.map((band) => [band, reflectance(1.5, [band])])));
    expectClose([(await model.predict({ spectrum })).prediction], [1.5], 0.005);
  });

  test('in nm, for a model whose bands were bare µm', async () => {
    const amounts = values.map((_, row) => row / 10);
    const spectra = {
      axis: axis.map((band) => band / 1000),
      values: amounts.map((amount) => reflectance(amount, axis)),
    };
    const own = await train(createDataset({ inputs: { spectrum: spectra }, target: amounts }), {
      recipe: 'pls',
      validate: false,
    });
    const spectrum = reflectance(1.5, axis);
    expect(await own.predict({ spectrum: { axis, unit: 'nm', values: spectrum } })).toEqual(
      await own.predict({ spectrum }),
    );
  });

  test('in wavenumbers, stated or evident', async () => {
    const bands = grid(10_100, -32, 125);
    for (const unit of ['cm-1', undefined]) {
      const spectrum = {
        axis: bands,
        unit,
        values: reflectance(
          1.5,
          bands.map((band) => 1e7 / band),
        ),
      };
      expectClose([(await model.predict({ spectrum })).prediction], [1.5], 0.005);
    }
    const spectrum = { axis, unit: 'cm-1', values: values[0] };
    await expectError(() => model.predict({ spectrum }), 'AXIS_MISMATCH', /do not reach/);
  });

  test.each([
    ['two bands short', axis.slice(0, -2), /do not reach 1590/],
    ['with a hole', axis.filter((band) => band < 1200 || band > 1280), /no band between 1190 and 1290/],
    ['of a few points', [1000, 1300, 1600], /no band between/],
  ])('%s is refused', (_, bands, message) =>
    expectError(
      () => model.predict({ spectrum: { axis: bands, values: reflectance(1, bands) } }),
      'AXIS_MISMATCH',
      message,
    ),
  );
});

describe('mixed grids in training', () => {
  const other = grid(1103, 7, 100);
  const check = (data) => {
    const common = axis.filter((band) => band > 1103);
    expect(data.inputs).toMatchObject([{ axis: common }]);
    expect(data.notes.join()).toMatch(/2 grids.*common range, 49 bands from 1110 to 1590/);
    expectClose(
      data.samples.inputs[0].frame.data,
      amounts.map((amount) => reflectance(amount, common)),
      1e-4,
    );
  };

  test('as tables', async () =>
    check(
      await readDataset([table('a.csv', axis, range(12)), table('b.csv', other, grid(12, 1, 12))], { target: 'y' }),
    ));

  test('as files, leaving out those with no target', async () => {
    const scan = (row, bands) =>
      path(
        `${row}.txt`,
        csv(
          bands.map((band) => [band, reflectance(amounts[row] ?? 0, [band])]),
          '\t',
        ),
      );
    const rows = amounts.map((amount, row) => [amount, scan(row, row < 5 ? other : axis)]);
    check(
      await readDataset(path('files.csv', csv([['y', 'spectrum'], ...rows, ['', scan(99, axis.slice(30))]])), {
        target: 'y',
      }),
    );
  });

  test('with nothing in common', () =>
    expectError(
      () => readDataset([table('a.csv', axis, [0, 1]), table('b.csv', grid(400, 5, 20), [2, 3])], { target: 'y' }),
      'AXIS_MISMATCH',
      /no range in common.*a\.csv.*b\.csv/,
    ));
});

describe('edge bands', () => {
  const read = (change) =>
    readDataset(
      path(
        'edges.csv',
        csv([
          ['y', ...axis],
          ...values.map((row, at) => [amounts[at], ...row.map((value, band) => change(band, at) ?? value + at / 1e3)]),
        ]),
      ),
      { target: 'y' },
    );

  test.each([
    ['zeros and blanks', (band) => (band < 4 ? 0 : band > 57 ? '' : undefined), [1040, 1570]],
    ['zeros of several lengths', (band, row) => (band < (row % 2 ? 3 : 12) ? 0 : undefined), [1120, 1590]],
    ['NaN in a few rows', (band, row) => (band === 59 && row < 2 ? 'NaN' : undefined), [1000, 1580]],
    ['repeats', (band, row) => (band > 54 ? row : undefined), [1000, 1550]],
  ])('%s are trimmed', async (_, change, ends) => {
    const { inputs, notes } = await read(change);
    expect([inputs[0].axis[0], inputs[0].axis.at(-1)]).toEqual(ends);
    expect(notes.join()).toMatch(/trimmed .* as padding or invalid/);
  });

  test("one row's blank, or a blank in the middle, is an error", async () => {
    await expectError(() => read((band, row) => (band === 0 && row === 3 ? '' : undefined)), 'BAD_CELL', /line 5/);
    await expectError(() => read((band) => (band === 0 || band === 30 ? '' : undefined)), 'BAD_CELL', /"1300"/);
  });
});

describe('another scale', () => {
  const score = async (own, convert) => (await collect(own.predictStream([{ spectrum: values[7].map(convert) }])))[0];

  test.each([
    [(value) => 100 * value, 'error', /like percent, .* on fractions/],
    [(value) => -Math.log10(value), 'error', /like absorbance/],
    [(value) => 4000 * value, 'outlier', /another scale/],
    [(value, band) => (band < 4 ? 0 : value), 'outlier', /padded with zeros/],
    [(value, band) => (band === 59 ? 0 : value), 'outlier', /padded with zeros/],
    [(value, band) => (band > 52 ? values[7][52] : value), 'outlier', /padded with zeros or repeats/],
    [(value) => Number(value.toFixed(1)), 'outlier', /^"spectrum" is unlike [^;]*$/],
    [(value) => 1.3 * value + 0.05, 'outlier', /^"spectrum" is unlike [^;]*$/],
    [(value) => Number(value.toFixed(4)), 'ok', /^$/],
  ])('is never scored as fine (%#)', async (convert, status, detail) =>
    expect(await score(model, convert)).toMatchObject({ status, detail: expect.stringMatching(detail) }),
  );

  test('is not explained as fine either', async () => {
    const times = (factor) => ({ id: 'a', spectrum: values[7].map((value) => factor * value) });
    await expectError(() => model.explain([times(100)]), 'BAD_SPECTRUM', /like percent/);
    expect((await model.explain([times(4000)])).notes).toEqual([expect.stringMatching(/a: .* another scale/)]);
  });

  test('reflectance is refused by a model of absorbance', async () => {
    const own = await trained(values.map((row) => row.map((value) => -Math.log10(value))));
    expect((await score(own, (value) => value)).detail).toMatch(/another scale.*reflectance/);
    await own.close();
  });

  const mixed = (convert) =>
    createDataset({
      inputs: { spectrum: { axis, values: values.map((row, at) => (at % 4 === 1 ? row.map(convert) : row)) } },
      target: amounts,
    });

  test.each([
    ['percent', (value) => 100 * value, /6 spectra.*100 times/],
    ['counts', (value) => 60_000 * value, /6 spectra.*60000 times/],
    ['absorbance', (value) => -Math.log10(value), /6 spectra.*mirror images/],
  ])('training refuses fractions mixed with %s', (_, convert, message) =>
    expectError(() => mixed(convert), 'BAD_SPECTRUM', message),
  );

  test.each([
    ['brighter', (value) => 12 * value],
    ['of the opposite slope', (value) => 1.1 - value],
  ])('a class may be %s', (_, convert) => expect(mixed(convert).size).toBe(24));
});
