import { describe, expect, test } from 'vitest';
import { createDataset, readDataset, recipes, train } from '../../dist/index.js';
import { autoRecipe } from '../../dist/recipes/auto.js';
import { stepNamed } from '../../dist/steps/registry.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { collect, csv, expectError, scratch, simulatedSpectra } from '../support/helpers.mjs';
import { context } from '../support/steps.mjs';

const path = scratch();
const random = seeded(1);
const noise = (rows, cols) => range(rows).map(() => range(cols).map(() => normal(random)));
const { axis, values, amount, label } = simulatedSpectra({ rows: 90 });
const spectrum = { axis, values };

test('the default blends several members, and its printed recipe trains to the same answers', async () => {
  const data = createDataset({ inputs: { spectrum }, target: amount });
  const model = await train(data);
  expect(model.recipe.blend.length).toBeGreaterThan(2);
  expect(sum(model.recipe.blend.map(({ weight }) => weight))).toBeCloseTo(1, 12);
  const again = await train(data, { recipe: JSON.parse(JSON.stringify(model.recipe)), validate: false });
  expect((await again.evaluate(data)).rmse).toBeCloseTo((await model.evaluate(data)).rmse, 9);
  expect((await train(data, { recipe: recipes('auto') })).validation.r2).toBeGreaterThan(0.8);
});

test('a weak input does not drag down a strong one', async () => {
  const rmse = async (inputs) => (await train(createDataset({ inputs, target: amount }))).validation.rmse;
  const sensor = amount.map((value) => [value + 0.1 * normal(random), normal(random)]);
  expect(await rmse({ sensor, spectrum: noise(90, 60) })).toBeLessThan(1.2 * (await rmse({ sensor })));
});

test('features are fused when the grade needs two inputs at once', async () => {
  const [first, second] = [0, 1].map((bit) => range(120).map((row) => (row >> bit) & 1));
  const inputs = Object.fromEntries(
    Object.entries({ first, second }).map(([name, bits]) => [
      name,
      bits.map((bit) => [bit + 0.15 * normal(random), normal(random)]),
    ]),
  );
  expect(
    (await train(createDataset({ inputs, target: first.map((bit, row) => bit ^ second[row]) }))).validation.accuracy,
  ).toBeGreaterThan(0.9);
});

test('text features are learned, in any case, and an unseen text is flagged', async () => {
  const breeds = ['Merino', 'Dorper', 'Texel'];
  const rows = range(60).map((row) => [
    row,
    (10 * (row % 3) + normal(random)).toFixed(2),
    breeds[row % 3],
    normal(random).toFixed(2),
  ]);
  const data = await readDataset(path('flock.csv', csv([['id', 'y', 'breed', 'age'], ...rows])), {
    target: 'y',
    features: 'breed,age',
  });
  const fresh = path('new.csv', 'id,y,age,breed\na,20.5,0,TEXEL\nb,10,0,Suffolk\nc,0,old,Merino\n');
  for (const recipe of ['auto', { branches: [{ input: 'sensor', steps: [] }], estimator: { step: 'boost' } }]) {
    const model = await train(data, { recipe, validate: false });
    const [texel, unseen, bad] = (await collect(model.predictFiles(fresh))).flat();
    expect([texel.prediction, unseen.status, bad.detail]).toEqual([
      expect.closeTo(20, -0.5),
      'outlier',
      expect.stringMatching(/line 4: column "age"/),
    ]);
    const fromMemory = await model.predict(
      createDataset({ inputs: { sensor: { names: ['age', 'breed'], values: [[0, 'texel']] } } }),
    );
    for (const same of [fromMemory[0], await model.predict({ sensor: { breed: 'Texel', age: 0 } })])
      expect(same.prediction).toBeCloseTo(texel.prediction, 9);
  }
});

describe.each(['auto', 'pls', 'nlda-boost'])('%s on awkward columns', (recipe) => {
  test.each([
    ['constant and duplicated', values.map((row) => [...row, row[0], row[0], 1, 1])],
    ['three', values.map((row) => [row[5], row[16], row[30]])],
  ])('%s', async (_, rows) => {
    const model = await train(createDataset({ inputs: { spectrum: rows }, target: label }), { recipe });
    expect(model.validation.accuracy).toBeGreaterThan(0.7);
  });
});

test('noise-free straight lines are not mistaken for flat spectra', async () => {
  const lines = amount.map((slope) => range(40).map((band) => 1 + (3 + slope) * band));
  expect((await train(createDataset({ inputs: { spectrum: lines }, target: amount }))).validation.r2).toBeGreaterThan(
    0.99,
  );
});

test('a step for classes refuses numbers by name', () =>
  expectError(
    () => train(createDataset({ inputs: { spectrum }, target: amount }), { recipe: 'nlda-boost' }),
    'INVALID_RECIPE',
    /"nlda".*--cut/,
  ));

test('on many rows the SVM learns from a bounded share, in which a rare class is whole', () => {
  const inputs = [{ kind: 'features', name: 'sensor', columns: ['a', 'b'] }];
  const bounded = (size) =>
    autoRecipe({ inputs, size }).blend.filter(({ branches }) => branches[0].steps.at(-1)?.step === 'subsample');
  expect([bounded(6000), bounded(6001).map(({ estimator }) => estimator.step)]).toEqual([[], ['svm']]);
  const labels = range(20_000).map((row) => (row < 20 ? 2 : Number(row % 4 === 0)));
  const excluded = new Set(
    stepNamed('subsample').exclude({ rows: 20_000 }, { rows: 2000 }, context(labels, ['a', 'b', 'c'])),
  );
  expect(range(3).map((label) => labels.filter((own, row) => own === label && !excluded.has(row)).length)).toEqual([
    1499, 500, 20,
  ]);
});
