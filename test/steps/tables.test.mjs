import { describe, expect, test } from 'vitest';
import { STEPS } from '../../dist/steps/registry.js';
import { range } from '../../dist/support/lists.js';
import { expectClose, expectError, fixture, hasWeights, simulatedSpectra } from '../support/helpers.mjs';
import { configured, context, run, table } from '../support/steps.mjs';

const oracle = fixture('learning');

test('standardize, deskew and decorrelate equal scikit-learn and SciPy', async () => {
  expectClose((await run({ step: 'standardize' }, table(oracle.skewed))).data, oracle.standardized, 1e-9);
  expectClose((await run({ step: 'deskew' }, table(oracle.skewed))).data, oracle.deskewed, 2e-3);
  expectClose(
    (await run({ step: 'decorrelate' }, table(oracle.x), undefined, table(oracle.test))).data,
    oracle.decorrelated,
    1e-8,
  );
});

test.each(['standardize', 'deskew', 'decorrelate'])('%s keeps constant columns finite', async (step) => {
  expect((await run({ step }, table(range(6).map(() => [0.1, 7])))).data.every((value) => Math.abs(value) <= 7)).toBe(
    true,
  );
});

test('crop keeps the named ranges, and refuses one with no band', async () => {
  const input = table([[1, 2, 3, 4]], [900, 910, 920, 930]);
  expect(await run({ step: 'crop', ranges: '900:905,920:1000' }, input)).toEqual(table([[1, 3, 4]], [900, 920, 930]));
  await expectError(() => run({ step: 'crop', ranges: '400:500' }, input), 'AXIS_MISMATCH', /400:500.*900 to 930/);
});

test('svm-rfe keeps 52 of 512', async () => {
  const { values, amount } = simulatedSpectra({ rows: 12, bands: 512 });
  expect((await run({ step: 'svm-rfe' }, table(values), context(amount))).cols).toBe(52);
});

describe('spearman', () => {
  const grades = range(30).map((row) => row % 3);
  const input = table(grades.map((grade, row) => [grade, Number(grade === 1), Math.floor(row / 3)]));

  test('ranks against ordered grades, and against each of unordered classes', async () => {
    expect((await run({ step: 'spearman' }, input, context(grades, ['a', 'b', 'c'], true))).names).toEqual(['0']);
    expect((await run({ step: 'spearman' }, input, context(grades, ['a', 'b', 'c']))).names).toEqual(['0', '1']);
  });

  test('says so when nothing passes', async () => {
    const fitContext = context(range(30).map((row) => row % 2));
    expect((await run({ step: 'spearman' }, input, fitContext)).cols).toBe(1);
    expect(fitContext.notes).toEqual([expect.stringMatching(/no feature.*above 0.2/)]);
  });
});

describe('screen', () => {
  const { values } = simulatedSpectra({ rows: 85, signal: 0 });
  const rare = [80, 81, 82, 83, 84];
  const input = table(
    values.map((row, index) =>
      row.map((value, band) => value + (rare.includes(index) ? band / 40 : 0) + (index === 7 && band > 20 ? 0.5 : 0)),
    ),
  );
  const classes = context(
    range(85).map((row) => (row < 80 ? row % 2 : 2)),
    ['a', 'b', 'rare'],
  );
  const exclude = (settings, using) =>
    STEPS.get('screen').exclude(input, configured({ step: 'screen', ...settings }), using);

  test('removes a faulty scan and spares a rare class', () => {
    expect(exclude({}, classes).filter((row) => row === 7 || rare.includes(row))).toEqual([7]);
  });

  test('leaves numeric targets alone, unless pooled', () => {
    expect(exclude({}, context(range(85)))).toEqual([]);
    expect(exclude({ scope: 'pooled' }, context(range(85)))).toEqual(expect.arrayContaining([7, ...rare]));
  });
});

test.skipIf(!hasWeights)("field and embed give timm's features", async () => {
  const { spectrum, resnet18 } = fixture('backbones');
  expectClose((await run({ step: 'embed' }, await run({ step: 'field' }, table([spectrum])))).data, resnet18, 1e-4);
});
