import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDataset, readDataset, train } from '../../dist/index.js';
import { cli, csv, expectError, ROOT, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const read = (header, rows, options) =>
  readDataset(path('t.csv', csv([[...header, 1, 2, 3], ...rows.map((row) => [row, 1, 2, 4])])), options);
const gradesOf = ({ target }) => [...target.values].map((place) => target.classes[place]);

test('cuts follow the lamb paper: below 15, 15 to 20, above 20', async () => {
  const data = await read(['tvbn'], [14.9, 15, 20, 20.1, ''], { target: 'tvbn', cut: '15,20' });
  expect([gradesOf(data), data.target.ordered]).toEqual([['below 15', '15 to 20', '15 to 20', 'above 20'], true]);
  expect(
    gradesOf(
      createDataset({
        inputs: {
          spectrum: [
            [1, 2],
            [3, 4],
          ],
        },
        target: [5, 4],
        cut: [5],
        classes: ['low', 'high'],
      }),
    ),
  ).toEqual(['high', 'low']);
});

test('TVB-N is worked out from the titration', async () => {
  // (1.1 - 0.1) * 0.1 * 14 / 7 * 100 is 20, and (1.6 - 0.1) * 0.1 * 14 / 14 * 100 is 15, whatever rounding makes of them.
  const rows = [
    [1.1, 0.1, 7],
    [1.6, 0.1, 14],
    [1.1, 0.1, 10],
    [1.6, 0.1, 10],
  ];
  const data = await read(['sample_ml', 'blank_ml', 'mass_g'], rows, {
    gradeRule: join(ROOT, 'examples/grade-rules/tvb-n.json'),
  });
  expect([data.target.name, gradesOf(data)]).toEqual(['freshness', ['sub-fresh', 'sub-fresh', 'fresh', 'spoiled']]);
});

test('a weighted score says when it is made of the inputs', async () => {
  const terms = [
    { column: 'ssc', weight: 0.5, min: 10, max: 20 },
    { column: 'red', weight: 0.5, min: 0, max: 1 },
  ];
  const gradeRule = {
    terms,
    cuts: [
      { at: 0.3, equal: 'above' },
      { at: 0.7, equal: 'above' },
    ],
    classes: ['processing', 'standard', 'premium'],
  };
  const data = await read(
    ['ssc', 'red'],
    [
      [12, 0.3],
      [12, 0.4],
      [18, 0.6],
    ],
    { gradeRule, features: 'red' },
  );
  expect(gradesOf(data)).toEqual(['processing', 'standard', 'premium']);
  expect(data.notes.join()).toMatch(/partly made of the inputs red/);
});

test.each([
  [{ cut: '20,15' }, 'INVALID_OPTION', /ascending/],
  [{ cut: '15,x' }, 'INVALID_OPTION', /cut\[1\]/],
  [{ cut: '15,20', classes: 'a,b' }, 'INVALID_OPTION', /3 classes, and 2/],
  [{ gradeRule: { column: 'ph', cuts: [{ at: 6, equal: 'above' }] } }, 'MISSING_COLUMN', /"ph"/],
  [{ cut: '15' }, 'BAD_TARGET', /line 3: "tvbn" holds "n.d."/],
])('%o is refused', (options, code, message) =>
  expectError(() => read(['tvbn'], [12, 'n.d.'], { target: 'tvbn', ...options }), code, message),
);

test('a model remembers its rule, and grades the numbers that it is evaluated on', async () => {
  const table = path('amounts.csv', csv(spectraRows(simulatedSpectra())));
  const model = await train(
    await readDataset(table, { target: 'amount', cut: [0.5, 1.5], classes: ['low', 'mid', 'high'] }),
    { recipe: 'pls', validate: false },
  );
  await model.save(path('m.sgm'));
  const expected = await model.evaluate(await readDataset(table, { target: 'label' }));
  expect(expected.accuracy).toBeGreaterThan(0.9);
  expect(await model.evaluate(await readDataset(table, { target: 'amount' }))).toEqual(expected);
  await expectError(() => model.evaluate(table, { cut: '1,2' }), 'BAD_TARGET', /cut at 0.5,1.5/);
  expect(JSON.parse(cli(['evaluate', path('m.sgm'), table, '--json']).stdout)).toEqual(expected);
});

test.each([[['1', '2', '3']], [['low', 'mid', 'high']]])(
  'grades named %j are not cut a second time',
  async (classes) => {
    const spectra = simulatedSpectra();
    const options = { target: 'amount', cut: [0.5, 1.5], classes };
    const table = path('scores.csv', csv(spectraRows(spectra)));
    const data = await readDataset(table, options);
    const graded = (column) => path('graded.csv', csv(spectraRows({ ...spectra, [column]: gradesOf(data) })));
    const model = await train(data, { recipe: 'pls', validate: false });
    const { confusion } = await model.evaluate(table);
    expect((await model.evaluate(graded('label'), { target: 'label' })).confusion).toEqual(confusion);
    if (classes[0] === 'low') expect((await model.evaluate(graded('amount'))).confusion).toEqual(confusion);
    await model.close();
  },
);
