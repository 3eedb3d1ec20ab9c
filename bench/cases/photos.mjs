import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backboneGraph } from '../../dist/backbones/built-in.js';
import { backbone } from '../../dist/backbones/catalogue.js';
import { weightsPath } from '../../dist/backbones/weights.js';
import { Photo } from '../../dist/data/photo/photo.js';
import { photoFeatures, segment } from '../../dist/kernels/index.js';
import { assertClose, CLI, time, timeProcess, withPeakMemory } from '../measure.mjs';
import { newSamples, study, studyModel } from '../models.mjs';
import { onOneCore, peerCommand, peerEnvironment, timePeer, WORK } from '../peer.mjs';

export const photoCases = [
  {
    name: 'colour, GLCM, LBP and Gabor, 0.87 MP',
    async run() {
      await study('train', 20, 1);
      const photo = await Photo.open(join(WORK, 'train', 'train-1-b.jpg'));
      const { region } = segment(await photo.preview(440), { frame: photo.size });
      const subject = { ...(await photo.region(photo.size, region)), mask: region.mask };
      const peer = timePeer('photo_features', { rgb: subject.rgb, mask: subject.mask }, { width: subject.width });
      const ours = time(() => photoFeatures(subject));
      // scikit-image breaks LBP's ties by rounding error, where we count an equal neighbour as 1.
      assertClose(ours.result, peer.result, 5e-3);
      return [{ peer: 'scikit-image, OpenCV', peerMs: peer.ms, ms: ours.ms, target: 15 }];
    },
  },
  {
    name: 'score a spectrum and a 12 MP JPEG, 102 through the CLI',
    async run() {
      const [modelFile, graphFile] = [await studyModel('gadf-photo-svm'), join(WORK, 'resnet18.onnx')];
      writeFileSync(graphFile, await backboneGraph(backbone('resnet18'), 224));
      const table = await newSamples();

      const predict = (threads) => [CLI, 'predict', modelFile, table, '--threads', threads, '--json'];
      const peer = timeProcess(
        onOneCore(peerCommand('lamb.py', modelFile, table, graphFile, weightsPath(backbone('resnet18')))),
        peerEnvironment,
      );
      const ours = timeProcess(onOneCore([process.execPath, ...predict('1')]));
      const answers = JSON.parse(ours.stdout).map(({ prediction }) => prediction);
      const { grades: theirs, ms: peerMs } = JSON.parse(peer.stdout);
      // The two masks differ along their outline, which may tip a borderline sample.
      const agreed = answers.filter((answer, row) => answer === theirs[row]).length;
      assert.ok(agreed >= 0.95 * theirs.length, `only ${agreed} of ${theirs.length} grades are the peer's`);

      return [
        {
          peer: 'OpenCV, scikit-image, pyts, ONNX Runtime',
          peerMs: peerMs / theirs.length,
          ms: ours.ms / answers.length,
          target: 6,
        },
        {
          what: 'its peak memory at two threads, MB',
          value: withPeakMemory(predict('2')).megabytes,
          limit: 600,
        },
      ];
    },
  },
];
