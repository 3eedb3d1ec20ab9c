import fc from 'fast-check';
import { test } from 'vitest';
import { toMatrix } from '../../dist/kernels/matrix.js';
import { corrected } from '../../dist/steps/transfer.js';
import { fitCorrection, methodsFor } from '../../dist/transfer/corrections.js';
import { fitFilter } from '../../dist/transfer/filter.js';
import { expectClose, fixture } from '../support/helpers.mjs';

const oracle = fixture('trust');
const [given, wanted, unseen] = [oracle.given, oracle.wanted, oracle.unseen].map((rows) => toMatrix(rows));

test.each(oracle.corrections)('$method matches NumPy and scikit-learn', ({ method, expected }) =>
  expectClose(corrected(unseen, fitCorrection(method, given, wanted)), expected, 1e-7),
);

test("the filter matches scikit-learn's ridge regression", () => {
  const filter = fitFilter(toMatrix(oracle.left), toMatrix(oracle.x));
  expectClose(
    corrected(unseen, { ...fitCorrection({ method: 'offset' }, given, wanted), filter }),
    oracle.filtered,
    1e-8,
  );
});

test('every method but the offset undoes any gain and baseline', () => {
  const gains = fc.constantFrom(-1, 0.01, 0.8, 100, 60_000);
  fc.assert(
    fc.property(
      fc.constantFrom(...methodsFor(32, 8).slice(1)),
      gains,
      fc.integer({ min: -9, max: 9 }),
      (method, gain, tilt) => {
        const changed = (rows) => ({
          ...rows,
          data: rows.data.map((value, cell) => gain * (value + (tilt * (cell % 32)) / 99)),
        });
        expectClose(corrected(changed(unseen), fitCorrection(method, changed(wanted), wanted)), unseen.data, 1e-7);
      },
    ),
  );
});

test('standards that are all alike give an offset', () => {
  const [low, high] = [1, 3].map((level) => toMatrix(oracle.given.map((row) => row.map(() => level))));
  for (const method of methodsFor(32, 8))
    expectClose(
      corrected(unseen, fitCorrection(method, low, high)),
      unseen.data.map((value) => value + 2),
      1e-12,
    );
});
