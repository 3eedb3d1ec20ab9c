// A model inside a host: concurrent calls, pushing back, aborting, sharing workers and closing.
import { getEventListeners } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { inputTable } from '../../dist/data/inputs.js';
import { GRADES, writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { createDataset, loadModel, readDataset, summarize, train } from '../../dist/index.js';
import { Workers } from '../../dist/runtime/workers.js';
import { fail } from '../../dist/support/errors.js';
import { range, sum } from '../../dist/support/lists.js';
import { seeded } from '../../dist/support/random.js';
import { AXIS, meat, writeCube } from '../support/cubes.mjs';
import {
  collect,
  csv,
  expectError,
  hasWeights,
  node,
  PACKAGE_URL,
  scratch,
  simulatedSpectra,
  spectraRows,
} from '../support/helpers.mjs';
import { IN_RUNTIME, INTERRUPTIONS, interrupt } from '../support/interruptions.mjs';

const path = scratch();
const spectra = simulatedSpectra();
const sample = (row) => ({ id: row, spectrum: spectra.values[row % 45] });
const table = path('long.csv', csv(spectraRows(spectra).slice(0, 1)) + csv(spectraRows(spectra).slice(1)).repeat(200));
/** The first is scored in workers, and the second on the calling thread. */
const [file, light] = [path('model.sgm'), path('light.sgm')];
const SVM = { branches: [{ input: 'spectrum', steps: [{ step: 'snv' }] }], estimator: { step: 'svm' } };

async function saved(to, data, recipe) {
  const model = await train(data, { recipe, validate: false });
  await model.save(to);
  await model.close();
  return to;
}

async function open(options, from = file) {
  const model = await loadModel(from, { threads: 1, ...options });
  onTestFinished(() => model.close());
  return model;
}

/** The rows of each scoring task, as the pool is asked for them. `before` sees each task's first input. */
function watchTasks(before) {
  const [rows, { run }] = [[], Workers.prototype];
  vi.spyOn(Workers.prototype, 'run').mockImplementation(async function (name, input, ...rest) {
    const [frame] = input.frames?.values() ?? [];
    if (name === 'score') rows.push(frame.rows);
    before?.(frame);
    return run.call(this, name, input, ...rest);
  });
  return rows;
}

function watchWorkers() {
  const workers = [];
  const add = (worker) => workers.push(worker);
  process.on('worker', add);
  onTestFinished(() => process.off('worker', add));
  return workers;
}

const outcomes = async (calls) =>
  (await Promise.allSettled(calls)).map(({ value, reason }) => reason?.code ?? value.prediction);
let known;
const labels = (count) => range(count).map((row) => known[row % 45]);

beforeAll(async () => {
  const data = createDataset({ inputs: { spectrum: spectra }, target: spectra.label });
  await saved(file, data, SVM);
  await saved(light, data, 'pls');
  const model = await loadModel(file);
  known = (await model.predict(range(45).map(sample))).map(({ prediction }) => prediction);
  await model.close();
});
afterEach(() => vi.restoreAllMocks());

describe('concurrent calls', () => {
  test('are gathered, and each gets the answer that it gets alone', async () => {
    const [model, tasks] = [await open(), watchTasks()];
    const alone = [];
    for (const row of range(45)) alone.push(await model.predict(sample(row)));
    tasks.length = 0;
    const reused = new Float64Array(40);
    const together = await Promise.all(
      range(200).map((row) => {
        reused.set(spectra.values[row % 45]);
        return model.predict({ id: row, spectrum: reused });
      }),
    );
    expect(together).toMatchObject(
      range(200).map((row) => {
        const { prediction, status, p_low } = alone[row % 45];
        return { id: String(row), prediction, status, p_low: expect.closeTo(p_low, 9) };
      }),
    );
    expect([sum(tasks), tasks.length]).toEqual([200, 7]);
  });

  test('a lone one goes to the pool in the same turn of the event loop', async () => {
    const [model, tasks] = [await open(), watchTasks()];
    const answer = model.predict(sample(0));
    for (const _ of range(10)) await null;
    expect(tasks).toEqual([1]);
    await answer;
  });

  test('bad and aborted ones leave the rest of their batch alone', async () => {
    const [model, early, late] = [await open(), new AbortController(), new AbortController()];
    const special = {
      1: () => model.predict({ spectrum: [1, 2] }),
      2: () => model.predict({ spectrum: spectra.values[2].map((value) => 100 * value) }),
      3: () => model.predict(sample(3), { signal: early.signal }),
      4: () => model.predict(sample(4), { signal: late.signal }),
    };
    const all = outcomes(range(40).map((row) => special[row]?.() ?? model.predict(sample(row))));
    early.abort();
    await null;
    late.abort();
    expect(await all).toEqual(labels(40).toSpliced(1, 4, 'AXIS_MISMATCH', 'BAD_SPECTRUM', 'ABORTED', 'ABORTED'));
  });

  test('a sample that fails its whole batch fails alone', async () => {
    const model = await open();
    watchTasks(({ data }) => data.includes(0.123456789) && fail('INTERNAL', 'a kernel failed'));
    const samples = range(20).map(sample);
    samples[5].spectrum = samples[5].spectrum.with(0, 0.123456789);
    expect(await outcomes(samples.map((one) => model.predict(one)))).toEqual(labels(20).with(5, 'INTERNAL'));
  });

  test('a list may be emptied as soon as it is given', async () => {
    const [model, list] = [await open(), range(5).map(sample)];
    const results = model.predict(list);
    list.length = 0;
    expect((await results).map(({ prediction }) => prediction)).toEqual(labels(5));
  });

  test('a lost queue fails a batch once, and not again for each of its samples', async () => {
    const model = await open();
    const rows = watchTasks(() => fail('QUEUE_UNAVAILABLE', 'the queue is out of reach'));
    const codes = await outcomes(range(20).map((row) => model.predict(sample(row))));
    expect([new Set(codes), sum(rows)]).toEqual([new Set(['QUEUE_UNAVAILABLE']), 20]);
  });

  test.each([{ maxPending: 5 }, { maxPendingBytes: 5 * 40 * 8 }])(
    'past %o are refused until some end',
    async (limit) => {
      const model = await open(limit);
      for (const _ of range(2))
        expect(await outcomes(range(7).map((row) => model.predict(sample(row))))).toEqual([
          ...labels(5),
          'BUSY',
          'BUSY',
        ]);
    },
  );

  test('the default limit is 10,000, and one signal may serve them all', async () => {
    const [model, { signal }] = [await open(), new AbortController()];
    const calls = range(10_001).map((row) => model.predict(sample(row), { signal }));
    expect(getEventListeners(signal, 'abort').length).toBe(1);
    expect(await outcomes(calls)).toEqual([...labels(10_000), 'BUSY']);
  });
});

describe('a signal', () => {
  const cube = writeCube(path('cube.hdr'), { samples: 30, lines: 600, axis: spectra.axis }, (x) => spectra.values[x]);
  const out = path('maps/map.png');
  const calls = {
    predict: (model, options) => model.predict(range(9000).map(sample), options),
    predictStream: (model, options) => collect(model.predictStream(range(9000).map(sample), options)),
    predictFiles: (model, options) => collect(model.predictFiles(table, options)),
    evaluate: (model, options) => model.evaluate(table, { target: 'label', ...options }),
    explain: (model, options) => model.explain(table, options),
    map: (model, options) => model.map(cube, { out, background: 'none', ...options }),
  };

  test.each(Object.keys(calls))('stops %s, before or during it, and no other call', async (name) => {
    const [model, controller] = [await open(), new AbortController()];
    await expectError(() => calls[name](model, { signal: AbortSignal.abort() }), 'ABORTED', /cancelled/);
    await expectError(() => calls[name](model, { signal: true }), 'INVALID_OPTION', /signal/);
    let [other, tasks] = [undefined, 0];
    watchTasks(() => {
      if (++tasks !== 3) return;
      other = model.predict(sample(1));
      controller.abort();
    });
    await expectError(() => calls[name](model, { signal: controller.signal }), 'ABORTED', /cancelled/);
    expect((await other).prediction).toBe('low');
    await model.close();
    expect(tasks).toBeLessThan(8);
    expect(readdirSync(path('maps'))).toEqual([]);
  });

  test('stops a stream whose source is silent', async () => {
    const [model, controller] = [await open(), new AbortController()];
    async function* source() {
      yield sample(0);
      await new Promise(() => {});
    }
    const stream = model.predictStream(source(), { signal: controller.signal });
    await stream.next();
    const next = stream.next();
    await setImmediate();
    controller.abort();
    await expectError(() => next, 'ABORTED', /cancelled/);
  });
});

describe('the pool', () => {
  test("is shared, and a single call passes every model's waiting batches", async () => {
    const workers = watchWorkers();
    const [model, other] = [await open(), await open()];
    const ended = [];
    const many = range(10).map(() => model.predict(range(3).map(sample)).then(() => ended.push('many')));
    const tasks = watchTasks();
    while (tasks.length < 10) await setImmediate();
    const before = ended.length;
    await Promise.all([
      ...many,
      ...[other, model].map((each) => each.predict(sample(0)).then(() => ended.push('one'))),
    ]);
    expect(ended.lastIndexOf('one') - before).toBeLessThanOrEqual(2);
    expect(workers.length).toBe(1);
  });

  test('gives the batch of a worker that dies to another', async () => {
    const workers = watchWorkers();
    const model = await open();
    const expected = await collect(model.predictFiles(table));
    const found = [];
    for await (const batch of model.predictFiles(table)) if (found.push(batch) === 3) await workers[0].terminate();
    expect(found).toEqual(expected);
    expect(workers.length).toBe(2);
  });

  test('fails a run whose workers keep dying, and recovers', async () => {
    const kill = (worker) => worker.once('message', () => worker.terminate());
    process.on('worker', kill);
    const model = await open();
    await expectError(() => collect(model.predictFiles(table)), 'INTERNAL', /a worker failed/);
    process.off('worker', kill);
    expect((await model.predict(sample(0))).prediction).toBe('high');
  });

  test('a source of nothing but bad samples lets the event loop turn', async () => {
    const [model, signal] = [await open(), AbortSignal.timeout(20)];
    function* endless() {
      for (;;) yield {};
    }
    await expectError(
      async () => {
        for await (const _ of model.predictStream(endless(), { signal }));
      },
      'ABORTED',
      /cancelled/,
    );
  });
});

describe('a small linear model', () => {
  test('starts no worker, and gives the digits that a worker gives', async () => {
    const workers = watchWorkers();
    const model = await open({}, light);
    const results = await model.predict(range(45).map(sample));
    expect(await Promise.all(range(45).map((row) => model.predict(sample(row))))).toEqual(results);
    expect(workers).toEqual([]);

    const { content, file, checksum, workers: pool } = model.open;
    const frames = new Map([['spectrum', inputTable(content.inputs[0], Float64Array.from(spectra.values.flat()))]]);
    const { answers } = await pool.run('score', { file, checksum, frames });
    expect(results.flatMap((result) => model.classes.map((label) => result[`p_${label}`]))).toEqual([...answers]);
  });

  test.each([
    [
      'one call after another',
      async (model, signal) => {
        for (;;) await model.predict(sample(0), { signal });
      },
    ],
    ['a long list', (model, signal) => model.predict(new Array(2e6).fill(sample(0)), { signal })],
  ])('lets the event loop turn during %s', async (_, work) => {
    const model = await open({}, light);
    await expectError(() => work(model, AbortSignal.timeout(20)), 'ABORTED', /cancelled/);
  });

  test('goes to the workers if a wide filter makes it heavy', async () => {
    const wide = simulatedSpectra({ bands: 500 });
    const steps = [{ step: 'savgol', window: 301 }, { step: 'snv' }];
    const recipe = { branches: [{ input: 'spectrum', steps }], estimator: { step: 'pls', components: 3 } };
    const heavy = await saved(
      path('heavy.sgm'),
      createDataset({ inputs: { spectrum: wide }, target: wide.label }),
      recipe,
    );
    const [model, tasks] = [await open({}, heavy), watchTasks()];
    await model.predict({ spectrum: wide.values[0] });
    expect(tasks).toEqual([1]);
  });

  test("leaves a list's arrays as they were, and reads each as it comes to it", async () => {
    const [model, reused] = [await open({}, light), new Float64Array(40)];
    const lists = [
      range(300).map((row) => ({ id: row, spectrum: Float64Array.from(spectra.values[row % 45]) })),
      range(300).map((row) => ({
        id: row,
        get spectrum() {
          reused.set(spectra.values[row % 45]);
          return reused;
        },
      })),
    ];
    const expected = await collect(model.predictStream(range(300).map(sample).values()));
    for (const list of lists) expect(await model.predict(list)).toEqual(expected);
    expect(lists[0].map(({ spectrum }) => [...spectrum])).toEqual(range(300).map((row) => spectra.values[row % 45]));
  });
});

describe('close', () => {
  test('answers the calls made before it, fails streams and later calls, and ends the workers', async () => {
    const workers = watchWorkers();
    const model = await open();
    const stream = model.predictFiles(table);
    await stream.next();
    const calls = [
      outcomes(range(300).map((row) => model.predict(sample(row)))),
      model.predict(range(5000).map(sample)),
    ];
    await model[Symbol.asyncDispose]();
    expect(workers.map(({ threadId }) => threadId)).toEqual([-1]);
    expect([await calls[0], summarize(await calls[1]).rows]).toEqual([labels(300), 5000]);
    for (const call of [() => collect(stream), () => model.predict({}), () => collect(model.predictStream([]))])
      await expectError(call, 'MODEL_CLOSED', /closed/);
  });

  test('leaves nothing for exit to wait for, even while a worker is loading', async () => {
    const listeners = process.listenerCount('exit');
    const model = await open();
    await setTimeout(60);
    await model.close();
    expect(process.listenerCount('exit')).toBe(listeners);
  });

  test('is not needed: an idle model and a forgotten stream hold no timer or handle', () => {
    const script = `import { loadModel } from '${PACKAGE_URL}';
      const model = await loadModel(process.argv[1]);
      await model.predictFiles(process.argv[2]).next();
      console.log((await model.predict({ spectrum: [${spectra.values[0]}] })).prediction);`;
    expect(node(['--input-type=module', '-e', script, file, table], { timeout: 60_000 })).toMatchObject({
      status: 0,
      stdout: 'high\n',
    });
  });
});

test('a single cube is read in a worker, with the answer that it gets in an array', async () => {
  const random = seeded(1);
  const amounts = range(30).map((row) => row / 15);
  const spectrum = { axis: AXIS, values: amounts.map((amount) => meat(amount, random)) };
  const model = await open(
    {},
    await saved(path('meat.sgm'), createDataset({ inputs: { spectrum }, target: amounts }), 'pls'),
  );
  const cube = writeCube(path('meat.hdr'), { samples: 8, lines: 8, axis: AXIS }, () => meat(1, random));
  const [expected] = await model.predict([{ cube }]);
  watchTasks();
  expect([await model.predict({ cube }), await model.predict({ id: cube, spectrum: cube })]).toEqual([
    expected,
    expected,
  ]);
  expect(Workers.prototype.run.mock.calls.map(([name]) => name)).toEqual(['capture', 'capture']);
  await expectError(() => model.predict({ cube: path('gone.hdr') }), 'UNREADABLE_FILE', /gone\.hdr/);
});

test('summarize counts by status, on top of an earlier count', () => {
  const earlier = summarize(['ok', 'error', 'ok'].map((status) => ({ status })));
  expect(summarize([{ status: 'uncertain' }, { status: 'outlier' }], earlier)).toEqual({
    rows: 5,
    ok: 2,
    uncertain: 1,
    outlier: 1,
    error: 1,
  });
  expect(earlier.rows).toBe(3);
});

describe.skipIf(!hasWeights)('while a network runs', () => {
  const lamb = path('lamb.sgm');
  let long;
  beforeAll(async () => {
    const design = { animals: 5, bands: 60, photo: { width: 160, height: 120 }, subject: 0.3, seed: 1 };
    const study = await writeSimulatedStudy(path(), 'study', design);
    await saved(lamb, await readDataset(study, { target: 'grade', group: 'animal', classes: GRADES }), IN_RUNTIME);
    const text = readFileSync(study, 'utf8');
    long = path('long-study.csv', text + text.slice(text.indexOf('\n') + 1).repeat(200));
  });

  const ways = Object.keys(INTERRUPTIONS).filter((way) => process.platform !== 'win32' || !way.startsWith('SIG'));
  test.each(ways)('%s ends the process cleanly', (way) => interrupt(way, lamb, long, 15));
});
