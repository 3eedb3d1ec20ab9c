import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createDataset, train } from '../../dist/index.js';
import { collect, expectError, simulatedSpectra } from '../support/helpers.mjs';

const { axis, values, label } = simulatedSpectra();
const typed = (row) => Float64Array.from(values[row]);
const other = axis.toReversed();

const FORMS = [
  (row) => ({ spectrum: typed(row) }),
  (row) => ({ nir: typed(row), id: row }),
  (row) => ({ nir: typed(0), spectrum: typed(row) }),
  (row) => ({ spectrum: { axis, values: typed(row) }, id: `s${row}` }),
  (row) => ({ spectrum: { axis: other, values: typed(row) } }),
  (row) => ({ spectrum: { axis, values: typed(row), unit: 'cm-1' } }),
  (row) => ({ spectrum: { axis, values: typed(row), white: typed(0) } }),
  (row) => ({ spectrum: typed(row), white: typed(0) }),
  (row) => ({ spectrum: values[row] }),
  (row) => ({ spectrum: typed(row).subarray(1) }),
  (row) => ({ spectrum: typed(row).fill(Number.NaN, 3, 4) }),
  (row) => ({ spectrum: { axis, values: typed(row).fill(Infinity, -1) } }),
  (row) => ({ spectrum: typed(row).fill(0.5) }),
  () => null,
];

test.each(['spectrum', 'nir'])('a list of "%s" gets the results of its samples taken one at a time', async (name) => {
  const data = createDataset({ inputs: { [name]: { axis, values, unit: 'nm' } }, target: label });
  const model = await train(data, { recipe: 'pls', validate: false });
  const sample = fc.tuple(fc.constantFrom(...FORMS), fc.nat(values.length - 1));
  await fc.assert(
    fc.asyncProperty(fc.array(sample, { minLength: 2, maxLength: 12 }), async (picked) => {
      const list = picked.map(([form, row]) => form(row));
      expect(await collect(model.predictStream(list))).toEqual(await collect(model.predictStream(list.values())));
    }),
    { numRuns: 300 },
  );
  await model.close();
});

test('a signal ends a list of spectra even at its last row', async () => {
  const data = createDataset({ inputs: { spectrum: { axis, values } }, target: label });
  const [model, controller] = [await train(data, { recipe: 'pls', validate: false }), new AbortController()];
  const stream = model.predictStream([{ spectrum: typed(0) }], { signal: controller.signal });
  await stream.next();
  controller.abort();
  await expectError(() => stream.next(), 'ABORTED', /cancelled/);
  await model.close();
});
