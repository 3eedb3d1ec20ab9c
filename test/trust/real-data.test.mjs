// Needs SPECTROGRADE_SAMPLES; docs/trust.md and docs/transfer.md give the figures.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDataset, train } from '../../dist/index.js';
import { sum } from '../../dist/support/lists.js';
import { collect, SAMPLES, scratch } from '../support/helpers.mjs';

const path = scratch();
const file = (...parts) => join(SAMPLES, 'data', ...parts);
const trained = async (tables, target, recipe) =>
  train(await readDataset(tables, { target }), { recipe, validate: false });
const statuses = async (model, table) =>
  new Set((await collect(model.predictFiles(table))).flat().map(({ status }) => status));

describe.skipIf(!SAMPLES)('real data', () => {
  test.each(['auto', 'pls'])(
    '%s covers about nine in ten held-out rows, and flags at most one in twenty',
    async (recipe) => {
      const classes = ['ucr-beef', 'ucr-coffee', 'ucr-oliveoil', 'ucr-strawberry', 'meat-species'].map((set) => [
        set,
        'label',
      ]);
      const found = [];
      for (const [set, target] of [['tecator', 'fat'], ['broccoli', 'dry_matter'], ...classes])
        found.push(await (await trained(file(set, 'train.csv'), target, recipe)).evaluate(file(set, 'test.csv')));
      expect(Math.max(...found.map(({ trust }) => trust.outlier))).toBeLessThanOrEqual(0.05);
      const pooled = (some, share) => sum(some.map(({ n, trust }) => n * trust[share])) / sum(some.map(({ n }) => n));
      const [intervals, sets] = [found.slice(0, 2), found.slice(2)];
      expect(pooled(intervals, 'coverage')).toBeGreaterThan(0.88);
      expect(pooled(intervals, 'coverage')).toBeLessThan(0.96);
      // Sets are enlarged on purpose, so what bounds them is how few are uncertain.
      expect(pooled(sets, 'coverage')).toBeGreaterThanOrEqual(0.9);
      expect(pooled(sets, 'uncertain')).toBeLessThan(0.15);
    },
  );

  test.each(['auto', 'pls'])('%s on corn flags every meat', async (recipe) => {
    const model = await trained(
      ['m5_spectra', 'property_values'].map((name) => file('corn-instruments', `${name}.csv`)),
      'Protein',
      recipe,
    );
    expect(await statuses(model, file('meat-species', 'test.csv'))).toEqual(new Set(['outlier']));
  });

  test('a model of protein in corn is carried to a second instrument', async () => {
    const part = (name, use, keep) => {
      const [header, ...rows] = readFileSync(file('corn-instruments', `${name}.csv`), 'utf8')
        .trim()
        .split(/\r?\n/);
      return path(`${use}/${name}.csv`, [header, ...rows.filter((_, row) => keep(row))].join('\n'));
    };
    const isTest = (row) => row % 4 === 3;
    const model = await trained(
      ['m5_spectra', 'property_values'].map((name) => part(name, 'train', (row) => !isTest(row))),
      'Protein',
    );
    const [from, to] = ['m5_spectra', 'mp5_spectra'].map((name) =>
      part(name, 'standards', (row) => row < 19 && !isTest(row)),
    );
    const tested = ['mp5_spectra', 'property_values'].map((name) => part(name, 'test', isTest));
    const carried = await model.transfer({ from, to });
    const [before, after] = await Promise.all([model, carried].map((own) => own.evaluate(tested)));
    expect([carried.transfers[0].standards, before.trust.outlier, after.trust.outlier]).toEqual([15, 1, 0]);
    expect(after.rmse).toBeLessThanOrEqual(0.14);
  });
});
