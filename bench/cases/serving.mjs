import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, readFileSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { loadModel } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { assertClose, CLI, timeProcess, withPeakMemory } from '../measure.mjs';
import { newSamples, studyModel } from '../models.mjs';
import { onOneCore, WORK } from '../peer.mjs';

const CLIENTS = 200;
const SERVER = join(import.meta.dirname, '../../examples/service/server.mjs');

async function newRows() {
  const [header, ...lines] = readFileSync(await newSamples(), 'utf8')
    .trim()
    .split('\n');
  return { header, lines };
}

async function encoded({ photo, ...sample }) {
  if (!photo) return { type: 'application/json', body: Buffer.from(JSON.stringify(sample)) };
  const form = new FormData();
  form.set('sample', JSON.stringify(sample));
  form.set('photo', new Blob([readFileSync(photo)]));
  const message = new Response(form);
  return { type: message.headers.get('content-type'), body: Buffer.from(await message.arrayBuffer()) };
}

/** Each client sends `rounds` requests, one after the other, to a service that has just started. */
async function underLoad(recipe, rounds) {
  const file = await studyModel(recipe);
  const model = await loadModel(file);
  const samples = (await newRows()).lines.map((line) => {
    const [id, , , photo, ...spectrum] = line.split(',');
    return { id, spectrum: spectrum.map(Number), ...(model.inputs.length > 1 && { photo: join(WORK, photo) }) };
  });
  const expected = await model.predict(samples);
  await model.close();
  const messages = await Promise.all(samples.map(encoded));

  const server = fork(SERVER, [file], {
    execArgv: ['--import', new URL('../loop-delay.mjs', import.meta.url).href],
    env: { ...process.env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const agent = new Agent({ keepAlive: true });
  try {
    const url = `${String((await once(server.stdout, 'data'))[0]).trim()}/predict`;
    const delays = async () => (await Promise.all([once(server, 'message'), server.send('report')]))[0][0];
    const client = async (first) => {
      for (const row of range(rounds).map((round) => (first + round) % samples.length)) {
        const { type, body } = messages[row];
        const sent = request(url, { method: 'POST', agent, headers: { 'content-type': type } }).end(body);
        const answer = await json((await once(sent, 'response'))[0]);
        assert.deepEqual([answer.id, answer.prediction], [expected[row].id, expected[row].prediction]);
        assertClose([answer.p_fresh, answer.p_spoiled], [expected[row].p_fresh, expected[row].p_spoiled], 1e-9);
      }
    };
    await delays();
    const start = performance.now();
    await Promise.all(range(CLIENTS).map(client));
    const rate = (1000 * CLIENTS * rounds) / (performance.now() - start);
    const { p99, most, rss } = await delays();
    console.error(`  ${rate.toFixed(0)} requests a second, longest delay ${most.toFixed(0)} ms, ${rss.toFixed(0)} MB`);
    return [{ what: `event loop's p99 delay under ${CLIENTS} clients, ${recipe}, ms`, value: p99, limit: 10 }];
  } finally {
    agent.destroy();
    server.kill();
  }
}

/** The new samples, over and over. */
async function longTable(rows) {
  const [table, { header, lines }] = [join(WORK, 'long.csv'), await newRows()];
  function* text() {
    yield `${header}\n`;
    for (let row = 0; row < rows; row++) yield `${row}-${lines[row % lines.length]}\n`;
  }
  await pipeline(text(), createWriteStream(table));
  return table;
}

export const servingCases = [
  { name: 'service, spectra', run: () => underLoad('pls', 100) },
  { name: 'service, spectra and 12 MP JPEGs', run: () => underLoad('gadf-photo-svm', 1) },
  {
    name: 'score 816 spectra and 12 MP JPEGs on two cores',
    async run() {
      const predict = [process.execPath, CLI, 'predict', await studyModel('gadf-photo-svm'), await longTable(816)];
      const one = timeProcess(onOneCore([...predict, '--threads', '1']));
      const two = timeProcess([
        ...(process.platform === 'linux' ? ['taskset', '-c', '0,1'] : []),
        ...predict,
        '--threads',
        '2',
      ]);
      assert.equal(two.stdout, one.stdout);
      return [{ peer: 'ourselves on one', peerMs: one.ms, ms: two.ms, target: 1.8 }];
    },
  },
  {
    name: 'score a million spectra of 919 bands',
    async run() {
      const [file, out] = [await studyModel('pls'), join(WORK, 'long-scored.csv')];
      const peaks = [];
      for (const rows of [100_000, 1_000_000]) {
        const table = await longTable(rows);
        const run = withPeakMemory([CLI, 'predict', file, table, '--out', out, '--threads', '2', '--json']);
        assert.equal(readFileSync(out, 'utf8').split('\n').length, rows + 2);
        console.error(`  ${rows} rows: ${(run.ms / 1000).toFixed(1)} s, ${run.megabytes.toFixed(0)} MB`);
        peaks.push(run.megabytes);
        for (const path of [table, out]) rmSync(path);
      }
      return [
        { what: 'peak memory over a million rows, MB', value: peaks[1], limit: 600 },
        { what: 'the same over the peak for 100,000', value: peaks[1] / peaks[0], limit: 1.2 },
      ];
    },
  },
];
