// Needs SPECTROGRADE_SAMPLES; docs/accuracy.md lists the data sets.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { createDataset, readDataset, train } from '../dist/index.js';
import { hasWeights, SAMPLES } from './support/helpers.mjs';

const file = (...parts) => join(SAMPLES, 'data', ...parts);
const trained = async (set, target, recipe) => train(await readDataset(file(set, 'train.csv'), { target }), { recipe });

describe.skipIf(!SAMPLES)('real data', () => {
  test.skipIf(!hasWeights)('gadf-svm tells meat species apart, as well as it says it does', async () => {
    const model = await trained('meat-species', 'label', 'gadf-svm');
    const { accuracy } = await model.evaluate(file('meat-species', 'test.csv'));
    expect(accuracy).toBeGreaterThan(0.8);
    expect(accuracy).toBeGreaterThan(model.validation.interval[0]);
  });

  test.skipIf(!hasWeights)('gadf-svm measures fat better than PLS', async () => {
    expect(
      (await (await trained('tecator', 'fat', 'gadf-svm')).evaluate(file('tecator', 'test.csv'))).rmse,
    ).toBeLessThan(1.99);
  });

  test('photo-svm grades chicken, also at twice the size', async () => {
    const model = await trained('chicken-photos', 'label', 'photo-svm');
    const rows = readFileSync(file('chicken-photos', 'test.csv'), 'utf8')
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((line) => line.split(','));
    const photo = await Promise.all(
      rows.map(([name]) => sharp(file('chicken-photos', name)).resize(400).jpeg({ quality: 90 }).toBuffer()),
    );
    const { accuracy } = await model.evaluate(file('chicken-photos', 'test.csv'));
    const doubled = await model.evaluate(createDataset({ inputs: { photo }, target: rows.map(([, label]) => label) }));
    expect(accuracy).toBeGreaterThanOrEqual(0.95);
    expect(Math.abs(doubled.accuracy - accuracy)).toBeLessThanOrEqual(0.03);
  });

  test('the 1-D CNN tells strawberry purees from adulterated ones', async () => {
    const data = await readDataset(file('ucr-strawberry', 'train.csv'), { target: 'label' });
    const model = await train(data, { recipe: 'cnn-1d', validate: false });
    expect((await model.evaluate(file('ucr-strawberry', 'test.csv'))).accuracy).toBeGreaterThan(0.93);
  });

  const autoOn = async (set, target) => (await trained(set, target, 'auto')).evaluate(file(set, 'test.csv'));

  test('auto beats the published best on the four UCR food sets', async () => {
    let total = 0;
    for (const set of ['beef', 'coffee', 'oliveoil', 'strawberry'])
      total += (await autoOn(`ucr-${set}`, 'label')).accuracy;
    expect(total / 4).toBeGreaterThanOrEqual(0.96);
  });

  test('auto meets its targets on meat species, fat and dry matter', async () => {
    expect((await autoOn('meat-species', 'label')).accuracy).toBeGreaterThanOrEqual(0.948);
    expect((await autoOn('tecator', 'fat')).rmse).toBeLessThanOrEqual(0.57);
    expect((await autoOn('broccoli', 'dry_matter')).rmse).toBeLessThanOrEqual(0.0104);
  });

  test('auto fuses three instruments on beef spoilage', async () => {
    const tables = ['labels', 'ftir', 'msi', 'enose'].map((name) => file('beef-spoilage', `${name}.csv`));
    expect(
      (await train(await readDataset(tables, { target: 'tvc', group: 'group' }))).validation.rmse,
    ).toBeLessThanOrEqual(1.1);
  });

  test('real replicates are found without --group', async () => {
    const model = await train(await readDataset(file('meat-replicates', 'Fresh_meats.csv'), { target: 'meat' }), {
      recipe: 'pls',
    });
    expect(model.notes.join()).toMatch(/"sample" and "supplier"/);
  });

  test('every chili is found on its light backdrop', async () => {
    const data = await readDataset(file('chili-photos', 'labels.csv'), { target: 'label' });
    const model = await train(data, { recipe: 'photo-svm', validate: false });
    expect([model.notes[0], (await model.evaluate(data)).unscored]).toEqual([
      expect.stringMatching(/light backdrop/),
      [],
    ]);
  });
});
