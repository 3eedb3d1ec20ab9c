import { beforeAll, expect, test } from 'vitest';
import { readDataset, train } from '../../dist/index.js';
import { cli, collect, csv, expectError, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const [header, ...scans] = spectraRows(simulatedSpectra({ rows: 60 }));
// Rows 30 apart have one grade, and stand for two scans of one fruit.
const rows = [
  [...header, 'tree', 'fruit'],
  ...scans.map((row, index) => [...row, `t${Math.floor((index % 30) / 5)}`, index % 5]),
];
const table = path('scans.csv', csv(rows));
let model;

beforeAll(async () => {
  model = await train(await readDataset(table, { target: 'label', specimen: 'tree,fruit' }), { recipe: 'pls' });
  await model.save(path('m.sgm'));
});

test('validation and evaluation count specimens, and keep their scans in one fold', async () => {
  expect([
    model.validation.n,
    (await model.evaluate(table)).n,
    (await model.evaluate(table, { specimen: 'none' })).n,
  ]).toEqual([30, 30, 60]);
  expect(model.validation.groups).toBeLessThanOrEqual(30);
});

test("a specimen's result is the mean of its scans, with their number and spread", async () => {
  const [specimens, each] = await Promise.all(
    [{}, { specimen: 'none' }].map(async (options) => (await collect(model.predictFiles(table, options))).flat()),
  );
  const [a, b] = [each[0].p_high, each[30].p_high];
  expect(specimens.length).toBe(30);
  expect(specimens[0]).toMatchObject({
    id: 't0/0',
    p_high: expect.closeTo((a + b) / 2, 12),
    scans: 2,
    failed: 0,
    spread: expect.closeTo(Math.abs(a - b) / Math.SQRT2, 12),
  });
});

test('a scan that cannot be scored is reported on its specimen', () => {
  const { status, stdout } = cli(['predict', path('m.sgm'), path('bad.csv', csv(rows.with(1, rows[1].with(5, 'x'))))]);
  expect([status, ...stdout.split('\n', 2)]).toEqual([
    3,
    'id,prediction,p_high,p_low,p_mid,scans,failed,spread,status,detail',
    expect.stringMatching(/^t0\/0,high,.*,1,1,,ok,"without 1 scan: .*line 2/),
  ]);
});

test('a Dataset is evaluated by the remembered specimens, and tables that lack them get a warning', async () => {
  const data = await readDataset(table, { target: 'label' });
  expect((await model.evaluate(data)).n).toBe(30);
  await expectError(() => model.evaluate(data, { where: 'tree=t0' }), 'INVALID_OPTION', /readDataset/);
  const { stdout, stderr } = cli([
    'predict',
    path('m.sgm'),
    table,
    path('bare.csv', csv([header, scans[0]])),
    '--target',
    'label',
    '--group',
    'tree',
  ]);
  expect([stdout.trim().split('\n').length, stderr]).toEqual([62, expect.stringMatching(/lack the specimen columns/)]);
});

test('a key that puts two grades in one specimen is refused', () =>
  expectError(
    () => readDataset(table, { target: 'label', specimen: 'tree' }),
    'BAD_TARGET',
    /"high" in .*line 2 and "low" in .*line 3/,
  ));
