import { expect, test } from 'vitest';
import { shared, tableOf } from '../../dist/data/frame.js';
import { freeTables } from '../../dist/data/free.js';
import { readDataset, train } from '../../dist/index.js';
import { collect, csv, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();

test('a table is freed at once, unless its memory is shared or kept', () => {
  const [own, kept] = [1, 2].map(() => tableOf(new Float64Array(10_000), ['a']));
  const [common, part] = [shared(own), tableOf(kept.data.subarray(1), ['a'])];
  freeTables([own, own, common, part], [kept]);
  expect([own, common, kept].map(({ data }) => data.length)).toEqual([0, 10_000, 10_000]);
});

test("scoring frees nothing of a caller's dataset, and a file gets the same answers", async () => {
  const table = path('spectra.csv', csv(spectraRows(simulatedSpectra({ rows: 300, bands: 60 }))));
  const data = await readDataset(table, { target: 'label', group: 'none' });
  const model = await train(data, { recipe: 'pls', validate: false });
  const first = await collect(model.predictStream(data));
  expect(await collect(model.predictStream(data))).toEqual(first);
  expect((await collect(model.predictFiles(table))).flat()).toEqual(first);
  await model.close();
});
