// Data on which a default could give a confident answer, or a figure, that new rows do not bear out.
import { expect, onTestFinished, test } from 'vitest';
import { createDataset, train } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { expectError } from '../support/helpers.mjs';

async function trained(data, recipe) {
  const model = await train(data, { recipe, validate: false });
  onTestFinished(() => model.close());
  return model;
}

/** One peak grows with the grade, so only one axis is real. */
function graded(rows, bands, seed) {
  const random = seeded(seed);
  const peak = (band, middle, width) => Math.exp(-(((band / bands - middle) / width) ** 2));
  const values = range(rows).map((row) => {
    const [level, water] = [(row % 3) + 0.15 * normal(random), 0.3 + 0.02 * normal(random)];
    const clean = (band) => 0.5 + water * peak(band, 0.7, 0.15) + 0.03 * level * peak(band, 0.3, 0.03);
    return range(bands).map((band) => clean(band) + 0.005 * normal(random));
  });
  const target = range(rows).map((row) => 'abc'[row % 3]);
  return createDataset({ inputs: { spectrum: { axis: range(bands).map((band) => 900 + band), values } }, target });
}

test.each([
  [60, 500],
  [99, 100],
])('nlda-boost on %i rows of %i bands trusts no axis of noise', async (rows, bands) => {
  for (const seed of [1, 2, 3]) {
    const model = await trained(graded(rows, bands, seed), 'nlda-boost');
    expect((await model.evaluate(graded(300, bands, 99))).accuracy).toBeGreaterThan(0.9);
  }
});

test('auto on one sensor does not turn back just past the training range', async () => {
  for (const seed of range(12)) {
    const random = seeded(seed);
    const levels = range(70).map(() => normal(random));
    const [readings, target] = [0, 5].map((base) => levels.map((level) => base + level + 0.2 * normal(random)));
    const model = await trained(createDataset({ inputs: { sensor: readings.map((value) => [value]) }, target }));
    const probes = range(41).map((step) => step / 5 - 4);
    const results = await model.predict(probes.map((value) => ({ sensor: [value] })));
    const errors = results.flatMap(({ status, prediction }, at) =>
      status === 'ok' ? Math.abs(prediction - 5 - probes[at]) : [],
    );
    expect(Math.max(...errors)).toBeLessThan(2);
  }
});

test("bare references lie on their sample's axis", async () => {
  const {
    samples,
    inputs: [{ axis }],
    target,
  } = graded(30, 40, 1);
  const white = axis.map((_, band) => 3000 + 40 * band);
  const counts = range(30).map((row) =>
    white.map((level, band) => level * samples.inputs[0].frame.data[40 * row + band]),
  );
  const data = createDataset({
    inputs: { spectrum: { axis, values: counts, white } },
    target: target.values,
    task: 'regress',
  });
  const model = await trained(data, 'pls');
  const expected = await model.predict({ spectrum: counts[1], white });
  const spectrum = { axis: axis.toReversed(), values: counts[1].toReversed() };
  expect(await model.predict({ spectrum, white: white.toReversed() })).toEqual(expected);
  expect(await model.predict({ spectrum: { ...spectrum, white: white.toReversed() } })).toEqual(expected);
});

test('a feature is found in any case, and a bad one is shown', async () => {
  const sensor = { names: ['pH', 'brix'], values: range(20).map((row) => [6 + row / 20, (row * 7) % 5]) };
  const model = await trained(createDataset({ inputs: { sensor }, target: range(20).map((row) => row / 3) }));
  expect(await model.predict({ sensor: { PH: 6.1, Brix: 2 } })).toEqual(await model.predict({ sensor: [6.1, 2] }));
  await expectError(() => model.predict({ sensor: { pH: '6.1', brix: 2 } }), 'BAD_CELL', /"pH" is the text "6.1"/);
  await expectError(() => model.predict({ sensor }), 'BAD_CELL', /"pH" is missing; the sample has names, values/);
});
