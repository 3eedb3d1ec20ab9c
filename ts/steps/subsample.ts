import { z } from 'zod';
import { placesByKey, range } from '../support/lists.js';
import { seeded, shuffled } from '../support/random.js';
import { filter } from './step.js';

const FEWEST_IN_A_CLASS = 30;

/** Trains on about `rows` random rows, with the classes in their proportions. */
export const subsample = filter({
  name: 'subsample',
  role: 'filter',
  thins: true,
  settings: z.strictObject({ rows: z.int().min(FEWEST_IN_A_CLASS).default(6000) }),
  exclude(input, { rows }, { target, seed }) {
    const classes = target.task === 'classify' ? placesByKey(target.values) : [range(input.rows)];
    const random = seeded(seed);
    const keptOf = (size: number): number => Math.max(FEWEST_IN_A_CLASS, Math.round((size * rows) / input.rows));
    return classes.flatMap((own) => shuffled(own, random).slice(keptOf(own.length))).sort((a, b) => a - b);
  },
});
