import assert from 'node:assert/strict';
import { svmClassScores, svmGrid, svmRfe } from '../../dist/kernels/index.js';
import { rowOf, takeRows } from '../../dist/kernels/matrix.js';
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
];
