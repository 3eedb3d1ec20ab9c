import { z } from 'zod';
import { isIndex } from '../data/axis.js';
import { listed } from '../support/text.js';
import { keepsColumns } from './columnwise.js';
import { transform } from './step.js';

/** Columns go zone by zone, unless names such as `bin3_zone0` hold a number that counts the bins. */
function binFinder(names: string[], bins: number): (column: number) => number {
  const numbers = names.map((name) => (name.match(/\d+/g) ?? []).slice(-2).map(Number));
  const counter = [0, 1]
    .map((place) => numbers.map((own) => own[place]))
    .find((own) => own.every(Number.isFinite) && new Set(own).size === bins);
  const first = Math.min(...(counter ?? []));
  return (column) => (counter ? counter[column] - first : column % bins);
}

/** A time-of-flight sensor's early bins, which hold the light that the surface sent back. */
export const histogram = transform({
  name: 'histogram',
  role: 'fixed',
  ...keepsColumns,
  settings: z
    .strictObject({
      zones: z.int().min(1).default(9),
      bins: z.int().min(1).default(128),
      keep: z.int().min(1).default(15),
    })
    .refine(({ bins, keep }) => keep <= bins, { path: ['keep'], message: 'expected no more than the bins' }),
  fit({ names, axis }, { zones, bins, keep }, { note }) {
    // Wavelengths are not bins, however many there are.
    const fits = names.length === zones * bins && (!axis || isIndex(axis));
    const binOf = binFinder(names, bins);
    const kept = names.filter((_, column) => !fits || binOf(column) < keep);
    note(
      fits
        ? `took ${names.length} columns as ${zones} zones of ${bins} bins, and kept the first ${keep} of each: ${listed(kept, 3)}`
        : `the input is no time-of-flight histogram of ${zones} x ${bins} numbered bins, so all ${names.length} columns are kept`,
    );
    return { names: kept };
  },
});
