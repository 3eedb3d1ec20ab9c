import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { builtIn } from '../../dist/backbones/built-in.js';
import { BACKBONE_NAMES, backbone } from '../../dist/backbones/catalogue.js';
import { GraphBuilder } from '../../dist/backbones/graph.js';
import { onnxWeights } from '../../dist/backbones/onnx-weights.js';
import { ownFile } from '../../dist/backbones/own-file.js';
import { ensureWeights, weightsPath } from '../../dist/backbones/weights.js';
import { readTensor } from '../../dist/support/safetensors.js';
import {
  cli,
  csv,
  expectClose,
  expectError,
  fixture,
  patterned,
  scratch,
  simulatedSpectra,
  spectraRows,
} from '../support/helpers.mjs';

const path = scratch();
const { every16th, squeezenetShapes, own } = fixture('backbones');
const ownBytes = Buffer.from(own.file, 'base64');
afterEach(() => vi.unstubAllEnvs());

function featuresOf({ size, embed }) {
  const data = Float32Array.from(
    patterned(3 * size ** 2, 1),
    (noise, at) => 0.5 + 0.3 * Math.sin(at / 37) + 0.2 * noise,
  );
  return embed({ data, size });
}

async function expectOracle(name) {
  const features = await featuresOf(builtIn(backbone(name)));
  expect(features.length).toBe(backbone(name).features);
  expectClose(
    features.filter((_, feature) => feature % 16 === 0),
    every16th[name],
    2e-4,
  );
}

// The weights come to a gigabyte, so only CI fetches them for this.
test.for(BACKBONE_NAMES.filter((name) => !['resnet18', 'squeezenet'].includes(name)))(
  "%s gives timm's features",
  async (name, { skip }) => {
    if (process.env.CI) await ensureWeights(backbone(name)).catch((error) => skip(error.message));
    skip(!existsSync(weightsPath(backbone(name))), 'its weights are not in the cache');
    await expectOracle(name);
  },
);

test("squeezenet gives torchvision's features for seeded weights", async () => {
  vi.stubEnv('SPECTROGRADE_CACHE', path('cache'));
  const graph = new GraphBuilder();
  for (const [salt, shape] of squeezenetShapes.entries()) {
    const fanIn = shape.slice(1).reduce((a, b) => a * b, 1);
    const values = patterned(shape[0] * fanIn, salt).map((value) => value * (salt % 2 ? 0.1 : Math.sqrt(6 / fanIn)));
    graph.constant(values, shape, `squeezenet0_conv${salt >> 1}_${salt % 2 ? 'bias' : 'weight'}`);
  }
  path('cache/squeezenet.onnx', graph.finish('data', [1], 'data', [1]));
  await expectOracle('squeezenet');
});

test("a user's ONNX file gives PyTorch's features, and its weights can be found", async () => {
  expectClose(await featuresOf(await ownFile(path('own.onnx', ownBytes), 'own.onnx')), own.features, 1e-5);
  const header = onnxWeights(ownBytes);
  expect(header.tensors.weight.shape).toEqual([6, 3, 3, 3]);
  expectClose(readTensor(ownBytes, header, 'bias'), own.bias, 1e-6);
});

function passingThrough(shape) {
  const graph = new GraphBuilder();
  return graph.finish('x', shape, graph.node('Relu', ['x']), shape);
}

test.each([
  ['channels last', passingThrough([1, 32, 32, 3]), /wrong input shape: it takes float32 \[1, 32, 32, 3\]/],
  ['a vector', passingThrough([1, 10]), /wrong input shape/],
  ['not square', passingThrough([1, 3, 32, 40]), /wrong input shape/],
  ['cut short', ownBytes.subarray(0, 400), /not an ONNX network/],
  ['text', 'a,b\n1,2\n', /not an ONNX network/],
  ['empty', '', /not an ONNX network/],
])('an ONNX file that is %s is refused by name', async (_, content, message) => {
  await expectError(() => ownFile(path('bad.onnx', content), 'bad.onnx'), 'BAD_BACKBONE', message);
});

test('a model finds its own backbone from any folder, and refuses other weights', () => {
  const env = { SPECTROGRADE_CACHE: path('own-cache') };
  const [table, model, file] = [
    path('t.csv', csv(spectraRows(simulatedSpectra()))),
    path('m.sgm'),
    path('mine.onnx', ownBytes),
  ];
  const training = ['train', table, '--target', 'label', '--recipe', 'gadf-svm', '--out', model, '--backbone'];
  expect(cli([...training, 'mine.onnx'], { env, cwd: path() }).status).toBe(0);
  expect(cli(['predict', model, table], { env }).status).toBe(0);
  rmSync(env.SPECTROGRADE_CACHE, { recursive: true });
  expect(cli(['predict', model, table], { env }).stderr).toMatch(/mine.onnx is missing/);
  writeFileSync(file, passingThrough([1, 3, 8, 8]));
  expect(cli(['predict', model, table], { env, cwd: path() }).stderr).toMatch(/mine.onnx holds other weights/);
  expect(cli([...training, 'resnet19'])).toMatchObject({ status: 2, stderr: expect.stringMatching(/one of resnet18/) });
});
