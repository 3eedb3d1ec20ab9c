import { describe, expect, test } from 'vitest';
import { createDataset, recipes, train } from '../../dist/index.js';
import { range, sum } from '../../dist/support/lists.js';
import { expectError, hasWeights, scratch, simulatedSpectra } from '../support/helpers.mjs';

const path = scratch();
const spectra = simulatedSpectra();
const dataset = ({ axis, values, label }, more) =>
  createDataset({ inputs: { spectrum: { axis, values } }, target: label, ...more });
const recipeOf = (steps, estimator = { step: 'svm' }) => ({ branches: [{ input: 'spectrum', steps }], estimator });
const quick = { recipe: 'pls' };

test('it learns classes, and reports a nested figure with its interval and baseline', async () => {
  const { validation, recipe } = await train(dataset(spectra), quick);
  expect(validation).toMatchObject({
    n: 45,
    folds: 5,
    baseline: 1 / 3,
    notValidated: [],
    scheme: expect.stringMatching(/nested/),
  });
  expect(validation.accuracy).toBeGreaterThan(0.85);
  expect(validation.interval[0]).toBeLessThan(validation.accuracy);
  expect(typeof recipe.estimator.components).toBe('number');
});

test('probabilities and intervals hold on new rows', async () => {
  const [seen, unseen] = [1, 2].map((seed) => simulatedSpectra({ rows: 300, signal: 0.04, seed }));
  const options = { ...quick, validate: false };
  const graded = await (await train(dataset(seen), options)).predict(dataset(unseen));
  const claimed = sum(graded.map((row) => row[`p_${row.prediction}`])) / 300;
  expect(
    Math.abs(claimed - graded.filter(({ prediction }, row) => prediction === unseen.label[row]).length / 300),
  ).toBeLessThan(0.07);

  const measured = await (await train(dataset(seen, { target: seen.amount }), options)).predict(dataset(unseen));
  const covered =
    measured.filter(({ lower, upper }, row) => lower <= unseen.amount[row] && unseen.amount[row] <= upper).length / 300;
  expect(Math.abs(covered - 0.9)).toBeLessThan(0.06);
});

test('a seed gives the same file at any thread count', async () => {
  const bytes = async (options) => (await train(dataset(spectra), { ...quick, ...options })).toBytes();
  const one = await bytes({ threads: 1 });
  expect(one.equals(await bytes({ threads: 3 }))).toBe(true);
  expect(one.equals(await bytes({ seed: 5 }))).toBe(false);
});

test.skipIf(!hasWeights)('the network runs once for each sample, whatever the folds and grids', async () => {
  const recipe = recipes('gadf-svm');
  recipe.branches[0].steps.at(-1).keep = [0.05, 0.1];
  const passes = [];
  await train(dataset(spectra), {
    recipe,
    onProgress: ({ stage, done }) => stage.startsWith('reading') && passes.push(done),
  });
  expect([passes.filter((done) => done === 0).length, passes.at(-1)]).toEqual([1, 45]);
});

test('a class in one group stays in training and is reported as not validated', async () => {
  const model = await train(
    dataset(spectra, { group: spectra.label.map((label, row) => (label === 'mid' ? 'one' : row)) }),
    quick,
  );
  expect([model.validation.notValidated, model.validation.n, model.classes]).toEqual([
    ['mid'],
    30,
    ['high', 'low', 'mid'],
  ]);
});

describe('refusals', () => {
  test.each(
    [
      [dataset(simulatedSpectra({ rows: 5 })), 'TOO_FEW_ROWS', /there are 5.*at least 10/],
      [dataset(spectra, { target: spectra.label.map(() => 'same') }), 'BAD_TARGET', /single class, "same"/],
      [dataset(spectra, { target: undefined }), 'BAD_TARGET', /no target/],
      [dataset(spectra, { group: spectra.label }), 'TOO_FEW_ROWS', /"high" lies in 1/],
      [dataset(spectra, { group: range(45).map((row) => row % 2) }), 'TOO_FEW_ROWS', /--no-validate/],
      [
        dataset({
          ...spectra,
          values: spectra.values.with(
            6,
            spectra.axis.map(() => 1),
          ),
        }),
        'BAD_SPECTRUM',
        /row 7: the spectrum is flat/,
      ],
    ].map(([data, code, message]) => ({ data, code, message })),
  )('data: $message', ({ data, code, message }) => expectError(() => train(data, quick), code, message));

  test.each([
    ['lamb', 'INVALID_OPTION', /"lamb".*gadf-svm/],
    ['photo-svm', 'MISSING_INPUT', /needs one input "photo"/],
    [path('broken.json', '{ "branches": '), 'INVALID_RECIPE', /broken\.json is not JSON/],
    [{ branches: [] }, 'INVALID_RECIPE', /recipe\.branches/],
    [recipeOf([{ step: 'smooth' }]), 'INVALID_RECIPE', /steps\[0\]: "smooth".*savgol/],
    [
      recipeOf([{ step: 'savgol', window: [9, 8] }]),
      'INVALID_RECIPE',
      /savgol\)\.window: expected an odd number \(got 8\)/,
    ],
    [recipeOf([{ step: 'savgol', widow: 9 }]), 'INVALID_RECIPE', /widow.*it takes window/],
    [recipeOf([{ step: 'field' }]), 'INVALID_RECIPE', /estimator takes numbers but would get images/],
    [recipeOf([], { step: 'snv' }), 'INVALID_RECIPE', /not an estimator/],
    [recipeOf([], { step: 'svm', c: range(200), gamma: range(200) }), 'INVALID_RECIPE', /40000 combinations/],
  ])('recipe %#', (recipe, code, message) => expectError(() => train(dataset(spectra), { recipe }), code, message));
});
