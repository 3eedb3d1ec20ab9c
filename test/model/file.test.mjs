import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { createDataset, loadModel, train } from '../../dist/index.js';
import { decodeModel, encodeModel } from '../../dist/model/file.js';
import { writeWhole } from '../../dist/support/files.js';
import { expectError, scratch, simulatedSpectra } from '../support/helpers.mjs';

const path = scratch();
const { axis, values, amount, id } = simulatedSpectra();
let model;
let bytes;

beforeAll(async () => {
  model = await train(createDataset({ inputs: { spectrum: { axis, values } }, target: amount, id }), {
    recipe: 'pls',
  });
  bytes = model.toBytes();
});

test('a model loads from a path or from unaligned bytes, whole', async () => {
  await model.save(path('m.sgm'));
  for (const source of [path('m.sgm'), Buffer.concat([Buffer.of(0), bytes]).subarray(1)]) {
    const loaded = await loadModel(source);
    expect({ ...loaded }).toEqual({ ...model, notes: [] });
    expect(await loaded.predict({ spectrum: values[0] })).toEqual(await model.predict({ spectrum: values[0] }));
  }
  expect(bytes.includes('s45')).toBe(false);
});

test('any changed byte and any truncation is refused by name', () => {
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, flip) => {
      for (const damaged of [bytes.map((byte, index) => (index === at ? byte ^ flip : byte)), bytes.subarray(0, at)]) {
        expect(() => decodeModel(damaged, 'm.sgm')).toThrow(
          expect.objectContaining({ code: 'BAD_MODEL', message: expect.stringMatching(/^m\.sgm/) }),
        );
      }
    }),
    { numRuns: 200 },
  );
});

test('a newer format, an unknown step and other weights are refused', async () => {
  await expectError(
    () => loadModel(Buffer.from(bytes.toString('latin1').replace('"version":"1"', '"version":"9"'), 'latin1')),
    'BAD_MODEL',
    /version 9.*upgrade/,
  );
  const { content } = decodeModel(bytes, 'm');
  const withNode = (node) => loadModel(encodeModel({ ...content, nodes: [...content.nodes, { parent: 0, ...node }] }));
  await expectError(() => withNode({ step: 'future' }), 'BAD_MODEL', /"future".*upgrade/);
  await expectError(
    () => withNode({ step: 'embed', state: { backbone: 'resnet18', sha256: 'abc' } }),
    'BAD_MODEL',
    /other resnet18 weights/,
  );
});

test('a failed write leaves the old file and nothing else', async () => {
  const kept = path('out/kept.csv', 'old');
  function* failing() {
    yield 'new';
    throw new Error('stopped');
  }
  await expect(writeWhole(kept, failing())).rejects.toThrow('stopped');
  expect([readdirSync(path('out')), readFileSync(kept, 'utf8')]).toEqual([['kept.csv'], 'old']);
  await expectError(() => model.save(`${path('out')}/absent/m.sgm`), 'WRITE_FAILED', /folder does not exist/);
});
