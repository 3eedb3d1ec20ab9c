import assert from 'node:assert/strict';
import { shapleyValues, svmFit } from '../../dist/kernels/index.js';
import { takeRows } from '../../dist/kernels/matrix.js';
import { range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { assertClose, time } from '../measure.mjs';
import { timePeer } from '../peer.mjs';
import { simulatedFeatures } from '../simulated.mjs';

export const shapCases = [
  {
    name: 'SHAP for one sample, 79 features, 199 vectors, 50 background rows',
    run() {
      const { x } = simulatedFeatures(250, 79);
      const [vectors, background, sample] = [range(199), range(50).map((row) => 199 + row), [249]].map((rows) =>
        takeRows(x, rows),
      );
      const random = seeded(3);
      const [targets, gamma] = [Float64Array.from(range(199), () => normal(random)), 1 / 79];
      // With no tube around the targets, every row is a support vector.
      const machine = svmFit(vectors, targets, { gamma, epsilon: 0, tolerance: 1e-6 });
      assert.equal(machine.coefficients.length, 199);
      const ours = time(() => shapleyValues(machine, sample, background).data);
      const [rows, settings] = [
        { x: sample.data, background: background.data },
        { cols: 79, gamma },
      ];
      const peers = [false, true].map((products) => {
        const peer = timePeer('kernel_shap', { ...rows, vectors: vectors.data, targets }, { ...settings, products });
        assertClose(ours.result, peer.result, 0.002);
        const name = `shap KernelExplainer on ${products ? 'NumPy products' : 'scikit-learn'}`;
        return { peer: name, peerMs: peer.ms, ms: ours.ms, target: products ? 2 : 500 };
      });
      const exact = timePeer(
        'exact_shap',
        { ...rows, vectors: machine.vectors, weights: machine.coefficients },
        settings,
      );
      const error = Math.max(...ours.result.map((value, feature) => Math.abs(value - exact.result[feature])));
      return [...peers, { what: 'its largest error against all 40 nodes in NumPy', value: error, limit: 1e-8 }];
    },
  },
];
