// Replicates that noise has brought too near other samples for a gap to show. They still have each other for
// neighbours, and at their own number nearly all rows agree on who those are.
import { argmax, range, sum } from '../support/lists.js';
import { spreadOver } from '../support/spread.js';

const SCANS = { fewest: 3, most: 10 };
const FEWEST_CLUSTERS = 8;
/** The mean share of neighbours in common. Independent spectra, real and simulated, stay under 0.8. */
const AGREED = 0.88;
/**
 * Where the number varies, each row has its own, which gives chance more room. So rows must also agree on these far
 * better than on a wide circle: independent spectra gain under 0.3.
 */
const VARYING = { agreed: 0.75, gain: 0.33, wide: 20, fewestRows: 40 };
const LINKED = 0.6;
const JUDGED_ROWS = 400;

/** Pairs of rows that look like scans of one specimen. `nearest` gives a row's nearest rows, with itself among them. */
export function sharedNeighbours(
  rows: number,
  nearest: (row: number, size: number) => Uint32Array,
  largestFor: (row: number) => number,
  mayVary: boolean,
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
  const agreement = (row: number, size: number): number =>
    sum(sharesOf(row, size).map(([, share]) => share)) / (size - 1);
  const judged = spreadOver(range(rows), JUDGED_ROWS);
  const meanAgreement = (sizeOf: (row: number) => number): number =>
    sum(judged.map((row) => agreement(row, sizeOf(row)))) / judged.length;
  const linksAt = (sizeOf: (row: number) => number): [number, number][] =>
    range(rows).flatMap((row) => {
      const size = sizeOf(row);
      const shares = size <= largestFor(row) ? sharesOf(row, size) : [];
      return shares.filter(([, share]) => share >= LINKED).map(([other]): [number, number] => [row, other]);
    });

  const sizes = range(SCANS.most + 1)
    .slice(SCANS.fewest)
    .reverse();
  const usual = sizes.find((size) => size * FEWEST_CLUSTERS <= rows && meanAgreement(() => size) >= AGREED);
  if (usual) return linksAt(() => usual);
  if (!mayVary || rows < VARYING.fewestRows) return [];
  const ownSize = (row: number): number => sizes[argmax(sizes.map((size) => agreement(row, size)))];
  const wide = meanAgreement(() => Math.min(VARYING.wide, rows >> 2));
  if (meanAgreement(ownSize) < Math.max(VARYING.agreed, wide + VARYING.gain)) return [];
  // Any two rows that are each other's nearest agree fully, so a pair counts only for a row in no larger cluster.
  return linksAt((row) => (agreement(row, ownSize(row)) >= VARYING.agreed ? ownSize(row) : 2));
}
