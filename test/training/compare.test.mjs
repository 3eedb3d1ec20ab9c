import { expect, test } from 'vitest';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { compare, createDataset, readDataset, train } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { holm, signFlipTest } from '../../dist/training/paired-test.js';
import {
  cli,
  csv,
  expectClose,
  expectError,
  hasWeights,
  scratch,
  simulatedSpectra,
  spectraRows,
} from '../support/helpers.mjs';

const path = scratch();
const spectra = simulatedSpectra();
const data = createDataset({ inputs: { spectrum: spectra }, target: spectra.label });
const recipeOf = (name, ...steps) => ({
  name,
  branches: [{ input: 'spectrum', steps }],
  estimator: { step: 'knn', k: 3 },
});

test('recipes are ranked on the folds that train uses, and one that cannot be fitted fails alone', async () => {
  const recipes = [
    recipeOf('blind', { step: 'crop', ranges: '1060:1095' }),
    'pls',
    recipeOf('impossible', { step: 'spa', keep: 3 }, { step: 'clda' }),
  ];
  const { results, failed } = await compare(data, { recipes });
  expect(results.map(({ name }) => name)).toEqual(['pls', 'blind']);
  expect(results[0]).toEqual({
    name: 'pls',
    validation: (await train(data, { recipe: 'pls' })).validation,
    difference: 0,
    p: null,
    pAdjusted: null,
  });
  expect(results[1].difference).toBeLessThan(-0.3);
  expect(results[1].p).toBeLessThan(0.001);
  expect(failed).toEqual([{ name: 'impossible', error: expect.stringMatching(/null space/) }]);
});

test('the paired test equals the exact sign test, and counts groups rather than rows', () => {
  const differences = [1, 1, 1, 1, 1, 1, 1, -1, 0, 0];
  expectClose([signFlipTest(differences, range(10), 0)], [18 / 256], 0.008);
  expectClose([signFlipTest(differences, [0, 0, 0, 0, 1, 1, 1, 1, 2, 2], 0)], [0.5], 0.02);
  expectClose(holm([0.04, 0.01, 0.03]), [0.06, 0.03, 0.06], 1e-12);
});

test("the lettuce study runs the paper's grid under the paper's protocol, labelled as such", async () => {
  const few = simulatedSpectra({ rows: 18 });
  const { results, failed, scheme } = await compare(
    createDataset({ inputs: { spectrum: few }, target: few.label, group: range(18).map((row) => row % 2) }),
    { study: 'lettuce', protocol: 'paper' },
  );
  expect(scheme).toMatch(/lettuce paper's protocol.*ignoring groups/);
  expect(results.length + failed.length).toBe(6 * 4 * 2 * 2);
  expect(failed.filter(({ name }) => !name.includes('spa + clda'))).toEqual([]);
});

test.skipIf(!hasWeights)('the lamb study covers spectra, photos and both', async () => {
  const table = await writeSimulatedStudy(path(), 'study', {
    animals: 10,
    bands: 60,
    photo: { width: 120, height: 90 },
    subject: 0.3,
    seed: 1,
  });
  const { results, failed } = await compare(await readDataset(table, { target: 'grade' }), {
    study: 'lamb',
    backbone: 'resnet18',
    protocol: 'paper',
  });
  expect(results.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'plain spectra + knn',
      'mtf resnet18 + pls',
      'gadf resnet18 5% + svm',
      'all photo features + pls',
      'gadf resnet18 10% + photo + svm',
    ]),
  );
  expect([results.length, failed, results[0].validation.n]).toEqual([29, [], 9]);
});

test('the CLI prints a table, or JSON', () => {
  const args = [
    'compare',
    path('t.csv', csv(spectraRows(spectra))),
    '--target',
    'amount',
    '--recipe',
    'pls',
    '--recipe',
    'auto',
  ];
  expect(cli(args).stdout).toMatch(/^recipe +RMSE +95% interval.*\n(auto|pls) .*best\n/);
  expect(JSON.parse(cli([...args, '--json']).stdout).results.length).toBe(2);
});

test('it needs something to compare', async () => {
  await expectError(() => compare(data, {}), 'INVALID_OPTION', /nothing to compare/);
  await expectError(() => compare(data, { recipes: ['pls'], protocol: 'paper' }), 'INVALID_OPTION', /needs a study/);
});
