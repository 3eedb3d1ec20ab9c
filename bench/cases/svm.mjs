import assert from 'node:assert/strict';
import { svmClassScores, svmDecisions, svmFit, svmGrid, svmRfe } from '../../dist/kernels/index.js';
import { rowOf, stackRows, takeRows } from '../../dist/kernels/matrix.js';
import { argmax, range } from '../../dist/support/lists.js';
import { assertClose, time } from '../measure.mjs';
import { hasIntelex, timePeer } from '../peer.mjs';
import { simulatedFeatures } from '../simulated.mjs';

function againstPeers(work, { x, y }, settings, ours, target, compare) {
  return [false, ...(hasIntelex ? [true] : [])].map((intelex) => {
    const peer = timePeer(work, { x: x.data, y }, { ...settings, cols: x.cols, intelex });
    compare(ours.result, peer.result);
    return {
      peer: intelex ? 'scikit-learn-intelex' : 'scikit-learn',
      peerMs: peer.ms,
      ms: ours.ms,
      target: intelex ? 2 : target,
    };
  });
}

/** One run, for work that takes seconds. */
function timeOnce(work) {
  const start = performance.now();
  const result = work();
  return { ms: performance.now() - start, result };
}

/** Two overlapping classes, which leave about 9,000 support vectors. */
function largeFit() {
  const [data, settings] = [simulatedFeatures(20_000, 139, 2), { c: 3, gamma: 1 / 139 }];
  return { data, settings, ...timeOnce(() => svmFit(data.x, data.y, { ...settings, classes: 2 })) };
}

export const svmCases = [
  {
    name: 'SVM-RFE, 201 x 512 to 52',
    run() {
      const data = simulatedFeatures(201, 512);
      const ours = time(() => svmRfe(data.x, data.y, { classes: 3, keep: 52 }));
      // At the default tolerance, which is timed, one near-tie sends two solvers down different paths.
      const exact = timePeer('rfe', { x: data.x.data, y: data.y }, { keep: 52, cols: 512, tolerance: 1e-9 });
      assert.deepEqual(svmRfe(data.x, data.y, { classes: 3, keep: 52, tolerance: 1e-9 }), [...exact.result]);
      return againstPeers('rfe', data, { keep: 52 }, ours, 5, (kept, theirs) =>
        assert.equal(kept.length, theirs.length),
      );
    },
  },
  {
    name: 'SVM grid, 10 x 10 x 5 folds, 201 x 79',
    run() {
      const { x, y } = simulatedFeatures(201, 79);
      const grid = { c: range(10).map((step) => 2 ** (step - 2)), gamma: range(10).map((step) => 2 ** (step - 13)) };
      const ours = time(() => {
        const accuracy = new Float64Array(100);
        for (const fold of range(5)) {
          const [test, train] = [true, false].map((side) => range(x.rows).filter((row) => (row % 5 === fold) === side));
          const decisions = svmGrid(
            takeRows(x, train),
            train.map((row) => y[row]),
            takeRows(x, test),
            { ...grid, classes: 3 },
          );
          for (const [candidate, values] of decisions.flat().entries()) {
            const scores = svmClassScores(values, 3);
            accuracy[candidate] +=
              test.filter((row, place) => argmax(rowOf(scores, place)) === y[row]).length / test.length / 5;
          }
        }
        return accuracy;
      });
      return againstPeers('svm_grid', { x, y }, grid, ours, 20, (accuracy, theirs) =>
        assertClose(accuracy, theirs, 0.021),
      );
    },
  },
  {
    name: 'SVM grid, 3 x 2, 16 classes, 5,000 x 200',
    run() {
      const [data, grid] = [simulatedFeatures(6000, 200, 16), { c: [1, 8, 64], gamma: [1 / 4000, 1 / 1000] }];
      const [train, test] = [range(5000), range(1000).map((row) => 5000 + row)].map((rows) => takeRows(data.x, rows));
      const ours = time(() => svmGrid(train, data.y.subarray(0, 5000), test, { ...grid, classes: 16 }));
      return againstPeers('svm_holdout', data, { ...grid, train: 5000 }, ours, 10, (decisions, theirs) =>
        assertClose(stackRows(decisions.flat()).data, theirs, 0.02),
      );
    },
  },
  {
    name: 'SVM fit, 20,000 x 139',
    run() {
      const fit = largeFit();
      return againstPeers('svm_fit', fit.data, { ...fit.settings, checked: 200 }, fit, 10, (model, theirs) =>
        assertClose(svmDecisions(model, takeRows(fit.data.x, range(200))).data, theirs, 0.01),
      );
    },
  },
  {
    name: 'SVM predict, 20,000 rows, 9,000 support vectors',
    run() {
      const { data, result: model } = largeFit();
      const { vectors, coefficients, biases, gamma } = model;
      assert.ok(coefficients.length >= 9000);
      const ours = time(() => svmDecisions(model, data.x));
      const peer = timePeer('svm_predict', { x: data.x.data, vectors, coefficients, biases }, { gamma, cols: 139 });
      assertClose(ours.result.data, peer.result, 1e-4);
      return [{ peer: 'NumPy', peerMs: peer.ms, ms: ours.ms, target: 2.5 }];
    },
  },
];
