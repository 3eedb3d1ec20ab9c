// Models of simulated data, and new samples for them.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { GRADES, writeSimulatedStudy } from '../dist/demo/simulated.js';
import { readDataset, train } from '../dist/index.js';
import { WORK } from './peer.mjs';

const DESIGN = { bands: 919, photo: { width: 4032, height: 3024 }, subject: 0.87 / 12.19 };

/** A table of spectra and 12 MP photos, three rows to an animal. */
export async function study(name, animals, seed) {
  const table = join(WORK, `${name}.csv`);
  mkdirSync(WORK, { recursive: true });
  return existsSync(table) ? table : writeSimulatedStudy(WORK, name, { ...DESIGN, animals, seed });
}

export const newSamples = () => study('new', 34, 2);

const trained = new Set();

/** The path of a model of the study, trained once in a run. */
export async function studyModel(name, recipe = name) {
  const file = join(WORK, `${name}.sgm`);
  if (trained.has(name)) return file;
  const data = await readDataset(await study('train', 20, 1), { target: 'grade', group: 'animal', classes: GRADES });
  const model = await train(data, { recipe, validate: false });
  await model.save(file);
  await model.close();
  trained.add(name);
  return file;
}
