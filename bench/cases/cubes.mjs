import assert from 'node:assert/strict';
import { slic } from '../../dist/kernels/index.js';
import { boundaryRecall, simulatedMosaic } from '../../test/support/mosaic.mjs';
import { time } from '../measure.mjs';
import { timePeer } from '../peer.mjs';

export const cubeCases = [
  {
    name: 'SLIC, 500 x 640 x 5',
    run() {
      const { image, truth } = simulatedMosaic({ width: 640, height: 500, channels: 5, patches: 100, noise: 0.3 });
      const options = { side: 10, compactness: 0.5 };
      const ours = time(() => slic(image, options));
      const peer = timePeer('slic', { image: image.data }, { ...options, width: 640, channels: 5 });
      const [recall, theirs] = [ours.result.labels, peer.result].map((labels) => boundaryRecall(labels, truth, 640));
      assert.ok(recall >= theirs, `boundary recall is ${recall}, and the peer's is ${theirs}`);
      assert.ok(Math.abs(ours.result.count / new Set(peer.result).size - 1) < 0.1);
      return [{ peer: 'scikit-image', peerMs: peer.ms, ms: ours.ms, target: 10 }];
    },
  },
];
