import { z } from 'zod';
import { placesByKey, range } from '../support/lists.js';
import { filter } from './step.js';

/** The ways to turn and flip a photo, besides leaving it. */
const TURNS = 7;

export const augment = filter({
  name: 'augment',
  role: 'filter',
  settings: z.strictObject({ share: z.number().gt(0).max(0.5).default(0.15) }),
  copies({ task, values }, { share }) {
    const classes = task === 'classify' ? placesByKey(values).sort((a, b) => a.length - b.length) : [];
    // Raising one class makes the others rarer, so the size to reach is found for all at once.
    let [size, others] = [share * values.length, values.length];
    for (const [raised, { length }] of classes.slice(0, -1).entries()) {
      if (length >= size || (raised + 1) * share >= 1) break;
      others -= length;
      size = Math.min((share * others) / (1 - (raised + 1) * share), classes[classes.length - 1].length);
    }
    return classes.flatMap((rows) =>
      range(Math.max(0, Math.min(Math.ceil(size - 1e-9) - rows.length, TURNS * rows.length))).map((copy) => ({
        row: rows[copy % rows.length],
        turn: 1 + ((Math.floor(copy / rows.length) + (copy % rows.length)) % TURNS),
      })),
    );
  },
});
