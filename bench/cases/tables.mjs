import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDataset, train } from '../../dist/index.js';
import { linearFormOf } from '../../dist/model/linear-form.js';
import { quantile, range } from '../../dist/support/lists.js';
import { writeSafetensors } from '../../dist/support/safetensors.js';
import { assertClose, CLI, timeProcess } from '../measure.mjs';
import { onOneCore, peerCommand, peerEnvironment, WORK } from '../peer.mjs';
import { writeSpectra } from '../tables.mjs';

const ROWS = 100_000;
const [MODEL, WEIGHTS, TABLE, OUT] = ['pls.sgm', 'pls.safetensors', 'spectra.csv', 'scores.csv'].map((name) =>
  join(WORK, name),
);

/** The peer is given the model already folded, which leaves it the least to do. */
async function writeModels(bands) {
  const data = await readDataset(writeSpectra(TABLE, { rows: 150, bands, graded: true }), {
    target: 'grade',
    group: 'none',
  });
  const model = await train(data, { recipe: 'pls', validate: false });
  await model.save(MODEL);
  const [{ content }, [spec]] = [model.open, model.inputs];
  const { weights, offsets } = await linearFormOf(content, spec);
  const sharpened = Object.entries({ weights, offsets }).map(([name, values]) => [
    name,
    values.map((value) => value * content.members[0].sharpness),
  ]);
  writeFileSync(WEIGHTS, writeSafetensors({}, new Map(sharpened)));
  await model.close();
}

/** The median of three whole processes, and the grade and probabilities that they wrote. */
function scored(command) {
  const environment = { ...peerEnvironment, POLARS_MAX_THREADS: '1' };
  const times = range(3).map(() => timeProcess(onOneCore(command), environment).ms);
  const lines = readFileSync(OUT, 'utf8').trim().split('\n').slice(1);
  rmSync(OUT);
  assert.equal(lines.length, ROWS);
  return { ms: quantile(times, 0.5), answers: lines.flatMap((line) => line.split(',', 5).slice(1).map(Number)) };
}

export const tableCases = [919, 100].map((bands) => ({
  name: `100,000 x ${bands} from CSV through PLS, whole process`,
  async run() {
    await writeModels(bands);
    writeSpectra(TABLE, { rows: ROWS, bands });
    const ours = scored([process.execPath, CLI, 'predict', MODEL, TABLE, '--threads', '1', '--out', OUT]);
    const rows = ['pandas', 'polars'].map((library) => {
      const peer = scored(peerCommand('score_csv.py', library, WEIGHTS, TABLE, OUT));
      assertClose(ours.answers, peer.answers, 1e-9);
      return { peer: `${library} + NumPy`, peerMs: peer.ms, ms: ours.ms, target: 2 };
    });
    rmSync(TABLE);
    return rows;
  },
}));
