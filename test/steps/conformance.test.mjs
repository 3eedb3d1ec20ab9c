// What the engine relies on, checked for every registered step.
import { beforeAll, describe, expect, test } from 'vitest';
import { photosOf, pickNamed, takeFrame } from '../../dist/data/frame.js';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { readDataset } from '../../dist/index.js';
import { decodeModel, encodeModel } from '../../dist/model/file.js';
import { expandStep } from '../../dist/recipes/recipe.js';
import { applyStep, fitStep } from '../../dist/steps/apply.js';
import { STEPS } from '../../dist/steps/registry.js';
import { range } from '../../dist/support/lists.js';
import { expectClose, hasWeights, scratch, simulatedSpectra } from '../support/helpers.mjs';
import { configured, context, table } from '../support/steps.mjs';

const ROWS = 24;
const SETTINGS = {
  crop: { ranges: '920:1000' },
  screen: { minRows: 5, quantile: 0.7 },
  'kennard-stone': { picks: 2 },
  'cnn-1d': { epochs: 2 },
  'bimodal-net': { epochs: 2 },
};
const path = scratch();
const { values, axis, amount } = simulatedSpectra({ rows: ROWS });
const contexts = {
  classes: context(
    range(ROWS).map((row) => row % 3),
    ['a', 'b', 'c'],
  ),
  numbers: context(amount),
};
const patches = { of: Uint32Array.from(range(ROWS), (row) => row % 2), textures: new Float32Array(), axis: [] };
const frames = { table: table(values, axis) };

beforeAll(async () => {
  const study = await writeSimulatedStudy(path(), 'study', {
    animals: ROWS / 3,
    bands: 10,
    photo: { width: 120, height: 90 },
    subject: 0.3,
    seed: 1,
  });
  frames.photos = photosOf((await readDataset(study)).samples.inputs[1].frame.sources);
});

/** A value of the kind for some rows. Lazy kinds come from the step that makes them. */
async function inputOf(kind, rows) {
  if (frames[kind]) return takeFrame(frames[kind], rows);
  const maker = [...STEPS.values()].find(({ gives }) => gives === kind);
  const fitted = await fitStep(configured({ step: maker.name }), frames[maker.takes], contexts.classes);
  return applyStep(fitted, await inputOf(maker.takes, rows), new Map());
}

async function rowsOf(value) {
  if (value.kind === 'table')
    return range(value.rows).map((row) => value.data.slice(row * value.cols, (row + 1) * value.cols));
  const loaded = await Promise.all(range(value.rows).map((row) => value.load(row)));
  return loaded.map((row) => row.data ?? row.rgb);
}

function throughFile(step, state) {
  return decodeModel(encodeModel({ nodes: [{ step, state, parent: 0 }], members: [] }), 'test').content.nodes[0].state;
}

describe.each(
  [...STEPS.values()].flatMap((step) =>
    Object.keys(contexts)
      .filter((task) => !step.only || step.only === contexts[task].target.task)
      .map((task) => [step.name, task, step]),
  ),
)('%s for %s', (name, task, step) => {
  const { step: _, ...settings } = configured({ step: name, ...SETTINGS[name] });
  const fitContext = contexts[task];
  const all = range(ROWS);

  test('has strict, scalar settings', () => {
    expect(step.settings.safeParse({ ...settings, misspelt: 1 }).success).toBe(false);
    expect(Object.values(settings).filter((value) => typeof value === 'object')).toEqual([]);
  });

  if (step.role === 'filter') {
    if (step.exclude)
      test('names distinct rows, and leaves every class some', () => {
        const excluded = step.exclude({ ...frames.table, patches }, settings, fitContext);
        const kept = all.filter((row) => !excluded.includes(row));
        expect(kept.length + excluded.length).toBe(ROWS);
        expect(new Set(kept.map((row) => row % 3)).size).toBe(3);
      });
    return;
  }

  const fitted = async (using = fitContext) => step.fit(await inputOf(step.takes ?? 'table', all), settings, using);
  const apply = async (state, rows) => {
    const input = await inputOf(step.takes ?? 'table', rows);
    if (step.role !== 'estimator') return rowsOf(await step.apply(input, state, new Map()));
    const [data, cols] = [step.score(input, state), fitContext.target.classes.length || 1];
    expect(data.length).toBe(rows.length * cols);
    return rowsOf({ kind: 'table', data, rows: rows.length, cols });
  };
  const runs = test.skipIf(name === 'embed' && !hasWeights);

  runs('fits repeatably, and gives the same after saving and loading', async () => {
    const state = await fitted();
    expect(await fitted()).toEqual(state);
    expect(await apply(throughFile(name, state), [0, 1, 2])).toEqual(await apply(structuredClone(state), [0, 1, 2]));
  });

  runs('gives a row the same finite values in any batch, and takes zero rows', async () => {
    const state = await fitted();
    const batch = await apply(state, [3, 9, 5, 20]);
    expect(batch.every((row) => row.length > 0 && row.every(Number.isFinite))).toBe(true);
    expectClose((await apply(state, [5]))[0], batch[2], 1e-9);
    expect(await apply(state, [])).toEqual([]);
  });

  if ((step.takes ?? 'table') === 'table') {
    test('leaves its input as it was, and keeps a bad row from the others', async () => {
      const input = takeFrame(frames.table, all);
      const state = await step.fit(input, settings, fitContext);
      const output = step.role === 'estimator' ? step.score(input, state) : await step.apply(input, state, new Map());
      expect(input).toEqual(frames.table);
      if (output.kind !== 'images') expectClose((await apply(state, [-1, 5]))[1], (await apply(state, [5]))[0], 1e-9);
    });
  }

  if (step.role === 'fixed') {
    test("learns nothing from the target or from a table's values", async () => {
      expect(await fitted(context([]))).toEqual(await fitted());
      if (step.takes === 'table')
        expect(await step.fit(takeFrame(frames.table, []), settings, fitContext)).toEqual(await fitted());
    });
  }

  if (step.narrow) {
    test('narrowed, it gives the wanted columns from those that it says it needs', async () => {
      const [state, input] = [await fitted(), await inputOf(step.takes, [0, 1])];
      const whole = await step.apply(input, state, new Map());
      const wanted = whole.names.filter((_, column) => column % 7 === 0);
      const narrowed = step.narrow(state, new Set(wanted));
      expect(
        await step.apply(narrowed.needs ? pickNamed(input, narrowed.needs) : input, narrowed.state, new Map()),
      ).toEqual(pickNamed(whole, wanted));
    });
  }

  if (step.role === 'estimator') {
    test('sweeps to the scores of separate fits', () => {
      const grid = expandStep({ step: name, ...SETTINGS[name] }, name, true);
      for (const [index, swept] of step.sweep(frames.table, frames.table, grid, fitContext).entries()) {
        expectClose(swept, step.score(frames.table, step.fit(frames.table, grid[index], fitContext)), 1e-6);
      }
    });
  }
});
