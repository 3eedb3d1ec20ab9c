import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { sampleAt } from '../../dist/bench/singles.js';
import { Stopwatch } from '../../dist/bench/stages.js';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { bench, readDataset, train } from '../../dist/index.js';
import { fromFiles } from '../../dist/model/sources.js';
import { cli, collect, csv, expectError, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const rows = spectraRows(simulatedSpectra());
const [table, model, saved] = [path('spectra.csv', csv(rows)), path('pls.sgm'), path('saved.json')];
let first;

async function trained(from, reading, recipe) {
  const made = await train(await readDataset(from, { group: 'none', ...reading }), { recipe, validate: false });
  await made.close();
  return made;
}

beforeAll(async () => {
  await (await trained(table, { target: 'label' }, 'pls')).save(model);
  const { stdout, stderr } = cli(['bench', model, table, '--threads', '1', '--json', '--save', saved]);
  expect(stderr).not.toMatch(/error/);
  first = JSON.parse(stdout);
});

/** A baseline so far from any real time that no machine changes the verdict. */
function baselineTimes(factor) {
  const passes = first.passes.map(({ wall, cpu }) => ({ wall: factor * wall, cpu: factor * cpu }));
  return path(`times-${factor}.json`, JSON.stringify({ ...first, passes }));
}

test('bench gives throughput, latency and each stage, and saves them', () => {
  const { rows, rowsPerSecond, latency, stages, job } = first;
  expect([rows, job.threads]).toEqual([45, 1]);
  // savgol is folded into pls.
  expect(stages.map(({ stage }) => stage)).toEqual(['reading', 'snv', 'pls', 'outlier checks', 'other']);
  for (const figure of [rowsPerSecond, latency.p50, ...stages.map(({ msPerRow }) => msPerRow)])
    expect(figure).toBeGreaterThan(0);
  expect(latency.p50 <= latency.p95 && latency.p95 <= latency.p99).toBe(true);
  expect(JSON.parse(readFileSync(saved, 'utf8'))).toEqual(first);
});

test('a slowdown exits with 1 and is not saved', () => {
  const out = path('slower.json');
  const { status, stdout } = cli([
    'bench',
    model,
    table,
    '--threads',
    '1',
    '--baseline',
    baselineTimes(0.001),
    '--save',
    out,
  ]);
  expect([status, existsSync(out)]).toEqual([1, false]);
  expect(stdout).toMatch(/rows a second.*p99.*snv.*baseline: \+[\d.]+%, slower/s);
});

test('the same samples in another file pass against a slower baseline', async () => {
  const moved = path('moved.csv', csv(rows, ';'));
  const { comparison } = await bench(model, moved, { threads: 1, baseline: baselineTimes(1000) });
  expect(comparison.verdict).toBe('same');
  expect(comparison.change).toBeLessThan(0);
});

test('a baseline of another job is refused', async () => {
  const other = (await trained(table, { target: 'amount' }, 'pls')).toBytes();
  const changed = path('changed.csv', csv(rows.with(1, rows[1].with(5, 0.25))));
  const elsewhere = { ...first, job: { ...first.job, processor: 'Z80' } };
  for (const [source, from, options, message] of [
    [other, table, {}, /saved.json was measured with another model/],
    [model, changed, {}, /other samples/],
    [model, table, { threads: 2 }, /--threads 1, not 2/],
    [model, table, { baseline: elsewhere }, /another processor \(Z80\)/],
    [model, table, { baseline: path('empty.json', '{}') }, /empty.json is not a saved benchmark/],
    [model, table, { baseline: undefined, tolerance: 5 }, /needs a baseline/],
  ])
    await expectError(
      () => bench(source, from, { threads: 1, baseline: saved, ...options }),
      'INVALID_OPTION',
      message,
    );
  expect(cli(['bench', model, table, '--save', table]).status).toBe(2);
});

test('a table with a bad row, or with none, is not timed', async () => {
  const bad = path('bad.csv', csv(rows.with(3, rows[3].with(7, 'x'))));
  await expectError(() => bench(model, bad), 'INVALID_INPUT', /"s3" cannot: .*bad.csv line 4/);
  await expectError(() => bench(model, path('none.csv', csv([rows[0]]))), 'TOO_FEW_ROWS', /none.csv/);
});

test('the steps of a photo are timed apart', async () => {
  const design = { animals: 4, bands: 20, photo: { width: 200, height: 150 }, subject: 0.3, seed: 1 };
  const photos = await writeSimulatedStudy(path(), 'photos', design);
  const { stages } = await bench((await trained(photos, { target: 'grade' }, 'photo-svm')).toBytes(), photos);
  expect(stages.map(({ stage }) => stage)).toEqual(expect.arrayContaining(['segment', 'color-texture', 'svm']));
});

test('an image that is made on demand counts for the step that makes it', async () => {
  let now = 0;
  const { time, ms } = new Stopwatch(() => now);
  const spend = (ms) => {
    now += ms;
  };
  const images = time('field', () => ({ kind: 'images', rows: 2, load: async () => spend(5) }));
  await time('embed', async () => {
    for (const row of [0, 1]) await images.load(row).then(() => spend(100));
  });
  expect(() => time('svm', () => expect.fail(spend(1)))).toThrow();
  spend(1000);
  time('svm', () => spend(1));
  expect([...ms]).toEqual([
    ['field', 10],
    ['embed', 200],
    ['svm', 2],
  ]);
});

test('the single samples get the answers of their rows, with references, ranges and text features', async () => {
  const white = path('white.csv', csv(rows[0].slice(3).map((band) => [band, 2 + band / 1000])));
  const mixed = path('mixed.csv', csv(rows.map((row, at) => [at ? ['red', 'black'][at % 2] : 'breed', ...row])));
  const reading = { target: 'label', white, range: '950:1050', features: ['breed', 'amount'] };
  const branches = [
    { input: 'spectrum', steps: [] },
    { input: 'sensor', steps: [{ step: 'one-hot' }] },
  ];
  const recipe = { branches, estimator: { step: 'pls', components: 2 } };
  const fused = await train(await readDataset(mixed, reading), { recipe, validate: false });
  const [samples] = fromFiles(fused.open.content, mixed, { white }, 100).batches;
  const [expected] = await collect(fused.predictFiles(mixed, { white }));
  for (const row of [0, 1, 2])
    expect((await fused.predict(sampleAt(samples, row))).p_low).toBeCloseTo(expected[row].p_low, 9);
  await fused.close();
});
