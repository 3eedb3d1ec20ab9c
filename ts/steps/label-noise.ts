import { z } from 'zod';
import { placesByKey } from '../support/lists.js';
import { seeded, shuffled } from '../support/random.js';
import { filter } from './step.js';

/** A test of robustness: it gives a share of each class's training rows another class, at random. */
export const labelNoise = filter({
  name: 'label-noise',
  role: 'filter',
  only: 'classify',
  settings: z.strictObject({ share: z.number().min(0).max(0.5).default(0.33) }),
  relabel({ values, classes }, { share }, seed) {
    const [random, noisy] = [seeded(seed), values.slice()];
    for (const rows of placesByKey(values)) {
      for (const row of shuffled(rows, random).slice(0, Math.min(rows.length - 1, Math.round(share * rows.length))))
        noisy[row] = (values[row] + 1 + Math.floor(random() * (classes.length - 1))) % classes.length;
    }
    return noisy;
  },
});
