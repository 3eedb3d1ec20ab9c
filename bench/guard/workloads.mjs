// What the guard times. A workload uses only public names, so that an older ref can run it too.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readHeader, readTensor } from '../../dist/support/safetensors.js';

const ONE_THREAD = { threads: 1 };
const BY_GRADE = { target: 'grade', group: 'none' };

function stored(name) {
  const file = readFileSync('arrays.safetensors');
  return readTensor(file, readHeader(file), name);
}

function labelled(name, rows, cols) {
  const x = { data: stored(name).subarray(0, rows * cols), rows, cols };
  return [x, Float64Array.from({ length: rows }, (_, row) => row % 3)];
}

const onSpectra = (rows, work) => onMatrix(() => labelled('spectra', rows, 919), work);
const onFeatures = (rows, work) => onMatrix(() => labelled('features', rows, 128), work);

function onMatrix(matrix, work) {
  return ({ kernels }) => {
    const [x, y] = matrix();
    return () => work(kernels, x, y);
  };
}

function scoring(name, table, rows) {
  return async ({ model }) => {
    const loaded = await model(name);
    return async () => {
      let scored = 0;
      for await (const batch of loaded.predictFiles(table))
        scored += batch.filter(({ status }) => status !== 'error').length;
      assert.equal(scored, rows);
    };
  };
}

/** Each side trains its own, from a table with a recipe. */
export const MODELS = {
  pls: { table: 'train.csv', recipe: 'pls' },
  photo: { table: 'photos.csv', recipe: 'photo-svm' },
};

export async function trained({ readDataset, train }, { table, recipe }) {
  return train(await readDataset(table, BY_GRADE), { recipe, validate: false, ...ONE_THREAD });
}

/** Each prepares, and gives the call to time. They run in the folder of the inputs. */
export const CALLS = {
  'Savitzky-Golay and SNV': onSpectra(201, ({ savgol, snv }, x) => snv(savgol(x))),
  'GADF and MTF': onSpectra(2, ({ field }, x) => ['gadf', 'mtf'].map((kind) => field(x, { kind }))),
  'PLS-DA fit': onSpectra(201, ({ plsFit }, x, y) => plsFit(x, y, { components: [10, 20], classes: 3 })),
  NLDA: onSpectra(201, ({ discriminant }, x, y) => discriminant(x, y, { method: 'nlda', classes: 3 })),
  'SVM fit': onFeatures(1000, ({ svmFit }, x, y) => svmFit(x, y, { c: 3, gamma: 1 / 128, classes: 3 })),
  'SVM predict'({ kernels: { svmFit, svmDecisions } }) {
    const [x, y] = labelled('features', 1000, 128);
    const model = svmFit(x, y, { c: 3, gamma: 1 / 128, classes: 3 });
    return () => svmDecisions(model, x);
  },
  'SVM-RFE': onFeatures(120, ({ svmRfe }, x, y) => svmRfe(x, y, { classes: 3, keep: 13 })),
  boosting: onFeatures(200, ({ boostFit }, x, y) => boostFit(x, y, { classes: 3, trees: 4 })),
  forest: onFeatures(300, ({ forestFit }, x, y) => forestFit(x, y, { classes: 3, trees: 10 })),
  MLP: onFeatures(600, ({ networkFit }, x, y) => {
    const layers = [{ kind: 'dense', size: 100 }, { kind: 'relu' }, { kind: 'dense', size: 3 }];
    return networkFit(layers, x, y, { epochs: 6 });
  }),
  SLIC({ kernels: { slic } }) {
    const image = { data: stored('image'), width: 400, height: 300, channels: 3 };
    return () => slic(image, { side: 10, compactness: 0.5 });
  },
  'colour and texture'({ kernels: { photoFeatures } }) {
    const rgb = Uint8Array.from(stored('image'), (value) => 128 + 30 * value);
    const subject = { rgb, mask: new Uint8Array(400 * 300).fill(1), width: 400, height: 300 };
    return () => photoFeatures(subject);
  },
  'read a CSV':
    ({ library }) =>
    () =>
      library.readDataset('some.csv'),
  'score a CSV': scoring('pls', 'some.csv', 4000),
  'score photos': scoring('photo', 'photos.csv', 12),
};

/** The arguments of whole commands. `file` names one in the side's own folder, where its models are. */
export const COMMANDS = {
  'spectrograde --help': () => ['--help'],
  'spectrograde predict': (file) => ['predict', file('pls.sgm'), 'many.csv', '--threads', '1'],
  'spectrograde train': (file) => [
    ...['train', 'train.csv', '--target', 'grade', '--recipe', 'pls'],
    ...['--threads', '1', '--out', file('trained.sgm')],
  ],
};
