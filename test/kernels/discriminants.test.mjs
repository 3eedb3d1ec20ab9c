// The oracle is each method's textbook formula, on the full bands x bands scatter matrices.
import { EigenvalueDecomposition, inverse, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { applyLinear, discriminant } from '../../dist/kernels/index.js';
import { range, sum } from '../../dist/support/lists.js';
import { expectClose, expectError, fixture } from '../support/helpers.mjs';

const { wide, tall } = fixture('chemometrics').shapes;
const repeated = {
  x: [...wide.x, wide.x[0], wide.x[4]].map((row) => [...row, row[3], 1]),
  labels: [...wide.labels, wide.labels[0], wide.labels[4]],
};

const scatter = (rows) => new Matrix(rows).transpose().mmul(new Matrix(rows));
const minus = (a, b) => a.map((value, index) => value - b[index]);

/** Eigenvalues and eigenvectors, largest first. */
function eigen(matrix, assumeSymmetric = true) {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(matrix, { assumeSymmetric });
  return realEigenvalues
    .map((value, index) => ({ value, vector: eigenvectorMatrix.getColumn(index) }))
    .sort((a, b) => b.value - a.value);
}

const rebuilt = (pairs, valueFor) =>
  pairs.reduce(
    (total, pair) => total.add(scatter([pair.vector]).mul(valueFor(pair.value))),
    Matrix.zeros(pairs[0].vector.length, pairs[0].vector.length),
  );
const spanOf = (matrix) => rebuilt(eigen(matrix), (value) => Number(value > 1e-11));
const leading = (matrix) =>
  eigen(matrix, false)
    .slice(0, 2)
    .map(({ vector }) => vector);

function naive(method, { x, labels }) {
  const meanOf = (rows) => new Matrix(rows).mean('column');
  const means = range(3).map((label) => meanOf(x.filter((_, row) => labels[row] === label)));
  const within = scatter(x.map((row, index) => minus(row, means[labels[index]])));
  const between = scatter(labels.map((label) => minus(means[label], meanOf(x))));
  const total = Matrix.add(within, between);
  const pairs = eigen(within);
  const nullSpace = Matrix.sub(spanOf(total), spanOf(within));
  if (method === 'clda') {
    const common = range(3).map((label) => nullSpace.mmul(Matrix.columnVector(x[labels.indexOf(label)])).to1DArray());
    return leading(scatter(common.map((vector) => minus(vector, meanOf(common)))));
  }
  if (method === 'nlda')
    return leading(nullSpace.trace() > 0.5 ? nullSpace.mmul(between).mmul(nullSpace) : inverse(total).mmul(between));
  const mean = sum(pairs.map(({ value }) => value)) / pairs.length;
  if (method === 'mlda') return leading(rebuilt(pairs, (value) => 1 / Math.max(value, mean)).mmul(between));
  return leading(
    rebuilt(pairs, (value) => (Math.sqrt(pairs[0].value) - Math.sqrt(Math.max(value, 0))) ** 2).mmul(between),
  );
}

function directions(method, { x, labels }) {
  const { weights } = discriminant(x, labels, { method, classes: 3 }).projection;
  return [[...weights.subarray(0, x[0].length)], [...weights.subarray(x[0].length)]];
}

describe.each(Object.entries({ wide, tall, 'repeated rows and columns': repeated }))('%s', (name, data) => {
  test.each(['alda', 'mlda', 'nlda'])('%s equals its formula', (method) => {
    const expected = naive(method, data);
    const cosines = directions(method, data).map(
      (own, index) =>
        Math.abs(sum(own.map((value, band) => value * expected[index][band]))) / Math.hypot(...expected[index]),
    );
    expectClose(cosines, [1, 1], 1e-8);
  });

  test.skipIf(name === 'tall')(
    'clda spans the common vectors, which is the subspace of nlda, and collapses each class to a point',
    () => {
      const ours = spanOf(scatter(directions('clda', data))).to1DArray();
      for (const method of ['clda', 'nlda']) expectClose(ours, spanOf(scatter(naive(method, data))).to1DArray(), 1e-6);
      const { data: points } = applyLinear(
        discriminant(data.x, data.labels, { method: 'clda', classes: 3 }).projection,
        data.x,
      );
      expectClose(
        points,
        data.labels.map((label) => [...points.subarray(2 * label, 2 * label + 2)]),
        1e-10,
      );
    },
  );
});

test('with no null space, clda is refused and nlda reports it', async () => {
  await expectError(() => directions('clda', tall), 'INVALID_INPUT', /null space.*40 rows/);
  expect(
    [tall, wide].map(({ x, labels }) => discriminant(x, labels, { method: 'nlda', classes: 3 }).hasNullSpace),
  ).toEqual([false, true]);
});
