import assert from 'node:assert/strict';
import {
  boostFit,
  boostPredict,
  forestFit,
  forestPredict,
  networkFit,
  networkPredict,
} from '../../dist/kernels/index.js';
import { takeRows } from '../../dist/kernels/matrix.js';
import { probabilities } from '../../dist/model/combine.js';
import { spectrumEncoder } from '../../dist/steps/convolutional.js';
import { standardized } from '../../dist/steps/scale.js';
import { range, sum } from '../../dist/support/lists.js';
import { time } from '../measure.mjs';
import { timePeer } from '../peer.mjs';
import { simulatedFeatures, simulatedSpectra } from '../simulated.mjs';

const TEST_ROWS = 600;

/** Both sides draw at random, so it is their held-out loss that must agree. `answers` gives class probabilities. */
function learnerCase(name, { rows, cols, classes, work, peer, target, settings, slack = 1.1 }, answers) {
  const run = () => {
    const all = simulatedFeatures(rows + TEST_ROWS, cols, classes);
    const [x, test] = [range(rows), range(TEST_ROWS).map((row) => rows + row)].map((part) => takeRows(all.x, part));
    const y = all.y.slice(0, rows);
    const theirs = timePeer(work, { x: x.data, y, test: test.data }, { cols, ...settings });
    const ours = time(() => answers(x, y, test));
    const loss = (given) =>
      sum(range(TEST_ROWS).map((row) => -Math.log(1e-3 + given[row * classes + all.y[rows + row]])));
    assert.ok(
      loss(ours.result) < slack * loss(theirs.result),
      `our log loss is ${loss(ours.result)}, and the peer's ${loss(theirs.result)}`,
    );
    return [{ peer, peerMs: theirs.ms, ms: ours.ms, target }];
  };
  return { name, run };
}

const boostCase = (rows, cols, classes, trees) =>
  learnerCase(
    `boosting, ${rows} x ${cols}, ${classes} classes, ${trees} trees`,
    { rows, cols, classes, work: 'boost', peer: 'CatBoost', target: 5, settings: { trees } },
    (x, y, test) => probabilities(boostPredict(boostFit(x, y, { classes, trees }), test).data, classes, 1),
  );

const FISH = { rows: 616, cols: 263, classes: 3, peer: 'scikit-learn' };
const dense = (size) => ({ kind: 'dense', size });

export const learningCases = [
  boostCase(240, 4, 5, 1000),
  boostCase(616, 263, 3, 200),
  learnerCase(
    'forest of 100, 616 x 263',
    { ...FISH, work: 'forest', target: 3 },
    (x, y, test) => forestPredict(forestFit(x, y, { classes: 3 }), test).data,
  ),
  learnerCase('MLP for 100 epochs, 616 x 263', { ...FISH, work: 'mlp', target: 2, slack: 1.25 }, (x, y, test) => {
    const layers = [dense(100), { kind: 'relu' }, dense(50), { kind: 'relu' }, dense(3)];
    const network = networkFit(layers, x, y, { epochs: 100, patience: 100, batch: 200, l2: 1e-4 });
    assert.equal(network.history.length, 100);
    return probabilities(networkPredict(network, test).data, 3, 1);
  }),
  {
    name: '1-D CNN, one epoch, 512 x 400, batch 32',
    run() {
      const { x: spectra, y } = simulatedSpectra(512, 400);
      const x = standardized(spectra).scaled;
      const peer = timePeer('cnn_epoch', { x: x.data, y }, { cols: x.cols });
      const ours = time(() => networkFit([...spectrumEncoder(400), dense(3)], x, y, { epochs: 1, decay: 0.01 }));
      const [[loss, weights], { history, parameters }] = [peer.result, ours.result];
      assert.equal(parameters.length, weights);
      assert.ok(history[0].loss < 2 * loss, `our loss is ${history[0].loss}, and the peer's is ${loss}`);
      return [{ peer: 'PyTorch', peerMs: peer.ms, ms: ours.ms, target: 1.5 }];
    },
  },
];
