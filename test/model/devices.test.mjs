// The tests on a GPU run where SPECTROGRADE_TEST_GPU is set; docs/gpu.md says how to run them without one.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { loadModel, readDataset, train } from '../../dist/index.js';
import {
  cli,
  collect,
  csv,
  expectClose,
  expectError,
  fixture,
  hasWeights,
  ROOT,
  scratch,
  simulatedSpectra,
  spectraRows,
} from '../support/helpers.mjs';

const path = scratch();
const table = path('t.csv', csv(spectraRows(simulatedSpectra({ rows: 15 }))));
const backbone = path('own.onnx', Buffer.from(fixture('backbones').own.file, 'base64'));
const env = { SPECTROGRADE_CACHE: path('cache'), SPECTROGRADE_FEATURE_CACHE_MB: '8' };
const model = path('m.sgm');
const training = ['train', table, '--target', 'label', '--recipe', 'gadf-svm', '--backbone', backbone, '--no-validate'];
const trained = cli([...training, '--out', model, '--threads', '1'], { env });
const predict = (device, more) =>
  cli(['predict', model, table, '--device', device, '--threads', '1'], { env: { ...env, ...more } });
const numbers = (rows) => rows.flatMap(Object.values).filter((value) => typeof value === 'number');

/** A stand-in for a user's onnxruntime-node. */
function ownRuntime(name, source) {
  path(`${name}/package.json`, '{ "version": "0.0.1" }');
  path(`${name}/index.js`, source);
  return { SPECTROGRADE_ONNXRUNTIME: path(name) };
}

test.runIf(process.platform === 'linux')('with no GPU, it is refused before any work', () => {
  const none = { VK_ICD_FILENAMES: path('none.json'), VK_DRIVER_FILES: path('none.json') };
  const runs = [
    predict('gpu', none),
    cli([...training, '--out', path('gpu.sgm'), '--device', 'gpu'], { env: { ...env, ...none } }),
  ];
  for (const { status, stdout, stderr } of runs) {
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/^error: no GPU can be used through WebGPU \(Failed to get .*\[DEVICE_UNAVAILABLE\]\n$/m);
  }
});

test('an unknown device is wrong usage', async () => {
  expect(predict('tpu').status).toBe(2);
  await expectError(() => loadModel(model, { device: 'cuda' }), 'INVALID_OPTION', /device.*"cpu"\|"gpu"/);
});

test('a runtime that is missing or crashes gives an error, and the host lives', () => {
  const crashing = predict('gpu', ownRuntime('crashing', "process.kill(process.pid, 'SIGKILL')"));
  expect(crashing).toMatchObject({ status: 1, stderr: expect.stringMatching(/cannot run on CUDA \(it ended a trial/) });
  const missing = predict('cpu', { SPECTROGRADE_ONNXRUNTIME: path('absent') });
  expect(missing).toMatchObject({ status: 1, stderr: expect.stringMatching(/absent cannot run on CPU \(Cannot find/) });
});

test("the user's own runtime is asked for CUDA alone, and its features are cached apart", () => {
  const own = ownRuntime(
    'cuda',
    `const ort = require(${JSON.stringify(join(ROOT, 'vendor/onnxruntime'))});
    const create = (graph, options) => {
      require('node:fs').writeFileSync(__dirname + '/asked-' + options.executionProviders + '-' + graph.length, '');
      return ort.InferenceSession.create(graph, { ...options, executionProviders: ['cpu'] });
    };
    module.exports = { Tensor: ort.Tensor, InferenceSession: { create } };`,
  );
  expect(trained.status).toBe(0);
  expect(predict('gpu', own).stdout).toBe(predict('cpu').stdout);
  // One graph is the trial, and the other the backbone.
  const asked = readdirSync(path('cuda')).filter((name) => name.startsWith('asked'));
  expect(asked).toEqual([expect.stringMatching(/^asked-cuda-\d+$/), expect.stringMatching(/^asked-cuda-\d+$/)]);

  const entries = () => readdirSync(path('cache/features')).length;
  const before = entries();
  cli([...training, '--out', path('cuda.sgm'), '--device', 'gpu', '--threads', '1'], { env: { ...env, ...own } });
  expect([before, entries()]).toEqual([15, 30]);
});

describe.runIf(process.env.SPECTROGRADE_TEST_GPU && hasWeights)('on a GPU', () => {
  test("ResNet18 gives the CPU's answers, though not to the last digit, in a pool that serves both", async () => {
    const folder = join(ROOT, 'test/fixtures/format-1');
    const [cpu, gpu] = await Promise.all(
      ['cpu', 'gpu'].map(async (device) => {
        const model = await loadModel(join(folder, 'grades.sgm'), { device, threads: 2 });
        const rows = (await collect(model.predictFiles(join(folder, 'simulated.csv')))).flat();
        await model.close();
        return numbers(rows);
      }),
    );
    expectClose(gpu, cpu, 1e-4);
    expect(gpu).not.toEqual(cpu);
  });

  test("training gives a model with the CPU's answers", async ({ onTestFinished }) => {
    vi.stubEnv('SPECTROGRADE_CACHE', env.SPECTROGRADE_CACHE);
    onTestFinished(() => vi.unstubAllEnvs());
    const data = await readDataset(table, { target: 'label' });
    const answers = [];
    for (const device of ['cpu', 'gpu']) {
      const model = await train(data, { recipe: 'gadf-svm', backbone, validate: false, device, threads: 2 });
      answers.push((await model.predict(data)).map(({ prediction }) => prediction));
      await model.close();
    }
    expect(answers[1]).toEqual(answers[0]);
  });
});
