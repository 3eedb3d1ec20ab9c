import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { ensureWeights, weightsPath } from '../../dist/backbones/weights.js';
import { cli, expectError, hasWeights, PACKAGE_URL, ROOT, scratch } from '../support/helpers.mjs';

const path = scratch();
const weights = Buffer.from('weights '.repeat(1000));
const entry = {
  name: 'tiny',
  repository: 'lab/tiny',
  file: 'w.safetensors',
  bytes: weights.length,
  sha256: createHash('sha256').update(weights).digest('hex'),
};
let served;
let requests;
const hub = createServer((request, response) => {
  requests.push(request.url);
  const content = typeof served === 'function' ? served() : served;
  response.write(content.subarray(0, 100));
  setTimeout(() => response.end(content.subarray(100)), typeof served === 'function' ? 500 : 0);
});

beforeAll(() => once(hub.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => hub.close());
afterEach(() => vi.unstubAllEnvs());

function serve(content, cache) {
  [served, requests] = [content, []];
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${hub.address().port}/`);
  vi.stubEnv('HF_HUB_OFFLINE', '');
  vi.stubEnv('SPECTROGRADE_CACHE', path(cache));
}

test('weights are fetched once with progress, and again if the cached copy is damaged', async () => {
  serve(weights, 'good');
  const progress = [];
  await ensureWeights(entry, (step) => progress.push(step));
  await ensureWeights(entry);
  expect([requests, progress.at(-1)]).toEqual([
    ['/lab/tiny/resolve/main/w.safetensors'],
    { stage: 'downloading tiny', done: 8000, total: 8000 },
  ]);
  const cached = path('good/tiny.safetensors', 'damaged');
  await ensureWeights(entry);
  expect(readFileSync(cached)).toEqual(weights);
});

test.each([
  ['truncated', weights.subarray(1)],
  ['tampered', Buffer.from(weights).fill('x', 5, 6)],
  ['too long', Buffer.concat([weights, weights])],
])('a %s download is never cached', async (name, content) => {
  serve(content, name);
  await expectError(() => ensureWeights(entry), 'WEIGHTS_UNAVAILABLE', /SHA-256/);
  expect(readdirSync(path(name))).toEqual([]);
});

test('processes that fetch at once leave only the whole file, even if one is sent a bad one', async () => {
  serve(() => (requests.length === 2 ? Buffer.from(weights).fill('x', 5, 6) : weights), 'race');
  const script = `const { ensureWeights } = await import('${new URL('backbones/weights.js', PACKAGE_URL)}'); await ensureWeights(${JSON.stringify(entry)})`;
  await Promise.allSettled(
    [1, 2, 3].map(() => promisify(execFile)(process.execPath, ['--input-type=module', '-e', script])),
  );
  expect([readdirSync(path('race')), readFileSync(path('race/tiny.safetensors'))]).toEqual([
    ['tiny.safetensors'],
    weights,
  ]);
});

test('a download can be cancelled', async () => {
  serve(() => weights, 'cancelled');
  const controller = new AbortController();
  await expectError(() => ensureWeights(entry, () => controller.abort(), controller.signal), 'ABORTED', /cancelled/);
  expect(readdirSync(path('cancelled'))).toEqual([]);
});

test('offline, it makes no request and says where to put the file', async () => {
  serve(weights, 'offline');
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  await expectError(() => ensureWeights(entry), 'WEIGHTS_UNAVAILABLE', /save http.* as .*tiny\.safetensors/);
  expect(requests).toEqual([]);
});

test.skipIf(!hasWeights || process.platform === 'win32')('weights may be a link into another folder', () => {
  const real = weightsPath({ name: 'resnet18', file: 'model.safetensors' });
  mkdirSync(path('links'));
  symlinkSync(real, path(`links/${basename(real)}`));
  const predict = [
    'predict',
    ...['grades.sgm', 'simulated.csv'].map((name) => join(ROOT, 'test/fixtures/format-1', name)),
  ];
  const linked = cli(predict, { env: { SPECTROGRADE_CACHE: path('links'), HF_HUB_OFFLINE: '1' } });
  expect(linked).toMatchObject({ status: 0, stdout: cli(predict).stdout });
});
