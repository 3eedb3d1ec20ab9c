// What dies, restarts or is missing. The tests mostly wait, so they run side by side.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { beforeAll, describe, test } from 'vitest';
import { loadModel, readDataset, train } from '../../dist/index.js';
import { keys, sha256Of } from '../../dist/runtime/queue/server.js';
import { range } from '../../dist/support/lists.js';
import { cli, csv, expectError, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';
import { freePort, startCli, startServer, until, wantsServer } from '../support/queue.mjs';

const path = scratch();
const BATCH = 512;
const DEADLY = 0.123456789;
const [header, ...rows] = spectraRows(simulatedSpectra({ rows: 24 * BATCH, bands: 20, seed: 2 }));
rows[700][5] = 'oops';
rows[BATCH * 2 + 5][5] = DEADLY;
const [model, table, short] = [
  path('m.sgm'),
  path('new.csv', csv([header, ...rows])),
  path('short.csv', csv([header, ...rows.slice(0, 6 * BATCH)])),
];
const lines = (text) => text.trimEnd().split('\n');
let local;

beforeAll(async () => {
  const data = await readDataset(path('t.csv', csv(spectraRows(simulatedSpectra({ bands: 20 })))), { target: 'label' });
  const trained = await train(data, { recipe: 'pls', validate: false, threads: 1 });
  await trained.save(model);
  await trained.close();
  local = Object.fromEntries([table, short].map((input) => [input, cli(['predict', model, input]).stdout]));
});

const predict = (onEnd, url, input, options) =>
  startCli(onEnd, ['predict', model, input, '--queue', url, '--threads', '1'], options);

async function everlasting(redis) {
  const all = await redis.keys('*');
  const lives = await Promise.all(all.map((key) => redis.pttl(key)));
  return all.filter((_, index) => lives[index] === -1);
}

describe.skipIf(!wantsServer).concurrent('a queue', () => {
  test.for([
    ['without its data', []],
    ['with its data', ['--appendonly', 'yes', '--appendfsync', 'always']],
  ])(
    'loses and repeats nothing when one of two workers is killed mid-batch and the server restarts %s',
    async ([, settings], { expect, onTestFinished: onEnd }) => {
      const server = await startServer(onEnd, settings);
      const [victim, survivor] = await Promise.all(
        [{ hangsAt: 2 }, {}].map((quirk) => server.worker({ quirks: { slowMs: 200, ...quirk } })),
      );
      const run = predict(onEnd, server.url, table);
      await until(() => victim.stderr.includes('began batch 2'));
      await victim.kill();
      await server.kill();
      await until(() => run.stderr.includes('lost the queue'));
      expect(lines(run.stdout).length).toBeLessThan(rows.length / 2);
      await server.start();

      expect(await run.ended).toBe(3);
      expect(lines(run.stdout).length).toBe(rows.length + 1);
      expect(run.stdout === local[table]).toBe(true);
      expect(run.stderr).toMatch(/is back/);
      expect(await survivor.kill('SIGTERM')).toBe(0);
      expect(await everlasting(server.redis)).toEqual([]);
    },
  );

  test('gives up a batch that kills workers, and only that one', async ({ expect, onTestFinished: onEnd }) => {
    const server = await startServer(onEnd);
    const run = predict(onEnd, server.url, short);
    const start = () => server.worker({ threads: 2, quirks: { deadlyValue: DEADLY, slowMs: 50 } });
    for (const _ of range(3)) {
      expect(await (await start()).ended).toBe('SIGKILL');
      // Rather than wait for them to lapse.
      await server.redis.del(await server.redis.keys('*:lock'));
    }
    await start();
    expect(await run.ended).toBe(3);
    const [ours, theirs] = [run.stdout, local[short]].map((text) => lines(text).slice(1));
    expect(range(theirs.length).filter((row) => ours[row] !== theirs[row])).toEqual(
      range(BATCH).map((row) => 2 * BATCH + row),
    );
    expect(ours[2 * BATCH]).toMatch(/^s1025,+error,.*3 workers died in turn/);
  });

  test('says that it waits, bounds its jobs, and takes no answer from another version', async ({
    expect,
    onTestFinished: onEnd,
  }) => {
    const server = await startServer(onEnd);
    const newer = await server.worker({ quirks: { version: '99.0.0' } });
    const run = predict(onEnd, server.url, table);
    await until(() => run.stderr.includes('waiting'));
    expect(run.stderr).toMatch(
      /waiting for a worker on the queue at 127.0.0.1:\d+; those there run spectrograde 99.0.0/,
    );
    expect((await server.redis.keys(keys.batch('*'))).length).toBe(4);

    // The worker must notice this, and the producer send the model again.
    await server.redis.setrange(keys.file(sha256Of(readFileSync(model))), 2000, 'damage');
    const worker = await server.worker();
    expect(await run.ended).toBe(3);
    expect(run.stdout === local[table]).toBe(true);
    expect(worker.stderr).toMatch(/does not match that SHA-256/);
    expect(newer.stderr).not.toMatch(/began/);
    expect(await server.redis.keys(keys.batch('*'))).toEqual([]);
  });

  test('keeps nothing for ever of a producer that is killed', async ({ expect, onTestFinished: onEnd }) => {
    const { url, redis, worker } = await startServer(onEnd);
    const run = predict(onEnd, url, table);
    await until(() => run.stderr.includes('start one with: spectrograde worker'));
    await run.kill();
    expect(await redis.llen(keys.queue('wait'))).toBe(4);
    expect(await everlasting(redis)).toEqual([]);

    // Its own keys lapse first, if others keep the queue in use.
    const [jobs, batches] = [await redis.lrange(keys.queue('wait'), 0, 1), await redis.keys(keys.batch('*'))];
    await redis.del(...jobs.map(keys.queue), ...batches);
    const late = await worker();
    await until(async () => (await redis.exists(keys.queue('wait'), keys.queue('active'))) === 0);
    expect([await late.kill('SIGINT'), JSON.parse(late.stdout)]).toEqual([0, { batches: 0 }]);
    expect(await everlasting(redis)).toEqual([]);
  });

  test('finishes the run of a producer that was killed', async ({ expect, onTestFinished: onEnd }) => {
    const server = await startServer(onEnd);
    const worker = await server.worker({ quirks: { slowMs: 100 } });
    const command = ['predict', model, table, '--queue', server.url, '--threads', '1', '--out', path('out.csv')];
    const first = startCli(onEnd, command);
    await until(() => worker.stderr.includes('began batch 12'));
    await first.kill();
    const second = startCli(onEnd, [...command, '--resume']);
    expect(await second.ended).toBe(3);
    expect(second.stderr).toMatch(/from the interrupted run/);
    expect(readFileSync(path('out.csv'), 'utf8') === local[table]).toBe(true);
  });

  test('a worker finishes its jobs on a signal, stops at once on a second, and stops without its server', async ({
    expect,
    onTestFinished: onEnd,
  }) => {
    const server = await startServer(onEnd);
    const run = predict(onEnd, server.url, short);
    const tidy = await server.worker({ quirks: { slowMs: 500 } });
    await until(() => tidy.stderr.includes('began batch 2'));
    expect(await tidy.kill('SIGTERM')).toBe(0);
    expect(JSON.parse(tidy.stdout).batches).toBe(tidy.stderr.match(/began/g).length);
    expect(await server.redis.llen(keys.queue('active'))).toBe(0);

    const stuck = await server.worker({ quirks: { hangsAt: 1 } });
    await until(() => stuck.stderr.includes('began'));
    void stuck.kill('SIGINT');
    await until(() => stuck.stderr.includes('finishing'));
    expect(await stuck.kill('SIGINT')).toBe(130);

    await run.kill();
    const orphan = await server.worker();
    await server.kill();
    await until(() => orphan.stderr.includes('lost the queue'));
    expect(await orphan.kill('SIGTERM')).toBe(0);
  });

  test('refuses a wrong password, and never prints one', async ({ expect, onTestFinished: onEnd }) => {
    const { port } = await startServer(onEnd, ['--requirepass', 'open/sesame']);
    const run = startCli(onEnd, ['worker', '--queue', `redis://:hunter2@127.0.0.1:${port}`]);
    expect(await run.ended).toBe(1);
    expect(run.stderr).toMatch(/^error: the queue at 127.0.0.1:\d+ wants another user or password.*QUEUE_UNAVAILABLE/);
    expect(run.stderr).not.toMatch(/hunter2/);

    const load = (queue) => loadModel(model, { queue, threads: 1 });
    await expectError(() => load(`redis://127.0.0.1:${port}`), 'QUEUE_UNAVAILABLE', /wants another user or password/);
    await expectError(() => load(`redis://:open%2Fsesame@127.0.0.1:${port}/99`), 'QUEUE_UNAVAILABLE', /DB index/);
    await (await load(`redis://:open%2Fsesame@127.0.0.1:${port}/1`)).close();
    const env = { SPECTROGRADE_QUEUE_PASSWORD: 'open/sesame' };
    const worker = startCli(onEnd, ['worker', '--queue', `redis://127.0.0.1:${port}`], { env });
    await until(() => worker.stderr.length > 0);
    expect(worker.stderr).toMatch(/^taking jobs from the queue at 127.0.0.1:\d+, on/);
  });

  test('fails clearly when the server is full', async ({ expect, onTestFinished: onEnd }) => {
    const run = predict(onEnd, (await startServer(onEnd, ['--maxmemory', '1'])).url, short);
    expect([await run.ended, run.stdout]).toEqual([1, '']);
    expect(run.stderr).toMatch(/^error: the queue at .* refused the work \(OOM/m);
  });
});

describe.concurrent('without a server', () => {
  const load = (queue, more) => loadModel(model, { queue, threads: 1, ...more });

  test('a closed port, a silent one and a web server each fail by name', async ({ onTestFinished: onEnd }) => {
    const listening = async (onData) => {
      const server = createServer((socket) => socket.on('error', () => {}).on('data', () => onData(socket)));
      onEnd(() => server.close());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return server.address().port;
    };
    const cases = [
      [await freePort(), 'connect ECONNREFUSED'],
      [await listening(() => {}), 'it does not answer'],
      [await listening((socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n')), 'it is not Redis or Valkey'],
    ];
    for (const [port, reason] of cases)
      await expectError(
        () => load(`redis://:hunter2@127.0.0.1:${port}`),
        'QUEUE_UNAVAILABLE',
        new RegExp(`^(?!.*hunter2)cannot reach the queue at 127.0.0.1:${port} \\(${reason}`),
      );
  });

  test('a URL that is not one is refused, and not repeated', async () => {
    const urls = ['', 'redis://', 'http://:hunter2@h', 'me:hunter2@h', 'redis://me:1/hunter2@h', 'redis://:hunter2%@h'];
    for (const url of urls)
      await expectError(() => load(url), 'INVALID_OPTION', /^(?!.*hunter2)options.queue: expected/);
    await expectError(() => load('redis://h', { device: 'gpu' }), 'INVALID_OPTION', /give the device to them/);
  });

  test('there is no default URL, and a missing library is named', async ({ expect, onTestFinished: onEnd }) => {
    const url = `redis://127.0.0.1:${await freePort()}`;
    const [bare, lacking] = [
      startCli(onEnd, ['worker']),
      predict(onEnd, url, short, { quirks: { without: 'bullmq' } }),
    ];
    expect([await bare.ended, await lacking.ended]).toEqual([2, 1]);
    expect(lacking.stderr).toMatch(/needs the package bullmq, which is missing; run: npm install bullmq ioredis/);
  });
});
