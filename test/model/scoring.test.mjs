import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { GRADES, writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { createDataset, loadModel, readDataset, train } from '../../dist/index.js';
import { decodeModel } from '../../dist/model/file.js';
import { planScoring } from '../../dist/model/scoring.js';
import { range } from '../../dist/support/lists.js';
import {
  cli,
  collect,
  csv,
  expectClose,
  expectError,
  hasWeights,
  node,
  PACKAGE_URL,
  scratch,
  simulatedSpectra,
  spectraRows,
} from '../support/helpers.mjs';

const path = scratch();
const spectra = simulatedSpectra();
const { axis, values } = spectra;
const probabilities = (rows) =>
  rows.flatMap((row) => Object.entries(row).flatMap(([field, value]) => (field.startsWith('p_') ? value : [])));
let model;

beforeAll(async () => {
  const descending = { axis: axis.toReversed(), values: values.map((row) => row.toReversed()), unit: 'nm' };
  model = await train(createDataset({ inputs: { spectrum: descending }, target: spectra.label }), {
    recipe: 'pls',
    validate: false,
  });
});

describe('spectra', () => {
  test("are matched by wavelength, and a bare array follows the training data's order", async () => {
    const expected = await model.predict({ spectrum: { axis, values: values[0] } });
    expect(expected).toMatchObject({ prediction: 'high', status: 'ok' });
    expect(Object.keys(expected)).toEqual(['id', 'prediction', 'p_high', 'p_low', 'p_mid', 'status', 'detail']);
    expect(await model.predict({ spectrum: values[0].toReversed() })).toEqual(expected);
    expect(
      await model.predict({ spectrum: { axis: [800, ...axis.map((band) => band + 0.01)], values: [9, ...values[0]] } }),
    ).toEqual(expected);
  });

  test.each([
    [
      { axis: axis.map((band) => band + 100), values: values[0] },
      'AXIS_MISMATCH',
      /trained on 40 bands from 900 to 1095.*1000 to 1195/,
    ],
    [{ axis, values: values[0], unit: 'cm-1' }, 'AXIS_MISMATCH', /unit/],
    [values[0].slice(1), 'AXIS_MISMATCH', /exactly 40/],
    [{ axis, values: values[0].with(2, Number.NaN) }, 'BAD_SPECTRUM', /band 910/],
    [axis.map(() => 0.5), 'BAD_SPECTRUM', /flat/],
    [undefined, 'MISSING_INPUT', /no "spectrum"/],
  ])('predict throws on a bad one (%#)', (spectrum, code, message) =>
    expectError(() => model.predict({ spectrum }), code, message),
  );

  test('a model trained with references refuses to score without them', async () => {
    const white = axis.map(() => 2);
    const calibrated = await train(
      createDataset({ inputs: { spectrum: { axis, values, white } }, target: spectra.label }),
      { recipe: 'pls', validate: false },
    );
    expect((await calibrated.predict({ spectrum: values[1], white })).prediction).toBe('low');
    await expectError(
      () => calibrated.predict({ spectrum: values[1], white, dark: white }),
      'INVALID_INPUT',
      /without a dark/,
    );
    await expectError(
      () => calibrated.predict({ spectrum: values[1], white: null }),
      'MISSING_INPUT',
      /white reference/,
    );
    await expectError(
      () => calibrated.evaluate(path('raw.csv', csv(spectraRows(spectra))), { target: 'label' }),
      'MISSING_INPUT',
      /white reference/,
    );
  });
});

test('an axis given in scoring must be the one given in training', async () => {
  const table = path('index.csv', csv(spectraRows({ ...spectra, axis: range(40) })));
  const indexed = await train(await readDataset(table, { target: 'label', axis: '900:1095' }), {
    recipe: 'pls',
    validate: false,
  });
  expect((await indexed.evaluate(table, { axis: '900:1095' })).n).toBe(45);
  await expectError(() => indexed.evaluate(table, { axis: '1095:900' }), 'AXIS_MISMATCH', /--axis 1095:900/);
});

describe('predictStream', () => {
  test('keeps order, marks bad samples in place, and lets the source reuse its array', async () => {
    const buffer = new Float64Array(axis.length);
    function* source() {
      for (const row of range(1500)) {
        buffer.set(values[row % 45]);
        yield row % 100 === 7 ? null : { id: row, spectrum: { axis, values: buffer } };
      }
    }
    const alone = await model.predict(values.map((row) => ({ spectrum: { axis, values: row } })));
    const results = await collect(model.predictStream(source()));
    expect(results.map(({ prediction }) => prediction)).toEqual(
      range(1500).map((row) => (row % 100 === 7 ? null : alone[row % 45].prediction)),
    );
    expect(results[7]).toMatchObject({ status: 'error', p_low: null, detail: expect.stringMatching(/no "spectrum"/) });
  });

  test('answers a source that waits for each answer', async () => {
    let answered;
    async function* source() {
      for (const row of values.slice(0, 3)) {
        const answer = new Promise((resolve) => (answered = resolve));
        yield { spectrum: { axis, values: row } };
        await answer;
      }
      throw new Error('the instrument was unplugged');
    }
    const ids = [];
    await expect(async () => {
      for await (const { id } of model.predictStream(source())) answered(ids.push(id));
    }).rejects.toThrow('unplugged');
    expect(ids).toEqual(['1', '2', '3']);
  });

  test('reads an endless source only a little ahead', async () => {
    let read = 0;
    function* endless() {
      for (; ; read++) yield { spectrum: values[0] };
    }
    const limited = await loadModel(model.toBytes(), { threads: 1 });
    for await (const _ of limited.predictStream(endless())) {
      await new Promise((resolve) => setTimeout(resolve, 200));
      break;
    }
    expect(read).toBeLessThan(5000);
    await limited.close();
    await expectError(() => limited.predict({ spectrum: values[0] }), 'MODEL_CLOSED', /closed/);
  });
});

test('evaluate counts an unseen class and an unscored row as wrong', async () => {
  const rows = spectraRows(spectra).slice(0, 11);
  [rows[1][1], rows[2][5], rows[3][1], rows[4][1]] = ['goat', 'oops', '', 'HIGH'];
  const result = await model.evaluate(path('test.csv', csv(rows)), { target: 'label' });
  expect(result).toMatchObject({
    n: 9,
    accuracy: 7 / 9,
    unlabelled: 1,
    classes: ['high', 'low', 'mid', 'goat'],
    unscored: [{ id: 's2' }],
  });
});

test('joined tables are matched by their columns, and an unmatched id is an error row', async () => {
  const rows = spectraRows(spectra);
  const nose = [['id', 'gas', 'heat'], ...spectra.id.map((id, row) => [id, spectra.amount[row], row % 4])];
  const tables = [
    path('lab.csv', csv(rows.map((row) => row.slice(0, 2)))),
    path('nir.csv', csv(rows.map((row) => row.toSpliced(1, 2)))),
    path('nose.csv', csv(nose)),
  ];
  const recipe = {
    branches: ['spectrum', 'nose'].map((input) => ({ input, steps: [{ step: 'standardize' }] })),
    estimator: { step: 'svm' },
  };
  const fused = await train(await readDataset(tables, { target: 'label' }), { recipe, validate: false });
  const other = path('other.csv', csv([nose[0], ...nose.slice(2).reverse()].map((row) => row.toReversed())));
  const results = (await collect(fused.predictFiles([tables[1], other]))).flat();
  expect(results[0]).toMatchObject({
    id: 's1',
    status: 'error',
    detail: expect.stringMatching(/"s1" is not in .*other\.csv/),
  });
  expect(
    await fused.predict({ id: 's2', spectrum: values[1], nose: { heat: 1, gas: spectra.amount[1] } }),
  ).toMatchObject({ p_low: expect.closeTo(results[1].p_low, 9) });
  await expectError(
    () => collect(fused.predictFiles(tables[1])),
    'MISSING_COLUMN',
    /"nose" needs the columns gas, heat/,
  );
});

describe.skipIf(!hasWeights)('the fused lamb recipe', () => {
  let table;
  let lamb;
  beforeAll(async () => {
    table = await writeSimulatedStudy(path(), 'study', {
      animals: 10,
      bands: 120,
      photo: { width: 200, height: 150 },
      subject: 0.3,
      seed: 1,
    });
    lamb = await train(await readDataset(table, { target: 'grade', group: 'animal', classes: GRADES }), {
      recipe: 'gadf-photo-svm',
    });
    await lamb.save(path('lamb.sgm'));
  });

  test('gives the same answers in a new process, in any batch and at any thread count', async () => {
    expect(lamb.validation.accuracy).toBeGreaterThan(0.8);
    const here = await lamb.predict(await readDataset(table));
    for (const threads of ['1', '3'])
      expectClose(
        probabilities(JSON.parse(cli(['predict', path('lamb.sgm'), table, '--json', '--threads', threads]).stdout)),
        probabilities(here),
        1e-9,
      );
    const [, , , photo, ...spectrum] = readFileSync(table, 'utf8').split('\n')[6].split(',');
    expectClose(
      probabilities([await lamb.predict({ spectrum: spectrum.map(Number), photo: readFileSync(path(photo)) })]),
      probabilities([here[5]]),
      1e-9,
    );
  });

  test('computes only the photo features that selection kept', () => {
    const { content } = decodeModel(lamb.toBytes(), 'lamb');
    const names = ({ nodes }, step) => nodes.find((node) => node.step === step).state.names;
    expect(names(planScoring(content), 'color-texture')).toEqual(names(content, 'spearman'));
    expect(names(content, 'spearman').length).toBeLessThan(names(content, 'color-texture').length);
  });

  test('names a missing or broken photo, in scoring and in training', async () => {
    const text = readFileSync(table, 'utf8');
    path('cut.jpg', readFileSync(path('study/study-1-b.jpg')).subarray(0, 3000));
    const broken = path(
      'broken.csv',
      text.replace('study/study-1-b.jpg', 'cut.jpg').replace('study/study-2-a.jpg', 'gone.jpg'),
    );
    const details = (await collect(lamb.predictFiles(broken))).flat().map(({ detail }) => detail);
    expect(details.slice(0, 5)).toEqual([
      '',
      expect.stringMatching(/line 3: .*cut\.jpg cannot be decoded/),
      '',
      expect.stringMatching(/line 5: .*gone\.jpg does not exist/),
      '',
    ]);
    await expectError(
      async () => train(await readDataset(broken, { target: 'grade' }), { recipe: 'photo-svm' }),
      'BAD_PHOTO',
      /line 3: .*cut\.jpg/,
    );
  });

  test.each([0, 40, 150, 300, 500])('process.exit() %i ms into scoring does not abort', (delay) => {
    const script = `import { loadModel } from '${PACKAGE_URL}';
      const model = await loadModel(process.argv[1]);
      setTimeout(() => process.exit(7), ${delay});
      for (;;) await model.evaluate(process.argv[2]);`;
    expect(node(['--input-type=module', '-e', script, path('lamb.sgm'), table])).toMatchObject({
      status: 7,
      signal: null,
    });
  });

  test('a model left open does not keep the process alive', () => {
    const script = `import { loadModel } from '${PACKAGE_URL}'; console.log((await (await loadModel(process.argv[1])).evaluate(process.argv[2])).n)`;
    expect(node(['--input-type=module', '-e', script, path('lamb.sgm'), table], { timeout: 60_000 })).toMatchObject({
      status: 0,
      stdout: '30\n',
    });
  });
});
