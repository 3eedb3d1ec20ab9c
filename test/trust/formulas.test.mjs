import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toMatrix } from '../../dist/kernels/matrix.js';
import { native } from '../../dist/native/addon.js';
import { argmax, range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { calibrate, gradeSet, marginOf } from '../../dist/trust/conformal.js';
import { evenlyByClass, fitSubspace, limitsOf } from '../../dist/trust/limits.js';
import { studentT } from '../../dist/trust/student.js';
import { expectClose, fixture } from '../support/helpers.mjs';

const oracle = fixture('trust');

test("T2 and Q are those of scikit-learn's PCA, in a batch of any length", () => {
  const subspace = fitSubspace(toMatrix(oracle.x), 4, false);
  const often = (rows) => range(500).flatMap(() => rows);
  expectClose(native.subspaceDistances(toMatrix(often(oracle.new)), subspace), often(oracle.distances), 1e-8);
  expect(() => native.subspaceDistances(toMatrix([[1, 2]]), subspace)).toThrow(/fitted on 32 columns/);
});

test("limits and margins match NumPy, with SciPy's t", () => {
  expectClose(limitsOf(toMatrix(oracle.heldOut).data, 25, 1), oracle.limits, 1e-3);
  for (const { z, freedom, t } of oracle.student) expectClose([studentT(z, freedom)], [t], 3e-3);
  for (const { count, margin } of oracle.margins)
    expectClose([marginOf(Float64Array.from(oracle.errors.slice(0, count)), count)], [margin], 1e-3);
});

test.each([5, 12, 30, 200])('a margin from %i errors covers nine in ten new ones', (count) => {
  const random = seeded(count);
  const draw = () => normal(random);
  const held = range(3000).filter(() => Math.abs(draw()) <= marginOf(Float64Array.from(range(count), draw), count));
  expect(held.length / 3000).toBeGreaterThan(0.885);
  expect(held.length / 3000).toBeLessThan(0.94);
});

test('copies of a row are no more evidence than the row', () => {
  const errors = oracle.errors.slice(0, 12);
  const copied = Float64Array.from(errors.flatMap((error) => range(20).map(() => error)));
  expect(marginOf(copied, 12)).toBe(marginOf(Float64Array.from(errors), 12));
});

test('the threshold is the conformal quantile of the true grade, and at most 0.8', () => {
  const threshold = (rights) =>
    calibrate(Float64Array.from(rights.flatMap((right) => [right, 1 - right])), {
      truth: new Float64Array(rights.length),
      classes: 2,
      groups: rights.length,
    }).threshold;
  expect(threshold(range(29).map((row) => (row + 1) / 32))).toBe(3 / 32);
  expect(threshold(range(29).map(() => 0.999))).toBe(0.8);
});

test.each([
  [[0.8, 0.15, 0.05], 0.7, [0]],
  [[0.8, 0.15, 0.05], 0.85, []],
  [[0.15, 0.8, 0.05], 0.1, [1, 0]],
  [[0.45, 0.55], 0.5, [1, 0]],
])('the set of %j at %d is %j', (answer, threshold, set) => expect(gradeSet(answer, threshold)).toEqual(set));

test('a set holds every grade that reaches the threshold, and starts with the prediction', () => {
  const share = fc.integer({ min: 1, max: 999 });
  fc.assert(
    fc.property(fc.uniqueArray(share, { minLength: 2, maxLength: 6 }), share, (parts, level) => {
      const answer = parts.map((part) => part / sum(parts));
      const set = gradeSet(answer, level / 1000);
      expect(set).toEqual(expect.arrayContaining(range(parts.length).filter((place) => answer[place] >= level / 1000)));
      expect(set[0] ?? argmax(answer)).toBe(argmax(answer));
    }),
  );
});

test('a sample of rows keeps a rare class whole', () => {
  const rows = evenlyByClass(range(1000), (row) => Number(row >= 995), 100);
  expect([rows.length, rows.filter((row) => row >= 995).length]).toEqual([100, 5]);
});
