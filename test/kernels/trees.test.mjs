import { expect, test } from 'vitest';
import { boostFit, boostPredict, cartFit, cartPredict } from '../../dist/kernels/index.js';
import { rowOf } from '../../dist/kernels/matrix.js';
import { probabilities } from '../../dist/model/combine.js';
import { argmax, range, sum } from '../../dist/support/lists.js';
import { expectClose, fixture } from '../support/helpers.mjs';

const { seen, unseen, cart, boost } = fixture('chemometrics');
const CLASSES = { labels: 3, binary: 2 };
const mean = (values) => sum(values) / values.length;

test.each(cart)("CART on $y has scikit-learn's pruning path and pruned tree", ({ y, alphas, alpha, expected }) => {
  const tree = cartFit(seen.x, seen[y], { classes: CLASSES[y], minLeaf: 12 });
  // A node is a step of the path when it is pruned before all its ancestors.
  const path = (node, ceiling) => {
    if (tree.rights[node] === 0) return [];
    const own = tree.prunesAt[node];
    return [
      ...(own < ceiling ? [own] : []),
      ...[node + 1, tree.rights[node]].flatMap((child) => path(child, Math.min(own, ceiling))),
    ];
  };
  expectClose(
    path(0, Infinity).sort((a, b) => a - b),
    alphas,
    1e-9,
  );
  expectClose(
    cartPredict(
      tree,
      unseen.x.slice(0, 20).map((row) => row.map((value) => value + 0.001)),
      alpha,
    ).data,
    expected,
    1e-9,
  );
});

test.each(boost)(
  'boosting on $y (ordered: $ordered) is as good as CatBoost over seeds',
  ({ y, ordered, loss, accuracy }) => {
    const [train, test] = [seen, unseen].map(({ x, kinds }) =>
      y === 'mixed' ? x.map((row, index) => [...row, ...kinds[index]]) : x,
    );
    const classes = CLASSES[y];
    const runs = range(3).map((seed) =>
      boostPredict(
        boostFit(train, seen[y], {
          classes,
          categorical: y === 'mixed' ? [5, 6] : [],
          trees: 300,
          depth: 4,
          ordered,
          seed,
        }),
        test,
      ),
    );
    const lossOf = ({ data }) => {
      if (!classes) return Math.sqrt(mean(unseen[y].map((value, row) => (value - data[row]) ** 2)));
      const answers = probabilities(data, classes, 1);
      return mean(unseen[y].map((label, row) => -Math.log(answers[row * classes + label])));
    };
    expect(mean(runs.map(lossOf)) / loss).toBeLessThan(1.08);
    if (classes)
      expect(
        mean(runs.flatMap((scores) => unseen[y].map((label, row) => Number(argmax(rowOf(scores, row)) === label)))),
      ).toBeGreaterThan(accuracy - 0.02);
  },
);

test("a category that is unique to each row cannot leak the row's target", () => {
  const x = range(300).map((row) => [row]);
  const { data } = boostPredict(boostFit(x, seen.numbers, { categorical: [0], trees: 100 }), x);
  expectClose(
    data,
    x.map(() => mean(seen.numbers)),
    1e-4,
  );
});

test('boosting takes more classes than it scores at once, and a seed repeats it', () => {
  const labels = range(110).map((row) => row % 11);
  const grow = (seed) =>
    boostFit(
      labels.map((label) => [label % 4, label]),
      labels,
      { classes: 11, trees: 100, seed },
    );
  const scores = boostPredict(
    grow(1),
    range(11).map((label) => [label % 4, label]),
  );
  expect(range(11).map((row) => argmax(rowOf(scores, row)))).toEqual(range(11));
  expect(grow(1)).toEqual(grow(1));
  expect(grow(1)).not.toEqual(grow(2));
});

test('boosting finds a step among thousands of rows, which cross its borders in bulk', () => {
  const x = range(4000).map((row) => [Math.sin(row), Math.cos(3 * row)]);
  const y = x.map(([first, second]) => Number(first > 0.3) + 2 * Number(second > -0.5));
  const { data } = boostPredict(boostFit(x, y, { trees: 60, depth: 2, rate: 0.3 }), x);
  expect(Math.sqrt(sum(y.map((value, row) => (value - data[row]) ** 2)) / y.length)).toBeLessThan(0.1);
});
