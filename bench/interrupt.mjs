// Stops a process while it scores spectra and photos, many times in each way, and counts the bad endings.
// Usage: node bench/interrupt.mjs [TRIES]
import { seeded } from '../dist/support/random.js';
import { INTERRUPTIONS, interrupt } from '../test/support/interruptions.mjs';
import { newSamples, studyModel } from './models.mjs';

const LONGEST_DELAY_MS = 200;
const [tries, random] = [Number(process.argv[2] ?? 100), seeded(1)];
const [model, table] = [await studyModel('gadf-photo-svm'), await newSamples()];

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
