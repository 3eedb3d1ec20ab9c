// Labels are drawn at random for each specimen, which is scanned three times. Any figure above chance is a leak.
import sharp from 'sharp';
import { beforeAll, expect, test } from 'vitest';
import { createDataset, recipes, train } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { normal, seeded, shuffled } from '../../dist/support/random.js';
import { writeCube } from '../support/cubes.mjs';
import { hasWeights, scratch, simulatedSpectra } from '../support/helpers.mjs';

const SPECIMENS = 48;
/** Chance, plus three standard errors over the specimens. */
const CEILING = 0.5 + 3 * Math.sqrt(0.25 / SPECIMENS);

const random = seeded(7);
const specimen = shuffled(
  range(3 * SPECIMENS).map((row) => row % SPECIMENS),
  random,
);
const labels = shuffled(
  range(SPECIMENS).map((index) => ['a', 'b'][index % 2]),
  random,
);
const { axis, values } = simulatedSpectra({ rows: SPECIMENS, bands: 200, signal: 0 });
const inputs = {
  spectrum: { axis, values: specimen.map((index) => values[index].map((value) => value + 2e-4 * normal(random))) },
};
const target = specimen.map((index) => labels[index]);

const path = scratch();
const cube = inputs.spectrum.values.map((spectrum, row) =>
  writeCube(path(`${row}.hdr`), { samples: 3, lines: 2, axis: axis.filter((_, band) => band % 8 === 0) }, () =>
    spectrum.filter((_, band) => band % 8 === 0).map((value) => value + 2e-4 * normal(random)),
  ),
);

beforeAll(async () => {
  const surfaces = range(SPECIMENS).map(() => {
    const [color, grain] = [[170, 90, 80].map((level) => level + 15 * normal(random)), 5 + 15 * random()];
    return range(48 * 48 * 3).map((at) => color[at % 3] + grain * normal(random));
  });
  const shoot = (index) =>
    sharp(
      Uint8ClampedArray.from(surfaces[index], (value) => value + 0.3 * normal(random)),
      { raw: { width: 48, height: 48, channels: 3 } },
    );
  inputs.photo = await Promise.all(specimen.map((index) => shoot(index).png().toBuffer()));
});

async function accuracy(recipe, group, only = inputs, backbone = undefined) {
  return (await train(createDataset({ inputs: only, target, group }), { recipe, backbone })).validation.accuracy;
}

for (const preset of recipes()) {
  const [{ name }, steps] = [preset, JSON.stringify(preset)];
  test.skipIf(steps.includes('embed') && !hasWeights)(
    `${name} reports chance, with groups named and without`,
    async () => {
      const tables = steps.includes('"spectrum"') || steps.includes('"sensor"') ? inputs : { photo: inputs.photo };
      const own = steps.includes('superpixels') ? { cube } : tables;
      const backbone = steps.includes('resnet50') ? 'resnet18' : undefined;
      expect(await accuracy(name, specimen, own, backbone)).toBeLessThan(CEILING);
      expect(await accuracy(name, undefined, own, backbone)).toBeLessThan(CEILING);
    },
  );
}

test('the data would show a leak: with the search for groups turned off, the figure is near perfect', async () => {
  const recipe = {
    branches: [{ input: 'spectrum', steps: [{ step: 'msc' }, { step: 'nlda' }] }],
    estimator: { step: 'boost' },
  };
  expect(await accuracy(recipe, 'none')).toBeGreaterThan(0.9);
});

// Each of these separates the rows that it was fitted on, whatever their labels.
test.each([
  { step: 'nlda' },
  { step: 'mlda' },
  { step: 'dense', rate: 0.01 },
  { step: 'spearman', threshold: 0.3 },
  { step: 'svm-rfe', keep: 20, drop: 50 },
])('$step is fitted inside the fold', async (step) => {
  const noise = range(SPECIMENS).map(() => range(600).map(() => normal(random)));
  const recipe = { branches: [{ input: 'spectrum', steps: [step] }], estimator: { step: 'svm' } };
  expect(await accuracy(recipe, specimen, { spectrum: specimen.map((index) => noise[index]) })).toBeLessThan(CEILING);
});
