// The simulated files that both sides read.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { writeSafetensors } from '../../dist/support/safetensors.js';
import { simulatedMosaic } from '../../test/support/mosaic.mjs';
import { simulatedFeatures, simulatedSpectra } from '../simulated.mjs';
import { writeSpectra } from '../tables.mjs';

export async function writeInputs(folder) {
  const [spectra, features] = [simulatedSpectra(201, 919), simulatedFeatures(1000, 128)];
  const { image } = simulatedMosaic({ width: 400, height: 300, channels: 3, patches: 40, noise: 0.3 });
  const arrays = { spectra: spectra.x.data, features: features.x.data, image: image.data };
  writeFileSync(join(folder, 'arrays.safetensors'), writeSafetensors({}, new Map(Object.entries(arrays))));
  writeSpectra(join(folder, 'train.csv'), { rows: 90, bands: 200, graded: true });
  writeSpectra(join(folder, 'some.csv'), { rows: 4000, bands: 200 });
  writeSpectra(join(folder, 'many.csv'), { rows: 20_000, bands: 200 });
  const design = { animals: 4, bands: 20, photo: { width: 800, height: 600 }, subject: 0.2, seed: 1 };
  await writeSimulatedStudy(folder, 'photos', design);
}
