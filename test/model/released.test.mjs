// Model files that a release saved. They are never written again: a change that breaks them needs a migration.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadModel } from '../../dist/index.js';
import { decodeModel } from '../../dist/model/file.js';
import { STEPS } from '../../dist/steps/registry.js';
import { collect, hasWeights, ROOT } from '../support/helpers.mjs';

const folder = join(ROOT, 'test/fixtures/format-1');
const names = readdirSync(folder).filter((name) => name.endsWith('.sgm'));

test.skipIf(!hasWeights).each(names)('%s gives the answers that it gave when saved', async (name) => {
  const model = await loadModel(join(folder, name));
  const saved = JSON.parse(readFileSync(join(folder, name.replace('.sgm', '.json')), 'utf8'), (_, value) =>
    typeof value === 'number' ? expect.closeTo(value, 3) : value,
  );
  const table = join(folder, model.inputs[0].perPixel ? 'simulated-cubes.csv' : 'simulated.csv');
  expect((await collect(model.predictFiles(table))).flat()).toEqual(saved);
  expect(model.validation.n).toBe(24);
});

test('between them they hold every step that a file can', () => {
  const held = names.flatMap((name) => {
    const { nodes, members } = decodeModel(readFileSync(join(folder, name)), name).content;
    return [...nodes, ...members.map(({ estimator }) => estimator)].map(({ step }) => step);
  });
  expect([...STEPS.values()].filter(({ name, role }) => role !== 'filter' && !held.includes(name))).toEqual([]);
});
