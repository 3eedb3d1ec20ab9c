import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { cli, csv, hasWeights, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const rows = spectraRows(simulatedSpectra());
const table = path('train.csv', csv(rows));
const model = path('m.sgm');
const training = ['train', table, '--target', 'label', '--recipe', 'pls'];
let trained;

beforeAll(() => {
  trained = cli([...training, '--out', model, '--json']);
});

test('train prints its result as JSON, and what it took as what on standard error', () => {
  expect(JSON.parse(trained.stdout)).toMatchObject({
    recipe: { name: 'pls' },
    validation: { n: 45, scheme: expect.any(String) },
  });
  expect(trained.stderr).toMatch(/id: column "id"\ninput "spectrum": 40 bands.*\ntarget "label": classes high \(15\)/);
  expect(cli([...training, '--out', path('text.sgm')]).stdout).toMatch(/accuracy \d.*95% interval/);
});

test('evaluate prints the metrics', () => {
  expect(Object.keys(JSON.parse(cli(['evaluate', model, table, '--json']).stdout))).toEqual(
    expect.arrayContaining(['n', 'accuracy', 'precision', 'recall', 'f1', 'mcc', 'confusion']),
  );
});

test('explain prints its shape as JSON or a summary as text, and exits with 3 after a bad row', () => {
  const { status, stdout } = cli([
    'explain',
    model,
    path('some.csv', csv(rows.slice(0, 4).with(2, rows[2].with(4, 'x')))),
    '--json',
  ]);
  const { samples, inputs, bands, unexplained, method } = JSON.parse(stdout);
  const number = expect.any(Number);
  expect([status, method, inputs, bands.length]).toEqual([3, 'exact', { spectrum: 1 }, 20]);
  expect(samples).toMatchObject(
    ['s1', 's3'].map((id) => ({ id, score: number, base: number, contributions: { '900-910': number } })),
  );
  expect(bands[0]).toMatchObject({ from: number, to: number, importance: number });
  expect(unexplained).toEqual([{ id: 's2', detail: expect.stringMatching(/line 3/) }]);
  expect(cli(['explain', model, table, '--bands', '4']).stdout).toMatch(
    /^exact Shapley.*importance\n950-1000 .*\ns1 +high.*25 more/s,
  );
});

test('predict writes a row for every row, keeps text as text, and exits with 3 after a bad one', () => {
  const input = path(
    'new.csv',
    csv(
      [rows[0], rows[1].with(0, '=1+1'), rows[2].with(4, 'x'), rows[3].with(0, '-7')].map((row) => row.toSpliced(1, 2)),
    ),
  );
  const { status, stdout } = cli(['predict', model, input]);
  expect(status).toBe(3);
  expect(stdout.split('\n')).toEqual([
    'id,prediction,p_high,p_low,p_mid,status,detail',
    expect.stringMatching(/^'=1\+1,high,0\.\d+,.*,ok,$/),
    expect.stringMatching(/^s2,,,,,error,".*line 3: column ""905""/),
    expect.stringMatching(/^-7,mid,/),
    '',
  ]);
  cli(['predict', model, input, '--out', path('out.jsonl')]);
  expect(
    readFileSync(path('out.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual(['=1+1', 's2', '-7']);
});

test("a preset, and a model's chosen recipe, can be printed and trained with", () => {
  expect(cli(['recipes']).stdout).toMatch(/gadf-photo-svm/);
  for (const name of ['pls', model]) {
    const recipe = path('recipe.json', cli(['recipes', name]).stdout);
    expect(
      cli(['train', table, '--target', 'amount', '--recipe', recipe, '--no-validate', '--out', path('r.sgm')]).status,
    ).toBe(0);
  }
});

test.each([
  [['train', table, '--out', 'x.sgm'], 2, /--target/],
  [[...training, '--out', path('x.sgm'), '--threads', '0'], 2, /--threads/],
  [['fly'], 2, /unknown command/],
  [['predict', model, table, '--out', table], 2, /would overwrite/],
  [['train', `${table}#Sheet1`, '--target', 'label', '--out', table], 2, /would overwrite/],
  [['predict', table, table], 1, /train\.csv is damaged or is not a spectrograde model/],
  [
    ['predict', model, path('other.csv', 'id,400,401,402\na,1,2,3\n'), '--out', path('none/out.csv')],
    1,
    /other\.csv: .*trained on 40 bands/,
  ],
])('a failure has its exit code and writes nothing (%#)', (args, status, message) => {
  expect(cli(args)).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
  expect(readdirSync(path('none'))).toEqual([]);
});

test.skipIf(!hasWeights)('the demo runs the fused recipe and calls it simulated', () => {
  const { runs, leftOut } = JSON.parse(cli(['demo', '--json'], { cwd: path() }).stdout);
  expect([leftOut, runs.at(-1).title]).toEqual([[], expect.stringMatching(/^Simulated.*gadf-photo-svm/)]);
  expect(runs[0].test.r2).toBeGreaterThan(0.95);
  expect(readdirSync(path('spectrograde-demo'))).toEqual(
    expect.arrayContaining(['tecator.csv', 'tecator-report.html', 'simulated.csv']),
  );
});

test('with no network the demo runs the rest, and says what it left out', () => {
  const { status, stdout } = cli(['demo', '--out', path('offline')], {
    env: { HF_HUB_OFFLINE: '1', SPECTROGRADE_CACHE: path('empty') },
  });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Tecator.*Simulated.*Left out gadf-svm/s)]);
});
