// Stops a process while it scores spectra and photos, many times in each way, and counts the bad endings.
// Usage: node bench/interrupt.mjs [TRIES]
import { readFileSync, writeFileSync } from 'node:fs';
import { writeSimulatedStudy } from '../dist/demo/simulated.js';
import { seeded } from '../dist/support/random.js';
import { IN_RUNTIME, INTERRUPTIONS, interrupt } from '../test/support/interruptions.mjs';
import { studyModel } from './models.mjs';
import { WORK } from './peer.mjs';

const LONGEST_DELAY_MS = 100;
const [tries, random] = [Number(process.argv[2] ?? 100), seeded(1)];
const model = await studyModel('int8', IN_RUNTIME);
// With small photos, much of the time is spent inside ONNX Runtime.
const design = { animals: 2, bands: 919, photo: { width: 320, height: 240 }, subject: 0.3, seed: 3 };
const table = await writeSimulatedStudy(WORK, 'small', design);
const text = readFileSync(table, 'utf8');
writeFileSync(table, text + text.slice(text.indexOf('\n') + 1).repeat(200));

for (const way of Object.keys(INTERRUPTIONS)) {
  let failures = 0;
  for (let done = 0; done < tries; done++) {
    await interrupt(way, model, table, LONGEST_DELAY_MS * random()).catch(({ message }) => {
      console.error(message);
      failures++;
      process.exitCode = 1;
    });
  }
  console.log(`${way}: ${failures} bad endings in ${tries}`);
}
