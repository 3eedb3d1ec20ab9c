import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shapleyValues } from '../../dist/kernels/index.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { expectClose, expectError } from '../support/helpers.mjs';
import { interventional } from '../support/shapley.mjs';

function problem(seed, cols, count) {
  const random = seeded(seed);
  const rows = (length) => range(length).map(() => range(cols).map(() => normal(random)));
  const coefficients = range(count).map(() => normal(random));
  return { vectors: rows(count), coefficients, background: rows(3), sample: rows(1)[0] };
}

test('exact values equal brute force, for linear and RBF machines and any grouping of columns', async () => {
  const gammas = fc.constantFrom(undefined, 0.001, 0.1, 1, 30);
  const groupings = fc.array(fc.nat(7), { minLength: 8, maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(
      fc.nat(),
      gammas,
      groupings,
      fc.integer({ min: 1, max: 19 }),
      async (seed, gamma, players, count) => {
        const { vectors, coefficients, background, sample } = problem(seed, players.length, count);
        const kernel = (a, b) =>
          gamma
            ? Math.exp(-gamma * sum(a.map((value, j) => (value - b[j]) ** 2)))
            : sum(a.map((value, j) => value * b[j]));
        const score = (rows) => rows.map((row) => sum(vectors.map((own, s) => coefficients[s] * kernel(row, own))));
        const { data } = shapleyValues({ vectors, coefficients, gamma }, sample, background, { players });
        expectClose(data, await interventional(score, sample, background, players), 1e-11);
      },
    ),
  );
});

// Too wide for brute force: the product is multiplied out as a polynomial in Bernstein's basis, whose terms all have
// the same integral.
test.each([0.001, 1 / 79, 0.1, 2])('with 79 features, the nodes chosen for gamma %d keep within 1e-10', (gamma) => {
  const { vectors, coefficients, background } = problem(5, 79, 4);
  const sample = vectors[0].map((value) => value + 0.05);
  const expected = range(79).map((feature) => {
    const parts = vectors.flatMap((vector, place) =>
      background.map((row) => {
        const [a, b] = [sample, row].map((own) => own.map((value, j) => Math.exp(-gamma * (value - vector[j]) ** 2)));
        let terms = [1];
        for (const j of range(79).filter((j) => j !== feature)) {
          const degree = terms.length;
          terms = range(degree + 1).map(
            (k) => (k * a[j] * (terms[k - 1] ?? 0) + (degree - k) * b[j] * (terms[k] ?? 0)) / degree,
          );
        }
        return (coefficients[place] * (a[feature] - b[feature]) * sum(terms)) / terms.length;
      }),
    );
    return sum(parts) / background.length;
  });
  expectClose(shapleyValues({ vectors, coefficients, gamma }, sample, background).data, expected, 1e-10);
});

test('arrays that do not belong together are refused', async () => {
  const { background, sample, ...machine } = problem(1, 4, 3);
  const refused = (call, message) => expectError(call, 'INVALID_INPUT', message);
  await refused(() => shapleyValues(machine, sample, [[1, 2, 3]]), /background must have 4 columns/);
  await refused(() => shapleyValues({ ...machine, coefficients: [1] }, sample, background), /3 rows need as many/);
  await refused(() => shapleyValues({ ...machine, gamma: -1 }, sample, background), /gamma/);
  await refused(() => shapleyValues(machine, sample, background, { players: [0, 1, 2, -1] }), /a player must be/);
  expect(shapleyValues(machine, [sample, sample], background)).toMatchObject({ rows: 2, cols: 4 });
});
