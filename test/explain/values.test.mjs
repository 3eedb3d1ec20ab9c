// With up to 50 training rows the background is all of them, so brute force can be run through `predict`.
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inputTable } from '../../dist/data/inputs.js';
import { explainRows, outline } from '../../dist/explain/task.js';
import { createDataset, loadModel, train } from '../../dist/index.js';
import { svmDecisions } from '../../dist/kernels/index.js';
import { decodeModel } from '../../dist/model/file.js';
import { STEPS } from '../../dist/steps/registry.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { expectClose, expectError, hasWeights, ROOT, simulatedSpectra } from '../support/helpers.mjs';
import { interventional } from '../support/shapley.mjs';

const random = seeded(4);
const rows = range(24).map((row) => range(5).map((column) => normal(random) + (column < 2 ? row % 3 : 0)));
const targets = {
  numbers: rows.map(([a, b, c]) => 10 + a * b + 2 * Math.sin(c)),
  classes: rows.map((_, row) => 'xyz'[row % 3]),
};
const names = [...'abcde'];
const sensors = (task) => createDataset({ inputs: { sensor: { names, values: rows } }, target: targets[task] });
const sample = [1.5, -0.2, 0.7, 0.3, -1];
const pipeline = (estimator, steps = [], input = 'sensor') => ({
  branches: [{ input, steps: steps.map((step) => (typeof step === 'string' ? { step } : step)) }],
  estimator,
});
const blend = (...members) => ({ blend: members.map((member, place) => ({ ...member, weight: place + 1 })) });

async function trained(data, recipe, threads = 1) {
  const model = await train(data, { recipe, validate: false, threads });
  onTestFinished(() => model.close());
  return model;
}

const answers = (model, input, read) => async (values) =>
  (await model.predict(values.map((row) => ({ [input]: row })))).map(read);

function expectAddsUp({ samples }) {
  for (const { base, contributions, score } of samples)
    expectClose([base + sum(Object.values(contributions))], [score], 1e-9);
}

const RIDGE = { step: 'ridge', shrinkage: 0.1 };
const KERNEL_RIDGE = { step: 'kernel-ridge', penalty: 0.1, gammaScale: 1 };
const LDA = { step: 'lda', shrinkage: 0.5 };

test.each([
  ['pls', pipeline({ step: 'pls', components: 2 }, ['standardize'])],
  ['ridge after pca', pipeline(RIDGE, [{ step: 'pca', components: 3 }, 'standardize'])],
  ['a linear svm', pipeline({ step: 'svm', kernel: 'linear' })],
  ['an RBF svm', pipeline({ step: 'svm' }, ['deskew'])],
  ['a blend of ridge and kernel ridge', blend(pipeline(RIDGE), pipeline(KERNEL_RIDGE, ['standardize']))],
])('for numbers, %s is exact', async (_, recipe) => {
  const model = await trained(sensors('numbers'), recipe);
  const explanation = await model.explain({ sensor: sample });
  const [{ contributions, score, errors }] = explanation.samples;
  const predicted = answers(model, 'sensor', ({ prediction }) => prediction);
  expect([explanation.method, errors, Object.keys(contributions)]).toEqual([
    'exact',
    undefined,
    names.map((name) => `sensor.${name}`),
  ]);
  expectClose(
    [score, ...Object.values(contributions)],
    [...(await predicted([sample])), ...(await interventional(predicted, sample, rows))],
    1e-9,
  );
  expectAddsUp(explanation);
});

test.each(['rbf', 'linear'])("a %s SVM's score is the predicted class's mean decision value", async (kernel) => {
  const model = await trained(sensors('classes'), pipeline({ step: 'svm', kernel }));
  const { model: machine } = decodeModel(model.toBytes(), '').content.members[0].estimator.state;
  const signs = { x: [1, 1, 0], y: [-1, 0, 1], z: [0, -1, -1] };
  const { samples, method } = await model.explain(rows.map((sensor) => ({ sensor })));
  for (const [label, sign] of Object.entries(signs)) {
    const row = samples.findIndex(({ prediction }) => prediction === label);
    const margin = (values) =>
      values.map((one) => sum(svmDecisions(machine, one).data.map((d, pair) => d * sign[pair])) / 2);
    const expected = [...margin([rows[row]]), ...(await interventional(margin, rows[row], rows))];
    expectClose([samples[row].score, ...Object.values(samples[row].contributions)], expected, 1e-9);
  }
  expect(method).toBe('exact');
});

test.each([
  ['lda', pipeline(LDA)],
  ['lda after a projection', pipeline(LDA, ['mlda'])],
  ['kernel ridge', pipeline(KERNEL_RIDGE)],
])('for classes, the margin of %s is exact', async (_, recipe) => {
  const model = await trained(sensors('classes'), recipe);
  const { samples, method } = await model.explain({ sensor: sample });
  const [{ prediction, contributions }] = samples;
  const { sharpness } = decodeModel(model.toBytes(), '').content.members[0];
  const margin = answers(model, 'sensor', (result) =>
    sum([...'xyz'].map((label) => Math.log(result[`p_${prediction}`] / result[`p_${label}`]) / sharpness / 2)),
  );
  expect(method).toBe('exact');
  expectClose(Object.values(contributions), await interventional(margin, sample, rows), 1e-9);
});

async function expectConverges(model, given, exact, options = {}) {
  const misses = [];
  for (const permutations of [48, 19_200]) {
    const explanation = await model.explain(given, { ...options, permutations });
    const [{ contributions, errors }] = explanation.samples;
    expect(explanation.method).toBe('sampled');
    expectAddsUp(explanation);
    const gaps = Object.values(contributions).map((value, player) => Math.abs(value - exact[player]));
    for (const [player, error] of Object.values(errors).entries()) expect(gaps[player]).toBeLessThan(4 * error + 1e-9);
    misses.push(Math.max(...gaps));
  }
  expect(misses[1]).toBeLessThan(misses[0] / 4);
  expect(misses[1]).toBeLessThan(0.01 * Math.max(...exact.map(Math.abs)));
}

test.each([
  ['boosted trees', 'numbers', pipeline({ step: 'boost', trees: 30, depth: 4 })],
  ['an RBF svm after pca', 'numbers', pipeline({ step: 'svm', gammaScale: 2 }, ['pca'])],
  ['a blend with exact members', 'numbers', blend(pipeline({ step: 'forest', trees: 10 }), pipeline(KERNEL_RIDGE))],
  ['neighbours', 'classes', pipeline({ step: 'knn', k: 5 })],
  ['a blend', 'classes', blend(pipeline(LDA), pipeline({ step: 'svm' }, ['standardize']))],
])('sampled values of %s converge to brute force, within their standard errors', async (_, task, recipe) => {
  const model = await trained(sensors(task), recipe);
  const { prediction } = await model.predict({ sensor: sample });
  const score = answers(model, 'sensor', (result) => result[task === 'numbers' ? 'prediction' : `p_${prediction}`]);
  await expectConverges(model, { sensor: sample }, await interventional(score, sample, rows));
});

const spectra = simulatedSpectra({ rows: 15, bands: 20 });
const spectral = (target) =>
  createDataset({ inputs: { spectrum: { axis: spectra.axis, values: spectra.values } }, target });
const quarters = range(20).map((band) => Math.floor(band / 5));

test('bands of a blend of linear and RBF members converge to brute force', async () => {
  const members = [LDA, KERNEL_RIDGE].map((estimator) => pipeline(estimator, ['standardize'], 'spectrum'));
  const model = await trained(spectral(spectra.label), blend(...members));
  const spectrum = spectra.values[2];
  const score = answers(model, 'spectrum', ({ p_mid }) => p_mid);
  const exact = await interventional(score, spectrum, spectra.values, quarters);
  await expectConverges(model, { spectrum }, exact, { bands: 4 });
});

test.skipIf(!hasWeights)('bands through a field and a network converge to brute force', async () => {
  const steps = [{ step: 'field', size: 32 }, 'embed', 'standardize'];
  const model = await trained(spectral(spectra.amount), pipeline({ step: 'svm' }, steps, 'spectrum'));
  const scaled = spectra.values.map((row) => {
    const sorted = row.toSorted((a, b) => a - b);
    return row.map((value) => (value - sorted[1]) / (sorted[17] - sorted[1]));
  });
  const score = answers(model, 'spectrum', ({ prediction }) => prediction);
  const thirds = range(20).map((band) => Math.floor((band * 3) / 20));
  const exact = await interventional(score, scaled[0], scaled, thirds);
  const explanation = await model.explain({ spectrum: spectra.values[0] }, { bands: 3, permutations: 2400 });
  expectClose(Object.values(explanation.samples[0].contributions), exact, 0.03 * Math.max(...exact.map(Math.abs)));
  expectAddsUp(explanation);
});

test.skipIf(!hasWeights)('a band explanation takes under 100 network passes, as it says', async () => {
  const steps = [{ step: 'field', size: 32 }, 'embed', 'standardize'];
  const model = await trained(spectral(spectra.label), pipeline({ step: 'svm' }, steps, 'spectrum'));
  const request = { file: model.toBytes(), checksum: 'counted', seed: 0 };
  const { networkPasses } = await outline(request);
  const embed = vi.spyOn(STEPS.get('embed'), 'apply');
  const frames = new Map([['spectrum', inputTable(model.inputs[0], Float64Array.from(spectra.values[0]))]]);
  await explainRows({ ...request, frames, heatMaps: 0 });
  expect(sum(embed.mock.calls.map(([images]) => images.rows))).toBe(networkPasses);
  expect(networkPasses).toBeLessThan(100);
});

test('a text column plays as one, and an input that says nothing gets a small share', async () => {
  const farm = rows.map((_, row) => [['north', 'south', 'west'][row % 3]]);
  const data = createDataset({
    inputs: {
      origin: { names: ['farm'], values: farm },
      sensor: { names: ['d', 'e'], values: rows.map((row) => row.slice(3)) },
    },
    target: rows.map((_, row) => 1.5 + 10 * (row % 3)),
  });
  const branches = [...pipeline(RIDGE, ['one-hot'], 'origin').branches, ...pipeline(RIDGE).branches];
  const { inputs, features } = await (await trained(data, { branches, estimator: RIDGE })).explain(data);
  expect(features.map(({ name }) => name).sort()).toEqual(['origin.farm', 'sensor.d', 'sensor.e']);
  expect(inputs.origin).toBeGreaterThan(0.9);
  expectClose([inputs.origin + inputs.sensor], [1], 1e-12);
});

test('a sample gets the same sampled values alone, in a batch and at any thread count, and others by another seed', async () => {
  const data = spectral(spectra.label);
  const [one, two] = [await trained(data, 'auto', 1), await trained(data, 'auto', 2)];
  const [all, alone] = [await two.explain(data), await one.explain({ spectrum: spectra.values[7] })];
  const reseeded = await one.explain({ spectrum: spectra.values[7] }, { seed: 1 });
  const values = ({ contributions }) => Object.values(contributions);
  expectClose(values(alone.samples[0]), values(all.samples[7]), 1e-9);
  expect(values(reseeded.samples[0])).not.toEqual(values(alone.samples[0]));
  expect(all.samples.map(({ prediction }) => prediction)).toEqual(
    (await one.predict(data)).map(({ prediction }) => prediction),
  );
  expectAddsUp(all);
});

test('bad samples, bad options and a model with no background are refused by name', async () => {
  const model = await trained(spectral(spectra.label), 'pls');
  const [spectrum] = spectra.values;
  await expectError(() => model.explain({}), 'MISSING_INPUT', /no "spectrum"/);
  await expectError(
    () => model.explain([{ spectrum }, { id: 'b', spectrum: spectrum.map(() => 1) }]),
    'BAD_SPECTRUM',
    /^sample b: .*flat/,
  );
  await expectError(() => model.explain([]), 'TOO_FEW_ROWS', /no sample/);
  await expectError(() => model.explain({ spectrum }, { bands: 0 }), 'INVALID_OPTION', /bands/);
  await expectError(() => model.explain({ spectrum }, { band: 3 }), 'INVALID_OPTION', /"band"/);
  const released = await loadModel(join(ROOT, 'test/fixtures/format-1/numbers.sgm'), { threads: 1 });
  const table = join(ROOT, 'test/fixtures/format-1/simulated.csv');
  await expectError(
    () => released.explain(table).finally(() => released.close()),
    'BAD_MODEL',
    /no background rows.*train it again/,
  );
});
