// Explanations must point at what was planted, or at what chemistry knows.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadSharp } from '../../dist/data/photo/sharp.js';
import { createDataset, readDataset, train } from '../../dist/index.js';
import { argmax, range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { hasWeights, ROOT } from '../support/helpers.mjs';

async function trained(data, recipe) {
  const model = await train(data, { recipe, validate: false });
  onTestFinished(() => model.close());
  return model;
}

/** Only a narrow peak tells the classes apart. Scatter and two broad bands vary at random. */
function withPeakAt(centre, height) {
  const random = seeded(centre);
  const axis = range(200).map((band) => 400 + 3 * band);
  const peak = (at, middle, width) => Math.exp(-0.5 * ((at - middle) / width) ** 2);
  const values = range(45).map((row) => {
    const [gain, offset, pigment, water] = [0.1, 0.05, 0.02, 0.02].map((spread) => spread * normal(random));
    const clean = (at) =>
      0.3 +
      (0.3 + pigment) * peak(at, 560, 60) +
      (0.25 + water) * peak(at, 930, 50) +
      height * (row % 3) * peak(at, centre, 5);
    return axis.map((at) => offset + (1 + gain) * clean(at) + 0.003 * normal(random));
  });
  return {
    values,
    data: createDataset({ inputs: { spectrum: { axis, values } }, target: range(45).map((row) => 'abc'[row % 3]) }),
  };
}

test('a note names an outlier among the samples, and there is none without one', async () => {
  const { values, data } = withPeakAt(523, 0.05);
  const model = await trained(data, 'pls');
  const [good, strange] = [values[0], values[1].map((value, band) => value + 0.05 * Math.sin(band))];
  const samples = [good, strange].map((spectrum, row) => ({ id: `s${row}`, spectrum }));
  expect((await model.predict(samples)).map(({ status }) => status === 'outlier')).toEqual([false, true]);
  expect((await model.explain(samples)).notes).toEqual([
    expect.stringMatching(/there is one, s1: .* is unlike the training/),
  ]);
  expect((await model.explain(samples[0])).notes).toEqual([]);
});

test.for([
  ['pls', 523],
  ['pls', 761],
  ['auto', 700],
  ['nlda-boost', 845],
  ['gadf-svm', 761],
  // So tall that it sets the range by which the field scales every band.
  ['gadf-svm', 682, 0.5],
])('the top band of %s holds a narrow peak at %d', async ([recipe, centre, height = 0.04], { skip }) => {
  const isNetwork = recipe === 'gadf-svm';
  skip(isNetwork && !hasWeights);
  const { values, data } = withPeakAt(centre, height);
  const model = await trained(data, recipe);
  const { bands, networkPasses } = await model.explain(
    isNetwork ? values.slice(1, 3).map((spectrum) => ({ spectrum })) : data,
  );
  expect(bands[0].from).toBeLessThanOrEqual(centre);
  expect(bands[0].to).toBeGreaterThanOrEqual(centre);
  expect([bands.length, networkPasses]).toEqual(isNetwork ? [16, 91] : [20, 0]);
});

test.each(['pls', 'auto'])('on Tecator, %s finds fat at its absorption near 930 nm', async (recipe) => {
  const table = join(ROOT, 'examples/tecator/tecator.csv');
  const model = await trained(await readDataset(table, { target: 'fat', where: 'set=train', unit: 'nm' }), recipe);
  const { features } = await model.explain(table, { where: 'set=test' });
  expect(features[0].name).toMatch(/^(920-930|930-940) nm$/);
});

function photo(paint) {
  const rgb = Buffer.from(range(120 * 120).flatMap((pixel) => paint(pixel % 120, Math.floor(pixel / 120))));
  return loadSharp()(rgb, { raw: { width: 120, height: 120, channels: 3 } })
    .png()
    .toBuffer();
}

const target = range(20).map((row) => ['plain', 'marked'][row % 2]);

test('where photos differ only in colour, colour matters most, by name', async () => {
  const random = seeded(1);
  const shade = (row) => [150 + 40 * (row % 2), 90 - 20 * (row % 2), 80];
  const photos = await Promise.all(
    range(20).map((row) => photo(() => shade(row).map((level) => level + 30 * random()))),
  );
  const data = createDataset({ inputs: { photo: photos }, target });
  const { method, features, families } = await (await trained(data, 'photo-svm')).explain(data);
  expect([method, features[0].name]).toEqual(['exact', expect.stringMatching(/^photo\.(rgb|hsv|lab)\./)]);
  expect(families.map(({ name }) => name)).toContain('redness (a*)');
});

test.skipIf(!hasWeights)('the heat map of a network is hottest on a planted spot', async () => {
  const random = seeded(2);
  const isSpot = (x, y) => Math.hypot(x - 84, y - 36) < 9;
  const photos = await Promise.all(
    range(20).map((row) =>
      photo((x, y) => (row % 2 && isSpot(x, y) ? [40, 90, 30] : [170, 80, 80]).map((level) => level + 12 * random())),
    ),
  );
  const steps = [{ step: 'segment', backdrop: 'none' }, { step: 'frame' }, { step: 'embed' }, { step: 'standardize' }];
  const recipe = { branches: [{ input: 'photo', steps }], estimator: { step: 'svm', kernel: 'linear' } };
  const model = await trained(createDataset({ inputs: { photo: photos }, target }), recipe);
  const { samples } = await model.explain([{ photo: photos[1] }, { photo: photos[3] }], { heatMaps: 1 });
  expect(argmax(samples[0].heatMaps[0].patches.flat())).toBe(1 * 5 + 3);
  expect([Object.keys(samples[1].contributions), samples[1].heatMaps]).toEqual([['photo.network'], undefined]);
});
