import { field, savgol, snv } from '../../dist/kernels/index.js';
import { assertClose, time } from '../measure.mjs';
import { timePeer } from '../peer.mjs';
import { simulatedSpectra } from '../simulated.mjs';

const BANDS = 919;

const fieldCase = (kind, target) => ({
  name: `${kind}, 919 points to 224 px`,
  run() {
    const { x } = simulatedSpectra(1, BANDS);
    const peer = timePeer('field', { x: x.data }, { kind });
    const ours = time(() => field(x, { kind }).data);
    assertClose(ours.result, peer.result, 1e-5);
    return [{ peer: 'pyts + OpenCV', peerMs: peer.ms, ms: ours.ms, target }];
  },
});

export const spectraCases = [
  fieldCase('gadf', 100),
  fieldCase('gasf', 100),
  fieldCase('mtf', 50),
  fieldCase('recurrence', 10),
  {
    name: 'Savitzky-Golay + SNV, 20,000 x 919',
    run() {
      const { x } = simulatedSpectra(20_000, BANDS);
      const peer = timePeer('savgol_snv', { x: x.data }, { cols: BANDS });
      const ours = time(() => {
        const smooth = savgol(x);
        return snv(smooth, { out: smooth.data }).data;
      });
      assertClose(ours.result, peer.result, 1e-9);
      return [{ peer: 'SciPy, NumPy', peerMs: peer.ms, ms: ours.ms, target: 2 }];
    },
  },
];
