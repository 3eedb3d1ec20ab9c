// A queue gives what a local run gives.
import { cpSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadModel, readDataset, startWorker, train } from '../../dist/index.js';
import { Address } from '../../dist/runtime/queue/address.js';
import { Crew } from '../../dist/runtime/queue/crew.js';
import { Dispatch } from '../../dist/runtime/queue/dispatch.js';
import { decode, encode } from '../../dist/runtime/queue/messages.js';
import { keys, sha256Of } from '../../dist/runtime/queue/server.js';
import { range } from '../../dist/support/lists.js';
import { writeLabels, writeScan } from '../support/cubes.mjs';
import {
  cli,
  collect,
  csv,
  expectError,
  fixture,
  hasWeights,
  node,
  PACKAGE_URL,
  ROOT,
  scratch,
  simulatedSpectra,
  spectraRows,
} from '../support/helpers.mjs';
import { startCli, startServer, until, wantsServer } from '../support/queue.mjs';

const path = scratch();
const RELEASED = join(ROOT, 'test/fixtures/format-1');

test('a message keeps all that structured cloning keeps of a result', () => {
  const leaf = fc.oneof(
    fc.double().map((value) => value + 0),
    fc.string({ unit: 'binary' }),
    fc.constantFrom(undefined, null, true),
    fc.float64Array(),
    fc.uint8Array(),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value'), { maxLength: 4 }),
      fc.record({ one: tie('value'), other: tie('value') }, { noNullPrototype: true }),
      fc.array(fc.tuple(leaf, tie('value')), { maxLength: 3 }).map((entries) => new Map(entries)),
    ),
  }));
  fc.assert(fc.property(value, (message) => void expect(decode(encode(message))).toStrictEqual(message)));
});

describe.skipIf(!wantsServer)('through a queue', () => {
  const endings = [];
  const onEnd = (ending) => endings.unshift(ending);
  const spectra = simulatedSpectra();
  const table = path('spectra.csv', csv(spectraRows(spectra)));
  const samples = spectra.values.map((spectrum, row) => ({ id: spectra.id[row], spectrum }));
  let server;
  let worker;

  beforeAll(async () => {
    server = await startServer(onEnd);
    worker = await startWorker({ queue: server.url, threads: 2 });
    onEnd(() => worker.close());
    for (const target of ['label', 'amount']) {
      const model = await train(await readDataset(table, { target }), { recipe: 'pls', validate: false });
      await model.save(path(`${target}.sgm`));
      await model.close();
    }
  });

  afterAll(async () => {
    for (const ending of endings) await ending();
  });

  /** What `use` gives for the model here, which the queue must give too. */
  async function same(file, use, onWarning) {
    const models = [await loadModel(file, { threads: 2 }), await loadModel(file, { queue: server.url, onWarning })];
    const before = worker.batches;
    const [local, queued] = await Promise.all(models.map(use));
    await Promise.all(models.map((model) => model.close()));
    expect(queued).toStrictEqual(local);
    await until(() => worker.batches > before);
    return local;
  }

  const fromFiles = (input) => async (model) => (await collect(model.predictFiles(input))).flat();

  test('several producers and models get their own answers, with bad samples in place', async () => {
    const many = range(3000).map((row) => (row % 700 === 3 ? { spectrum: [1, 2] } : samples[row % samples.length]));
    const use = (model) =>
      Promise.all([
        collect(model.predictStream(many)),
        Promise.all(samples.map((sample) => model.predict(sample))),
        model.evaluate(table),
      ]);
    const results = await Promise.all(['label', 'amount', 'label'].map((name) => same(path(`${name}.sgm`), use)));
    expect(results[1][0].flatMap(({ status }, row) => (status === 'error' ? row : []))).toEqual([
      3, 703, 1403, 2103, 2803,
    ]);
  });

  test.skipIf(!hasWeights)('photos travel, and a bad one is refused in the same words', async () => {
    cpSync(join(RELEASED, 'simulated'), path('simulated'), { recursive: true });
    const [header, first] = readFileSync(join(RELEASED, 'simulated.csv'), 'utf8').split('\n');
    const good = 'simulated/simulated-1-a.jpg';
    path('empty.jpg', '');
    path('text.jpg', 'not a photo');
    path('cut.jpg', readFileSync(path(good)).subarray(0, 900));
    const photos = [good, 'absent.jpg', 'empty.jpg', 'text.jpg', 'cut.jpg', 'simulated', good];
    const lines = photos.map((photo, row) => first.replace(good, photo).replace('simulated-1-a', `row${row}`));
    const input = path('photos.csv', [header, ...lines].join('\n'));
    const results = await same(join(RELEASED, 'grades.sgm'), fromFiles(input));
    expect(results.map(({ status }) => status === 'error')).toEqual(photos.map((photo) => photo !== good));
    expect(results[4].detail).toMatch(/cut.jpg cannot be decoded \(it is cut short/);
    await same(join(RELEASED, 'numbers.sgm'), fromFiles(join(RELEASED, 'simulated.csv')));

    truncateSync(path('text.jpg'), 101e6);
    const model = await loadModel(join(RELEASED, 'grades.sgm'), { queue: server.url });
    const rows = await fromFiles(input)(model);
    await model.close();
    expect(rows[3].detail).toMatch(/text.jpg takes 101 MB, and a queue carries photos of up to 100 MB/);
    expect(rows[0]).toEqual(results[0]);
  });

  test('cubes are read by the producer, which says so where that is most of the work', async () => {
    const kindAt = (x) => (x < 20 ? 0 : 2);
    const { cube, white, dark } = writeScan(path, 'scan', {}, kindAt);
    await writeLabels(path('labels.png'), 40, 36, (x) => kindAt(x) + 1);
    const input = path('cubes.csv', `cube,white,dark,kind\n${[cube, white, dark]},labels.png\n`);
    const data = await readDataset(input, { target: 'kind', background: 'none' });
    const trained = await train(data, { recipe: 'pls', validate: false, pixels: 200 });
    await trained.close();
    const warnings = [];
    const [result] = await same(trained.toBytes(), fromFiles(input), (text) => warnings.push(text));
    expect(result.status).not.toBe('error');
    expect(warnings).toEqual([expect.stringMatching(/cubes do not travel/)]);
  });

  test('a worker opens no path that a job names', async () => {
    const file = readFileSync(path('label.sgm'));
    const model = { model: sha256Of(file), files: new Map([[sha256Of(file), file]]) };
    const dispatch = new Dispatch(new Address(server.url), model, new Crew(), () => {});
    const photo = { kind: 'photos', rows: 1, sources: [table], names: [] };
    const { outcome } = await dispatch.answer(encode({ frames: new Map([['photo', photo]]) }));
    await dispatch.close();
    expect(outcome.fault).toMatchObject({ code: 'INVALID_INPUT', message: expect.stringMatching(/sources\[0\]/) });
  });

  test('a model that is left open lets the process end', () => {
    const script = `import { loadModel, startWorker } from '${PACKAGE_URL}';
      const options = { queue: '${server.url}/2', threads: 1 };
      const [model, worker] = [await loadModel(process.argv[1], options), await startWorker(options)];
      const { id } = await model.predict(${JSON.stringify(samples[0])});
      await worker.close();
      console.log(id);`;
    const run = node(['--input-type=module', '-e', script, path('label.sgm')], { timeout: 60_000 });
    expect(run).toMatchObject({ status: 0, stdout: 's1\n', stderr: '' });
  });

  test("the user's own backbone travels by its checksum, and a worker without weights is named", async () => {
    const own = await startServer(onEnd);
    const [here, there] = ['here', 'there'].map((name) => ({ SPECTROGRADE_CACHE: path(name), HF_HUB_OFFLINE: '1' }));
    const network = readFileSync(path('training/mine.onnx', Buffer.from(fixture('backbones').own.file, 'base64')));
    const training = ['train', table, '--target', 'label', '--recipe', 'gadf-svm', '--no-validate', '--backbone'];
    cli([...training, 'mine.onnx', '--out', path('own.sgm')], { env: here, cwd: path('training') });
    await own.worker({ env: there });
    const predict = ['predict', path('own.sgm'), table];
    const run = startCli(onEnd, [...predict, '--queue', own.url], { env: here });
    expect([await run.ended, run.stdout]).toEqual([0, cli(predict, { env: here }).stdout]);
    expect(readdirSync(there.SPECTROGRADE_CACHE)).toEqual([`${sha256Of(network)}.onnx`]);

    if (!hasWeights) return;
    const model = await loadModel(join(RELEASED, 'grades.sgm'), { queue: own.url });
    const scoring = () => fromFiles(join(RELEASED, 'simulated.csv'))(model);
    await expectError(scoring, 'WEIGHTS_UNAVAILABLE', /^the worker .+:\d+:\w+: cannot get the resnet18 weights/);
    await model.close();
  });

  test('a warning that its listener throws on goes to the process, which lives', () => {
    const script = `import { loadModel } from ${JSON.stringify(PACKAGE_URL)};
      const [queue, onWarning, stop] = [${JSON.stringify(`${server.url}/2`)}, () => null.log(), new AbortController()];
      const model = await loadModel(${JSON.stringify(path('label.sgm'))}, { queue, onWarning });
      process.on('warning', () => stop.abort());
      await model.predict(${JSON.stringify(samples[0])}, { signal: stop.signal }).catch(({ code }) => console.log(code));`;
    expect(node(['--input-type=module', '-e', script], { timeout: 60_000 })).toMatchObject({
      status: 0,
      stdout: 'ABORTED\n',
      stderr: expect.stringMatching(/waiting for a worker/),
    });
  });

  test('an aborted call takes its job back', async () => {
    const { redis } = server;
    const model = await loadModel(path('label.sgm'), { queue: `${server.url}/1` });
    await redis.select(1);
    const controller = new AbortController();
    const call = model.predict(samples[0], { signal: controller.signal });
    await until(() => redis.llen(keys.queue('wait')));
    controller.abort();
    await expectError(() => call, 'ABORTED', /cancelled/);
    await model.close();
    expect([await redis.llen(keys.queue('wait')), await redis.keys(keys.batch('*'))]).toEqual([0, []]);
  });
});
