import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { readDataset, summarize, train } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { csv, ROOT, scratch } from '../support/helpers.mjs';

const path = scratch();
const RECIPE = {
  branches: [
    { input: 'spectrum', steps: [{ step: 'standardize' }] },
    { input: 'photo', steps: [{ step: 'segment' }, { step: 'color-texture' }, { step: 'standardize' }] },
  ],
  estimator: { step: 'svm' },
};
const expected = {};
let samples;

beforeAll(async () => {
  const design = { animals: 6, bands: 40, photo: { width: 120, height: 90 }, subject: 0.3, seed: 1 };
  const table = await writeSimulatedStudy(path(), 'study', design);
  const rows = readFileSync(table, 'utf8').trim().split('\n').slice(1);
  samples = rows
    .map((line) => line.split(','))
    .map(([id, , , photo, ...spectrum]) => ({ id, photo: path(photo), spectrum: spectrum.map(Number) }));
  for (const [name, recipe] of Object.entries({ spectral: 'pls', fused: RECIPE })) {
    const model = await train(await readDataset(table, { target: 'grade' }), { recipe, validate: false });
    await model.save(path(`${name}.sgm`));
    expected[name] = await model.predict(samples);
    await model.close();
  }
});

async function serve(name) {
  const { HOST, ...env } = process.env;
  const server = spawn(process.execPath, [join(ROOT, 'examples/service/server.mjs'), path(`${name}.sgm`)], {
    env: { ...env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => server.kill('SIGKILL'));
  const url = String((await once(server.stdout, 'data'))[0]).trim();
  const post = async (body) => {
    const json = { body: typeof body === 'string' ? body : JSON.stringify(body), headers: JSON_TYPE };
    const response = await fetch(`${url}/predict`, { method: 'POST', ...(body instanceof FormData ? { body } : json) });
    return [response.status, await response.json()];
  };
  return { server, url, post };
}

const JSON_TYPE = { 'content-type': 'application/json' };
const asJson = ({ id, spectrum }) => ({ id, spectrum });

function form(sample, photo) {
  const fields = new FormData();
  fields.set('sample', typeof sample === 'string' ? sample : JSON.stringify(sample));
  if (photo) fields.set('photo', new Blob([photo]));
  return fields;
}

test.each([
  ['spectral', asJson],
  ['fused', (sample) => form(asJson(sample), readFileSync(sample.photo))],
])('it answers 200 requests at once with a %s model, on loopback, and counts them', async (name, encode) => {
  const { url, post } = await serve(name);
  const rows = range(200).map((row) => row % samples.length);
  const wanted = rows.map((row) => expected[name][row]);
  expect(await Promise.all(rows.map((row) => post(encode(samples[row]))))).toMatchObject(
    wanted.map(({ id, prediction, p_fresh }) => [200, { id, prediction, p_fresh: expect.closeTo(p_fresh, 9) }]),
  );
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await (await fetch(`${url}/summary`)).json()).toEqual(summarize(wanted));
});

test('it refuses paths, bad samples and large bodies, each with its reason', async () => {
  const { url, post } = await serve('fused');
  const [{ spectrum, photo }] = samples;
  const bytes = readFileSync(photo);
  const file = path('spectrum.csv', csv(spectrum.map((value, band) => [band, value])));
  for (const [body, status, message] of [
    [{ spectrum, photo }, 400, /"photo" must be an uploaded file/],
    [form({ spectrum, photo }), 400, /"photo" must be an uploaded file/],
    [form({ spectrum: file }, bytes), 400, /"spectrum" must be numbers/],
    [form({ spectrum, white: file }, bytes), 400, /"white" must be numbers/],
    [form({ cube: file }, bytes), 400, /"spectrum" is missing/],
    [form('{', bytes), 400, /must be JSON/],
    ['{', 400, /JSON/],
    ['null', 400, /is missing/],
    [form({ spectrum: spectrum.slice(1) }, bytes), 422, /exactly 40/],
    [form({ spectrum: spectrum.with(3, 'x') }, bytes), 422, /number/],
    [form({ spectrum: { axis: 7, values: spectrum } }, bytes), 422, /axis/],
    [form({ spectrum }, bytes.subarray(0, 700)), 422, /cannot be decoded/],
    [form({ spectrum }, Buffer.alloc(2 ** 24 + 1)), 413, /too large/],
    [{ id: 'x'.repeat(2 ** 20) }, 413, /too large/],
  ])
    expect(await post(body)).toMatchObject([status, { message: expect.stringMatching(message) }]);
  expect(await post(form({ spectrum: { values: spectrum, white: file } }, bytes))).toMatchObject([200, {}]);
  expect(await (await fetch(`${url}/summary`)).json()).toMatchObject({ rows: 5, error: 4 });
});

/** A request whose body has not ended. */
function unfinished(url) {
  const sent = request(`${url}/predict`, { method: 'POST', headers: JSON_TYPE, agent: new Agent({ keepAlive: true }) });
  sent.on('error', () => {}).write(JSON.stringify(asJson(samples[0])));
  return sent;
}

test('it answers 503 when too many wait, and recovers when they leave', async () => {
  const { url, post } = await serve('spectral');
  const crowd = range(32 + 400 + 1).map(() => unfinished(url));
  const [refusal] = await Promise.any(crowd.map((sent) => once(sent, 'response')));
  expect([refusal.statusCode, refusal.headers['retry-after']]).toEqual([503, '1']);
  for (const sent of crowd) sent.destroy();
  await vi.waitUntil(async () => (await post(asJson(samples[0])))[0] === 200, { timeout: 60_000 });
});

test.skipIf(process.platform === 'win32')('on SIGTERM it answers what it has begun, and ends', async () => {
  const { server, url, post } = await serve('spectral');
  const begun = unfinished(url);
  await post(asJson(samples[0]));
  server.kill('SIGTERM');
  await vi.waitUntil(() => fetch(`${url}/summary`).then(({ ok }) => !ok, Boolean), { timeout: 60_000 });
  const [[{ statusCode, headers }], ended] = await Promise.all([once(begun.end(), 'response'), once(server, 'exit')]);
  expect([statusCode, headers.connection, ended]).toEqual([200, 'close', [0, null]]);
});
