// Replicates that noise has brought too near other samples for a gap to show. They still have each other for
// neighbours, and at their own number nearly all rows agree on who those are.
import { range, sum } from '../support/lists.js';
import { spreadOver } from '../support/spread.js';

const SCANS = { fewest: 3, most: 10 };
const FEWEST_CLUSTERS = 8;
/** The mean share of neighbours in common. Independent spectra, real and simulated, stay under 0.8. */
const AGREED = 0.88;
const LINKED = 0.6;
const JUDGED_ROWS = 400;

/** Pairs of rows that look like scans of one specimen. `nearest` gives a row's nearest rows, with itself among them. */
export function sharedNeighbours(
  rows: number,
  nearest: (row: number, size: number) => Uint32Array,
  largestFor: (row: number) => number,
): [number, number][] {
  const sharesOf = (row: number, size: number): [other: number, share: number][] => {
    const own = nearest(row, size);
    return Array.from(own)
      .filter((other) => other !== row)
      .map((other) => {
        const theirs = nearest(other, size);
        let common = 0;
        for (const each of theirs) if (each !== row && own.includes(each)) common++;
        return [other, theirs.includes(row) ? common / (size - 1) : 0];
      });
  };
  const judged = spreadOver(range(rows), JUDGED_ROWS);
  const isAgreed = (size: number): boolean => {
    const shares = judged.flatMap((row) => sharesOf(row, size).map(([, share]) => share));
    return sum(shares) >= AGREED * shares.length;
  };
  const sizes = range(Math.min(SCANS.most, Math.floor(rows / FEWEST_CLUSTERS)) + 1).slice(SCANS.fewest);
  const size = sizes.findLast(isAgreed);
  if (!size) return [];
  return range(rows).flatMap((row) =>
    sharesOf(row, size).flatMap(([other, share]): [number, number][] =>
      share >= LINKED && size <= largestFor(row) ? [[row, other]] : [],
    ),
  );
}
