import { expect, test } from 'vitest';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { cli, csv, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();

/** The system's loader names each library that any thread opens, even one that is closed again. */
function librariesOf(...args) {
  const { status, stderr } = cli(args, { env: { LD_DEBUG: 'files' } });
  expect(status).toBe(0);
  return ['spectrograde', 'onnxruntime', 'sharp'].filter((name) =>
    new RegExp(`calling init: .*/${name}[^/]*\\.node$`, 'm').test(stderr),
  );
}

test.runIf(process.platform === 'linux')('a job on spectra loads neither ONNX Runtime nor sharp', async () => {
  const [table, model] = [path('spectra.csv', csv(spectraRows(simulatedSpectra()))), path('model.sgm')];
  expect(librariesOf('train', table, '--target', 'label', '--no-validate', '--out', model)).toEqual(['spectrograde']);
  expect(librariesOf('predict', model, table)).toEqual(['spectrograde']);

  const design = { animals: 4, bands: 20, photo: { width: 200, height: 150 }, subject: 0.3, seed: 1 };
  const photos = await writeSimulatedStudy(path(), 'photos', design);
  const training = ['--target', 'grade', '--recipe', 'photo-svm', '--no-validate', '--out', model];
  expect(librariesOf('train', photos, ...training)).toContain('sharp');
});
