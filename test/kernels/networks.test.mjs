import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { forestFit, forestPredict, networkFit, networkGradient, networkPredict } from '../../dist/kernels/index.js';
import { rowOf } from '../../dist/kernels/matrix.js';
import { STEPS } from '../../dist/steps/registry.js';
import { argmax, chunks, range, sum } from '../../dist/support/lists.js';
import { numberMetrics } from '../../dist/training/metrics.js';
import { expectClose, expectError, fixture, patterned } from '../support/helpers.mjs';
import { configured, context, table } from '../support/steps.mjs';

const oracle = fixture('networks');
const [RELU, NORM, POOL] = ['relu', 'batch-norm', 'max-pool'].map((kind) => ({ kind }));
const dense = (size) => ({ kind: 'dense', size });
const x = chunks(patterned(12 * 28, 1), 28);

function bimodal(outputs, last = []) {
  const maps = [4, 6].flatMap((size) => [{ kind: 'conv', size }, NORM, POOL, RELU]);
  const branches = [
    { kind: 'branch', size: 5, layers: [] },
    { kind: 'branch', size: 23, layers: [...maps, { kind: 'mean-pool', size: 2 }, dense(7), RELU] },
  ];
  const block = [dense(8), NORM, RELU];
  return [
    { kind: 'branches', layers: branches },
    ...block,
    { kind: 'residual', layers: block },
    ...last,
    dense(outputs),
  ];
}

describe.each([
  ['classes', 3, range(12).map((row) => row % 3), [1, 2, 0.5]],
  ['numbers', 1, patterned(12, 2), []],
])('a network with every layer, for %s', (task, outputs, y, classWeights) => {
  const [layers, expected] = [bimodal(outputs), oracle.network[task]];
  const start = Float32Array.from(patterned(expected.gradient.length, 3));

  test("has PyTorch's gradient", () => {
    expectClose(networkGradient({ layers, parameters: start }, x, y, classWeights).gradient, expected.gradient, 2e-5);
  });

  test("gives PyTorch's outputs for the same weights", () => {
    const [parameters, statistics] = [expected.parameters, expected.statistics].map((own) => Float32Array.from(own));
    expectClose(networkPredict({ layers, parameters, statistics }, x).data, expected.outputs, 1e-5);
  });

  test("follows PyTorch's AdamW, step for step", () => {
    const options = { epochs: 15, patience: 15, rate: 0.01, decay: 0.1, l2: 0.6, classWeights, start };
    const { history, parameters, statistics } = networkFit(layers, x, y, options);
    expectClose(
      history.map(({ loss }) => loss),
      expected.losses,
      1e-4,
    );
    expectClose(parameters, expected.parameters, 1e-4);
    expectClose(statistics, expected.statistics, 1e-4);
  });

  test('has the gradient that finite differences give, with dropout too', () => {
    const design = bimodal(outputs, [{ kind: 'dropout', size: 0.3 }]);
    const at = (parameters) => networkGradient({ layers: design, parameters }, x, y, classWeights);
    const { gradient } = at(start);
    // The least error over two steps, since one may straddle a kink.
    const errors = range(start.length).map((index) => {
      const slope = (step) =>
        (at(start.with(index, start[index] + step)).loss - at(start.with(index, start[index] - step)).loss) /
        (2 * step);
      return Math.min(...[1e-3, 2e-4].map((step) => Math.abs(slope(step) - gradient[index])));
    });
    expect(Math.max(...errors)).toBeLessThan(0.005 * Math.max(...gradient.map(Math.abs)));
  });
});

test('a seed repeats a run exactly, and a row scores the same in any batch', () => {
  const trained = (seed) =>
    networkFit(
      bimodal(3, [{ kind: 'dropout', size: 0.3 }]),
      x,
      range(12).map((row) => row % 3),
      { seed, epochs: 4, batch: 5, heldOut: [0, 1] },
    );
  fc.assert(
    fc.property(fc.nat(1000), fc.array(fc.nat(11), { minLength: 1, maxLength: 40 }), (seed, rows) => {
      const network = trained(seed);
      expect(trained(seed)).toEqual(network);
      expect(trained(seed + 1).parameters).not.toEqual(network.parameters);
      const alone = rows.flatMap((row) => [...networkPredict(network, [x[row]]).data]);
      expect([
        ...networkPredict(
          network,
          rows.map((row) => x[row]),
        ).data,
      ]).toEqual(alone);
    }),
  );
});

test('it halves the rate on a plateau, stops early, and keeps the best epoch', () => {
  const [y, heldOut] = [patterned(12, 2), [0, 1, 2, 3]];
  const network = networkFit([dense(32), RELU, dense(1)], x, y, { heldOut, rate: 0.02, patience: 6, plateau: 4 });
  const losses = network.history.map(({ heldOutLoss }) => heldOutLoss);
  const best = argmax(losses.map((loss) => -loss));
  expect(losses.length).toBe(best + 7);
  expectClose([network.history[best + 5].rate / network.history[best + 4].rate], [0.5], 1e-6);
  const answers = networkPredict(network, x.slice(0, 4)).data;
  expectClose([sum(answers.map((answer, row) => (answer - y[row]) ** 2)) / 4], [losses[best]], 1e-6);
});

test('a loss that diverges, and layers that do not fit, are errors that say so', async () => {
  const y = patterned(12, 2);
  for (const rate of [1e3, 1e30])
    await expectError(() => networkFit([dense(9), RELU, dense(1)], x, y, { rate }), 'DIVERGED', /lower the rate/);
  await expectError(() => networkFit([{ kind: 'residual', layers: [dense(1)] }], x, y), 'INVALID_INPUT', /residual/);
  await expectError(() => networkFit([dense(1e9)], x, y), 'INVALID_INPUT', /100000000 weights/);
  await expectError(() => networkFit([dense(2)], x, y), 'INVALID_INPUT', /class number/);
});

describe('over seeds', () => {
  const rows = chunks(patterned(900 * 12, 4), 12);
  const noise = patterned(900, 5);
  const numbers = rows.map(([a, b, c, d], row) => 2 * a + 3 * b * c + d + 0.5 * noise[row]);
  const classes = numbers.map((score) => Number(score >= -0.7) + Number(score >= 0.7));
  const mean = (values) => sum(values) / values.length;
  const accuracy = (data) =>
    mean(range(600).map((row) => argmax(rowOf({ data, cols: 3 }, row)) === classes[300 + row]));

  test.each([
    ['classes', classes, accuracy],
    ['numbers', numbers, (data) => numberMetrics(numbers.slice(300), [...data]).r2],
  ])("a forest on %s has scikit-learn's accuracy and importances", (task, y, score) => {
    const forests = range(8).map((seed) =>
      forestFit(rows.slice(0, 300), y.slice(0, 300), { seed, classes: task === 'classes' ? 3 : 0 }),
    );
    const scores = forests.map((forest) => score(forestPredict(forest, rows.slice(300)).data));
    expectClose([mean(scores)], [oracle.forest[task].score], 0.015);
    const importances = range(12).map((column) => mean(forests.map((forest) => forest.importances[column])));
    expectClose(importances, oracle.forest[task].importances, 0.015);
  });

  test("the MLP has scikit-learn's accuracy", () => {
    const mlp = STEPS.get('mlp');
    const { step: _, ...settings } = configured({ step: 'mlp' });
    const trained = (seed) =>
      mlp.fit(table(rows.slice(0, 300)), settings, { ...context(classes.slice(0, 300), ['a', 'b', 'c']), seed });
    const scores = range(8).map((seed) => accuracy(mlp.score(table(rows.slice(300)), trained(seed))));
    expect(mean(scores)).toBeGreaterThan(oracle.mlp.score - 0.02);
  });
});
