import { describe, expect, test } from 'vitest';
import { applyLinear, ldaFit, plsFit, successiveProjections } from '../../dist/kernels/index.js';
import { rowOf } from '../../dist/kernels/matrix.js';
import { STEPS } from '../../dist/steps/registry.js';
import { argmax, range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { expectClose, expectError, fixture, simulatedSpectra } from '../support/helpers.mjs';
import { configured, context, run, table } from '../support/steps.mjs';

const oracle = fixture('chemometrics');
const CLASSES = ['a', 'b', 'c'];

describe('preprocessing equals NumPy', () => {
  const { x, axis, preprocessing } = oracle;
  test.each(['msc', 'l2', 'absorbance', 'derivative'])('%s', async (step) =>
    expectClose((await run({ step }, table(x, axis))).data, preprocessing[step], 1e-9),
  );

  test('the second derivative and the moving average, away from the ends', async () => {
    const even = table(
      x,
      range(20).map((band) => 2 * band),
    );
    const inner = ({ data }, margin) => data.filter((_, cell) => cell % 20 >= margin && cell % 20 < 20 - margin);
    expectClose(inner(await run({ step: 'derivative', order: 2 }, even), 1), preprocessing.second, 1e-9);
    expectClose(inner(await run({ step: 'moving-average' }, even), 2), preprocessing.average, 1e-9);
  });

  test('msc keeps the training mean for new rows', async () => {
    expectClose(
      (await run({ step: 'msc' }, table(x), undefined, table([x[2].map((value) => 3 * value + 1)]))).data,
      preprocessing.msc[2],
      1e-9,
    );
  });
});

describe.each(Object.entries(oracle.shapes))('%s data', (_, data) => {
  const [input, unseen] = [table(data.x), table(data.test)];

  test.each(data.cases)('$settings on $y equals scikit-learn', ({ settings, y, expected }) => {
    const [step, fitContext] = [STEPS.get(settings.step), context(data[y], y === 'labels' ? CLASSES : [])];
    const scores = step.score(unseen, step.fit(input, configured(settings), fitContext));
    expectClose(
      settings.step === 'lda' ? scores.map((score, cell) => score - scores[cell - (cell % 3)]) : scores,
      expected,
      1e-6,
    );
  });

  test('pca equals scikit-learn, and spa equals pivoted QR', async () => {
    expectClose((await run({ step: 'pca', components: 4 }, input, undefined, unseen)).data, data.pca, 1e-8);
    expect((await run({ step: 'pca', variance: 0.95 }, input)).cols).toBe(data.pca95);
    expect(successiveProjections(data.x, 6)).toEqual(data.spa);
  });
});

test('PLS-DA decided by LDA equals LDA on its outputs, and does not mask a middle grade', () => {
  const labels = range(60).map((row) => row % 3);
  const x = labels.map((label, row) => [label + 0.1 * Math.sin(row), Math.cos(7 * row)]);
  const [largest, decided] = ['largest', 'lda'].map((decide) =>
    applyLinear(plsFit(x, labels, { components: [2], classes: 3, decide }).models[0], x),
  );
  expectClose(
    decided.data,
    applyLinear(ldaFit(largest, labels, { classes: 3, shrinkage: [1e-6] })[0], largest).data,
    1e-6,
  );
  const right = (scores) => labels.filter((label, row) => argmax(rowOf(scores, row)) === label).length;
  expect([right(largest) < 55, right(decided)]).toEqual([true, 60]);
});

describe('more components than the rank', () => {
  const { x, numbers } = oracle.shapes.tall;
  const rankTwo = table(x.map(([a, b]) => [a, b, a, 5, a + b]));

  test.each([
    { step: 'pca', components: 4 },
    { step: 'spa', keep: 4 },
  ])('$step keeps what there is, and says so', async (step) => {
    const fitContext = context(numbers);
    expect([(await run(step, rankTwo, fitContext)).cols, fitContext.notes]).toEqual([
      2,
      [expect.stringMatching(/keeps 2 \w+, not 4/)],
    ]);
  });

  test('pls gives the full-rank model, and says so', () => {
    const [pls, fitContext] = [STEPS.get('pls'), context(numbers)];
    expect(pls.fit(rankTwo, { components: 9 }, fitContext)).toEqual(pls.fit(rankTwo, { components: 2 }, fitContext));
    expect(fitContext.notes).toEqual([expect.stringMatching(/uses 2 components, not 9/)]);
  });

  test('identical rows are an error that says so', () =>
    expectError(() => run({ step: 'pca' }, table(x.map(() => [1, 2]))), 'INVALID_INPUT', /every row is the same/));
});

test('trim-noise cuts a wild end, and spares a sharp peak at the other', async () => {
  const [{ values, axis }, random] = [simulatedSpectra({ bands: 200 }), seeded(1)];
  const rows = values.map((row) => {
    const height = 20 * normal(random);
    return row.map(
      (value, band) => value + (band < 25 ? normal(random) : height * Math.exp(-(((band - 195) / 4) ** 2))),
    );
  });
  const { axis: kept } = await run({ step: 'trim-noise' }, table(rows, axis));
  expect([kept[0], kept.at(-1)]).toEqual([axis[26], axis[199]]);
  expect((await run({ step: 'trim-noise' }, table(values, axis))).cols).toBe(200);
});

test('one-hot spreads a text column, and other steps refuse one', async () => {
  const input = {
    ...table([
      [0, 5],
      [1, 6],
      [-1, 7],
    ]),
    categories: [['ewe', 'ram'], null],
  };
  expect(await run({ step: 'one-hot' }, input)).toMatchObject({
    names: ['0=ewe', '0=ram', '1'],
    data: Float64Array.of(1, 0, 5, 0, 1, 6, 0, 0, 7),
  });
  await expectError(() => run({ step: 'standardize' }, input), 'INVALID_RECIPE', /one-hot/);
});

test('spa picks the same columns from many rows, which it first reduces, as from few', () => {
  const { values } = simulatedSpectra({ rows: 30, bands: 20 });
  const repeated = range(3000).map((row) => values[row % 30]);
  expect(successiveProjections(repeated, 12)).toEqual(successiveProjections(values, 12));
});
