import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GRADES, writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { readDataset, train } from '../../dist/index.js';
import { startServer } from '../../test/support/queue.mjs';
import { CLI, timeProcess } from '../measure.mjs';
import { WORK } from '../peer.mjs';

/** A model, and a table that repeats its 12 training samples. */
async function prepared(name, recipe, design, rows) {
  const [model, table] = [join(WORK, `${name}.sgm`), join(WORK, `${name}-${rows}.csv`)];
  if (existsSync(model) && existsSync(table)) return [model, table];
  const study = await writeSimulatedStudy(WORK, name, { ...design, animals: 4, seed: 1 });
  const data = await readDataset(study, { target: 'grade', group: 'animal', classes: GRADES });
  const trained = await train(data, { recipe, validate: false });
  const [header, ...lines] = readFileSync(study, 'utf8').split(/(?<=\n)/);
  writeFileSync(table, header);
  for (let row = 0; row < rows; row += lines.length) appendFileSync(table, lines.map((line) => row + line).join(''));
  await trained.save(model);
  await trained.close();
  return [model, table];
}

/** One scoring thread on each side. The worker is already up, but has yet to fetch the model. */
async function beside(what, files, limit) {
  const endings = [];
  try {
    const server = await startServer((ending) => endings.unshift(ending));
    await server.worker();
    const [local, queued] = [[], ['--queue', server.url]].map((more) =>
      timeProcess([process.execPath, CLI, 'predict', ...files, '--threads', '1', ...more]),
    );
    assert.ok(queued.stdout === local.stdout, 'the queue gave other answers');
    const times = `${Math.round(queued.ms)} ms over ${Math.round(local.ms)} ms`;
    return [{ what: `${what}: queue over local, ${times}`, value: queued.ms / local.ms, limit }];
  } finally {
    for (const ending of endings) await ending();
  }
}

const SPECTRA = { bands: 100, photo: { width: 64, height: 48 }, subject: 0.3 };
const PHOTOS = { bands: 919, photo: { width: 4032, height: 3024 }, subject: 0.87 / 12.19 };

export const queueCases = [
  {
    name: 'queue of spectra',
    run: async () => beside('480,000 spectra', await prepared('queue-spectra', 'pls', SPECTRA, 480_000), 2),
  },
  {
    name: 'queue of photos',
    run: async () => beside('48 photos', await prepared('queue-photos', 'gadf-photo-svm', PHOTOS, 48), 1.2),
  },
];
