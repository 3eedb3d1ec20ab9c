// The fish and plum systems, on simulated samples whose grade needs both inputs.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { compare, createDataset, loadModel, readDataset, train } from '../../dist/index.js';
import { pca } from '../../dist/kernels/index.js';
import { decodeModel } from '../../dist/model/file.js';
import { planRecipes } from '../../dist/recipes/plan.js';
import { heldOutRows } from '../../dist/steps/network.js';
import { STEPS } from '../../dist/steps/registry.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { testMembers } from '../../dist/training/fold.js';
import { cli, csv, expectClose, expectError, fixture, hasWeights, ROOT, scratch } from '../support/helpers.mjs';
import { run, table } from '../support/steps.mjs';

const path = scratch();
const tiny = path('tiny.onnx', Buffer.from(fixture('backbones').own.file, 'base64'));
afterEach(() => vi.unstubAllEnvs());

/** The grade is whether the fruit's spots agree with the second input's peak, so each alone scores 50%. */
async function simulated(rows, seed, second = 'spectrum') {
  const random = seeded(seed);
  const [spotted, peaked] = [1, 2].map((bit) => range(rows).map((row) => Number((row & bit) > 0)));
  const photo = spotted.map((hasSpots) => {
    const [color, radius] = [[170, 70, 70].map((level) => level + 15 * normal(random)), 28 + 10 * random()];
    const spots = range(12 * hasSpots).map(() => [30 + 36 * random(), 30 + 36 * random()]);
    const rgb = range(96 * 96).flatMap((at) => {
      const within = (x, y, reach) => Math.hypot((at % 96) - x, at / 96 - y) < reach;
      const shade = spots.some(([x, y]) => within(x, y, 3)) ? 50 : 0;
      return color.map((level) => (within(48, 48, radius) ? level - shade + 8 * normal(random) : 235));
    });
    return sharp(Uint8ClampedArray.from(rgb), { raw: { width: 96, height: 96, channels: 3 } })
      .png()
      .toBuffer();
  });
  const peak = (at, centre, width) => Math.exp(-(((at - centre) / width) ** 2));
  const values = peaked.map((high) =>
    second === 'spectrum'
      ? range(120).map(
          (band) => 0.5 + 0.3 * Math.sin(band / 20) + 0.15 * high * peak(band, 50, 3) + 0.02 * normal(random),
        )
      : range(9 * 128).map((bin) => 5 + 300 * peak(bin % 128, 6 + high, 2) + 10 * normal(random)),
  );
  const target = spotted.map((hasSpots, row) => (hasSpots === peaked[row] ? 'sound' : 'faulty'));
  return { inputs: { photo: await Promise.all(photo), [second]: values }, target };
}

const heldOutAccuracy = async (recipe, backbone, second) => {
  const trained = await train(createDataset(await simulated(100, 1, second)), { recipe, backbone, validate: false });
  const model = await loadModel(trained.toBytes());
  return [(await model.evaluate(createDataset(await simulated(60, 2, second)))).accuracy, trained];
};

describe.skipIf(!hasWeights)('from a hundred samples', () => {
  test.each(
    ['cnn-sensor-mlp', 'bimodal-net'].flatMap((recipe) => [
      [recipe, undefined],
      [recipe, 'resnet18'],
    ]),
  )('%s passes 90 in 100 with the backbone %s', async (recipe, backbone) =>
    expect((await heldOutAccuracy(recipe, backbone))[0]).toBeGreaterThan(0.9),
  );

  test('a time-of-flight sensor keeps 135 bins, and fuses to 263 columns', async () => {
    const [accuracy, trained] = await heldOutAccuracy('cnn-sensor-mlp', 'resnet18', 'sensor');
    expect(accuracy).toBeGreaterThan(0.9);
    const { members, nodes } = decodeModel(trained.toBytes(), '').content;
    expect(members[0].estimator.state.means.length).toBe(263);
    expect(nodes.find(({ step }) => step === 'histogram').state.names.slice(14, 16)).toEqual([
      'sensor.14',
      'sensor.128',
    ]);
  });
});

const few = await simulated(20, 3);
const data = createDataset({ ...few, group: 'none' });

test.each([
  ['fish', ['sensor + forest', `${tiny} + svm`, `${tiny} + sensor + mlp`], 10],
  ['plum', ['cnn-1d alone', 'bimodal-net without class weights', 'bimodal-net, 33% of training labels wrong'], 10],
])('the %s study runs its grid', async (study, names, count) => {
  const { results, failed } = await compare(data, { study, backbone: tiny, protocol: 'paper' });
  expect([results.length, failed]).toEqual([count, []]);
  expect(results.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
});

test('the plum grade is made from measured photos, and the estimate says that this is circular', async () => {
  const rows = few.inputs.photo.map((photo, row) => [
    `p${row}`,
    4 + (row % 10),
    path(`plums/${row}.png`, photo),
    ...few.inputs.spectrum[row],
  ]);
  const plums = path('plums.csv', csv([['id', 'ssc', 'photo', ...range(120).map((band) => 900 + band)], ...rows]));
  const measured = path('measured.csv', cli(['measure', plums]).stdout);
  const graded = await readDataset([plums, measured], { gradeRule: join(ROOT, 'examples/grade-rules/plum.json') });
  expect(graded.target.values.slice(0, 10).join('')).toMatch(/^1+2+$/);
  const { validation } = await train(graded, { recipe: 'bimodal-net', backbone: tiny, folds: 2 });
  expect(validation.scheme).toMatch(/partly made of red-ratio and circularity/);

  const withoutIds = rows.map(([, ssc, ...rest]) => [ssc + 0.5, ...rest]);
  const bare = path('bare.csv', csv([['ssc', 'photo', ...range(120).map((band) => 900 + band)], ...withoutIds]));
  const joined = await readDataset([bare, path('shape.csv', cli(['measure', bare]).stdout)], {
    gradeRule: join(ROOT, 'examples/grade-rules/plum.json'),
  });
  expect([joined.size, joined.inputs.map(({ kind }) => kind)]).toEqual([
    rows.length,
    graded.inputs.map(({ kind }) => kind),
  ]);
});

test('without weights, a study fails only the recipes that need them, and auto does without', async () => {
  vi.stubEnv('SPECTROGRADE_CACHE', path('empty'));
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  const { results, failed } = await compare(data, { study: 'lamb', protocol: 'paper' });
  expect(results.map(({ name }) => name)).toContain('plain spectra + svm');
  for (const backbone of ['resnet18', 'squeezenet', 'mobilenetv2'])
    expect(failed).toContainEqual({
      name: `gadf ${backbone} + svm`,
      error: expect.stringMatching(`the ${backbone} weights`),
    });
  expect((await train(data, { validate: false })).notes.join()).toMatch(/left out CNN features/);
  await expectError(() => train(data, { recipe: 'cnn-mlp' }), 'WEIGHTS_UNAVAILABLE', /resnet50/);
});

test('a seed gives the same network at any thread count', async () => {
  const options = { recipe: 'bimodal-net', backbone: tiny, validate: false };
  const [one, two] = await Promise.all(
    [1, 2].map(async (threads) => (await train(data, { ...options, threads })).toBytes()),
  );
  expect(one.equals(two)).toBe(true);
});

test('training reports progress, and stops inside a fit when cancelled', async () => {
  const endless = {
    branches: [{ input: 'spectrum', steps: [] }],
    estimator: { step: 'cnn-1d', epochs: 100_000, patience: 100_000 },
  };
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === 'tuning' && setTimeout(() => controller.abort(), 300);
  const options = { recipe: endless, validate: false, signal: controller.signal, onProgress };
  await expectError(() => train(data, options), 'ABORTED', /cancelled/);
  await expectError(() => compare(data, { recipes: ['pls'], signal: controller.signal }), 'ABORTED', /cancelled/);
});

test('the feature cache gives the same model, survives damage, and keeps to its size', async () => {
  vi.stubEnv('SPECTROGRADE_FEATURE_CACHE_MB', '10');
  vi.stubEnv('SPECTROGRADE_CACHE', path('cache'));
  const entries = () => readdirSync(path('cache/features')).map((name) => join(path('cache/features'), name));
  const trained = async (options) =>
    (await train(data, { recipe: 'photo-svm', validate: false, ...options })).toBytes();
  const expected = await trained({ cache: false });
  expect(readdirSync(path())).not.toContain('cache');
  expect(await trained()).toEqual(expected);
  expect([entries().length, await trained()]).toEqual([20, expected]);

  const fewer = { inputs: { photo: few.inputs.photo.slice(5) }, target: few.target.slice(5), group: 'none' };
  await train(createDataset(fewer), { recipe: 'photo-svm', validate: false });
  expect(entries().length).toBe(20);

  // An entry that is read is believed, so giving one photo another's shows that it was read.
  writeFileSync(entries()[0], readFileSync(entries()[1]));
  expect(await trained()).not.toEqual(expected);
  writeFileSync(entries()[0], readFileSync(entries()[1]).fill(7, 99, 100));
  writeFileSync(entries()[1], '');
  expect(await trained()).toEqual(expected);

  vi.stubEnv('SPECTROGRADE_FEATURE_CACHE_MB', '0.02');
  await trained();
  expect(entries().length).toBe(5);
});

test('histogram finds the bins by their names, in either order', async () => {
  const names = range(12).map((column) => `bin${column >> 1}_zone${column % 2}`);
  const { names: kept } = await run(
    { step: 'histogram', zones: 2, bins: 6, keep: 2 },
    { ...table([range(12)]), names },
  );
  expect(kept).toEqual(names.slice(0, 4));
});

test('equalize brings a small peak level with the scatter, and leaves noise alone', async () => {
  const random = seeded(4);
  const rows = range(200).map((row) => {
    const [offset, peak] = [normal(random), 0.1 * (row % 2)];
    return range(40).map((band) => offset + (band === 7 ? peak : 0) + 0.001 * normal(random));
  });
  const { variances } = pca(await run({ step: 'equalize' }, table(rows)), 1);
  expectClose([variances[0] / variances[1], variances[2] / pca(rows, 1).variances[2]], [1, 1], 1e-6);
});

describe('training rows', () => {
  const values = Float64Array.from(range(100), (row) => (row < 4 ? 0 : row < 10 ? 1 : 2));
  const target = { name: 'y', task: 'classify', classes: ['a', 'b', 'c'], values };
  const copies = STEPS.get('augment').copies(target, { share: 0.15 });

  test('augment raises each rare class to 15% with distinct copies', () => {
    const size = (place) => sum([...range(100), ...copies.map(({ row }) => row)].map((row) => values[row] === place));
    expect([size(0), size(1), size(2)]).toEqual([20, 20, 90]);
    expect(new Set(copies.map(({ row, turn }) => `${row} ${turn}`)).size).toBe(copies.length);
  });

  // One nearest neighbour shows which rows were trained on, and with which labels.
  const nearest = async (steps, split) => {
    const recipe = { branches: [{ input: 'x', steps }], estimator: { step: 'knn', k: 1 } };
    const plan = planRecipes([recipe], [{ kind: 'features', name: 'x' }], 'classify');
    const tables = new Map([
      [0, table(range(100).map((row) => [row === 3 ? 3900 : row < 10 ? 1000 * (row + 1) : row]))],
    ]);
    const copied = new Map([[0, table(copies.map(({ row }) => [row === 3 ? 3900 : row === 4 ? 3901 : -1000]))]]);
    const study = {
      plan,
      lacking: new Map(),
      tables,
      copies: { rows: copies, tables: copied },
      target,
      groups: range(100),
      seed: 0,
    };
    const [{ value }] = await testMembers({ study, split, members: [{ set: 0, estimator: 0 }] });
    return split.test.map((_, row) => value.subarray(3 * row, 3 * row + 3).indexOf(1));
  };

  test('a copy is trained on only where its original is, and only by a recipe that asks', async () => {
    const split = { train: range(100).filter((row) => row !== 3), test: [3] };
    expect([await nearest([], split), await nearest([{ step: 'augment' }], split)]).toEqual([[0], [1]]);
  });

  test('early stopping holds out whole groups, and never the only one of a class', () => {
    const groups = range(100).map((row) => (row < 4 ? 0 : row % 10));
    for (const seed of range(20)) {
      const held = heldOutRows({ target, groups, seed });
      expect(held.length).toBeGreaterThanOrEqual(15);
      expect(range(100).filter((row) => held.some((own) => groups[own] === groups[row]))).toEqual(
        held.toSorted((a, b) => a - b),
      );
      expect(held).not.toContain(0);
    }
  });

  test('label-noise changes a third of the training labels', async () => {
    const answers = await nearest([{ step: 'label-noise' }], { train: range(100), test: range(100) });
    expect(answers.filter((answer, row) => answer !== values[row]).length).toBe(33);
  });
});
