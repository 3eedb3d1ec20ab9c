import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDataset, train } from '../../dist/index.js';
import { slic } from '../../dist/kernels/index.js';
import { decodeModel } from '../../dist/model/file.js';
import { range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { writeCube, writeLabels } from '../../test/support/cubes.mjs';
import { boundaryRecall, simulatedMosaic } from '../../test/support/mosaic.mjs';
import { assertClose, CLI, time, timeProcess, withPeakMemory } from '../measure.mjs';
import { onOneCore, timePeer, WORK } from '../peer.mjs';

const [SAMPLES, BANDS, TILE_LINES] = [1000, 224, 120];
/** Of a byte, to a unit of the mosaic's values. */
const LEVELS = 30;
const classAt = (x, y) => 1 + ((Math.floor(x / 170) + Math.floor(y / 60)) % 3);

/** A raw scan of three meats, with its references and a model of it. `repeated` writes one of about so many gigabytes. */
async function simulatedScan(recipe) {
  const [random, axis] = [seeded(1), range(BANDS).map((band) => 400 + 2.5 * band)];
  const write = (name, lines, reflectanceAt) =>
    writeCube(join(WORK, `${name}.hdr`), { samples: SAMPLES, lines, axis, type: 12 }, (x, y) =>
      axis.map((_, band) => Math.round(100 + reflectanceAt(x, y, band) * (2000 + x + 3 * band))),
    );
  const meat = (x, y, band) =>
    0.3 + band / 900 - 0.012 * classAt(x, y) * Math.exp(-(((band - 140) / 12) ** 2)) + 0.008 * normal(random);
  const [path, white, dark] = [write('tile', TILE_LINES, meat), write('white', 4, () => 1), write('dark', 4, () => 0)];
  const target = [await writeLabels(join(WORK, 'tile.png'), SAMPLES, TILE_LINES, classAt)];
  const model = await train(createDataset({ inputs: { cube: [{ path, white, dark }] }, target }), {
    recipe,
    validate: false,
  });
  await model.save(join(WORK, 'cube.sgm'));
  await model.close();
  const repeated = (gigabytes) => {
    const tile = readFileSync(join(WORK, 'tile.raw'));
    const count = Math.ceil((gigabytes * 2 ** 30) / tile.length);
    rmSync(join(WORK, 'large.raw'), { force: true });
    for (const _ of range(count)) appendFileSync(join(WORK, 'large.raw'), tile, { flush: true });
    writeFileSync(
      join(WORK, 'large.hdr'),
      readFileSync(path, 'utf8').replace(/lines = \d+/, `lines = ${count * TILE_LINES}`),
    );
    return count * TILE_LINES;
  };
  const files = [
    join(WORK, 'cube.sgm'),
    join(WORK, 'large.hdr'),
    '--white',
    white,
    '--dark',
    dark,
    '--out',
    join(WORK, 'map.png'),
  ];
  return { model, repeated, mapping: (threads) => [CLI, 'map', ...files, '--threads', threads, '--json'] };
}

export const cubeCases = [
  {
    name: 'map a 4 GB cube with superpixel-svm',
    async run() {
      const { repeated, mapping } = await simulatedScan('superpixel-svm');
      const [small, large] = [1, 4].map((gigabytes) => ({
        lines: repeated(gigabytes),
        ...withPeakMemory(mapping('2')),
      }));
      rmSync(join(WORK, 'large.raw'));
      assertClose(Object.values(JSON.parse(large.stdout).shares), [0.33, 0.34, 0.33], 0.015);
      return [
        {
          what: `mapping 4 GB (${Math.round(large.ms / 1000)} s at two threads): peak MB`,
          value: large.megabytes,
          limit: 1000,
        },
        {
          what: 'its time for a pixel over that of 1 GB',
          value: large.ms / large.lines / (small.ms / small.lines),
          limit: 1.15,
        },
      ];
    },
  },
  {
    name: 'map a 2 GB cube with SNV and LDA, through the CLI',
    async run() {
      const { model, repeated, mapping } = await simulatedScan({
        branches: [{ input: 'spectrum', steps: [{ step: 'snv' }] }],
        estimator: { step: 'lda' },
      });
      const [path, white, dark] = ['large', 'white', 'dark'].map((name) => join(WORK, `${name}.raw`));
      const [shape, [{ estimator }]] = [
        [repeated(2), BANDS, SAMPLES],
        decodeModel(model.toBytes(), '').content.members,
      ];
      const peer = timePeer('map_linear', estimator.state, { path, white, dark, shape, out: join(WORK, 'peer-map') });
      const runs = range(3).map(() => timeProcess(onOneCore([process.execPath, ...mapping('1')])));
      const [, ours] = runs.sort((a, b) => a.ms - b.ms);
      rmSync(path);
      assertClose(
        Object.values(JSON.parse(ours.stdout).shares),
        peer.result.map((count) => count / shape[0] / SAMPLES),
        1e-4,
      );
      return [{ peer: 'NumPy in f32, line by line', peerMs: peer.ms, ms: ours.ms, target: 2 }];
    },
  },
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
  {
    name: 'SLIC, 500 x 640 x 3 bytes',
    run() {
      const { image, truth } = simulatedMosaic({ width: 640, height: 500, channels: 3, patches: 100, noise: 0.3 });
      const bytes = new Uint8Array(Uint8ClampedArray.from(image.data, (value) => 128 + LEVELS * value));
      const [same, options] = [
        { ...image, data: Float32Array.from(bytes) },
        { side: 10, compactness: 0.5 * LEVELS },
      ];
      const ours = time(() => slic(same, options));
      const peer = timePeer('slic', { image: bytes }, { ...options, width: 640, channels: 3 });
      const [recall, theirs] = [ours.result.labels, peer.result].map((labels) => boundaryRecall(labels, truth, 640));
      assert.ok(recall >= theirs - 0.01, `boundary recall is ${recall}, and the peer's is ${theirs}`);
      assert.ok(Math.abs(ours.result.count / new Set(peer.result).size - 1) < 0.1);
      return [{ peer: 'fast-slic', peerMs: peer.ms, ms: ours.ms, target: 2 }];
    },
  },
];
