import { z } from 'zod';
import { takeRows } from '../kernels/matrix.js';
import { kennardStone as pick } from '../kernels/superpixels.js';
import { placesByKey, range } from '../support/lists.js';
import { filter, patchesOf } from './step.js';

/** Trains on a few pixels that span each superpixel. Texture names a superpixel, so with it those that reach the test side give none. */
export const kennardStone = filter({
  name: 'kennard-stone',
  role: 'filter',
  thins: true,
  settings: z.strictObject({ picks: z.int().min(1).default(10) }),
  exclude(input, { picks }, { target }, test) {
    const { of, axis } = patchesOf(input);
    const tested = new Set(axis.length > 0 ? test?.patches?.of : []);
    const rows = range(input.rows);
    const parts = placesByKey(rows.map((row) => `${of[row]} ${target.values[row]}`));
    const apart = new Set(rows.filter((row) => !tested.has(of[row])).map((row) => target.values[row]));
    // A class cannot be learned from no rows.
    const allowed = parts.filter(([row]) => !tested.has(of[row]) || !apart.has(target.values[row]));
    const kept = new Set(allowed.flatMap((own) => pick(takeRows(input, own), picks).map((place) => own[place])));
    return rows.filter((row) => !kept.has(row));
  },
});
