import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { backboneGraph, builtIn } from '../../dist/backbones/built-in.js';
import { backbone } from '../../dist/backbones/catalogue.js';
import { ensureWeights, weightsPath } from '../../dist/backbones/weights.js';
import { field } from '../../dist/kernels/index.js';
import { range, sum } from '../../dist/support/lists.js';
import { assertClose, timeAwaited } from '../measure.mjs';
import { timePeer, WORK } from '../peer.mjs';

const cosine = (a, b) => sum(a.map((value, place) => value * b[place])) / Math.hypot(...a) / Math.hypot(...b);

export const backboneCases = [
  ['float', 1.25, (ours, theirs) => assertClose(ours, theirs, 1e-4)],
  ['int8', 3, (ours, theirs) => assert.ok(cosine(ours, theirs) > 0.98)],
].map(([precision, target, check]) => ({
  name: `ResNet18 on a field, ${precision}`,
  async run() {
    process.env.ORT_DISABLE_TELEMETRY = '1';
    const [entry, graph] = [backbone('resnet18'), join(WORK, 'resnet18.onnx')];
    await ensureWeights(entry);
    writeFileSync(graph, await backboneGraph(entry, 224));
    const spectrum = range(919).map((band) => Math.sin(band / 90) + 0.3 * Math.sin(band / 17));
    const image = field(spectrum, { kind: 'gadf', size: 224, unitRange: true });
    const { embed } = builtIn(
      entry,
      precision === 'int8' ? { int8: await builtIn(entry, 'ranges').embed(image) } : undefined,
    );
    const peer = timePeer('stock_graph', { image: image.data }, { graph, weights: dirname(weightsPath(entry)) });
    const ours = await timeAwaited(() => embed(image));
    check(ours.result, peer.result);
    return [{ peer: 'the stock graph in ONNX Runtime', peerMs: peer.ms, ms: ours.ms, target }];
  },
}));
