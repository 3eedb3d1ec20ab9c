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
  /** The share of a row's neighbours that are `other`'s too, or none if the row itself is not. */
  const shareWith = (row: number, own: Uint32Array, other: number): number => {
    const theirs = nearest(other, own.length);
    let common = 0;
    for (let at = 0; at < theirs.length; at++) if (theirs[at] !== row && own.includes(theirs[at])) common++;
    return other !== row && theirs.includes(row) ? common / (own.length - 1) : 0;
  };
  const agreement = (row: number, size: number): number =>
    nearest(row, size).reduce((total, other, _, own) => total + shareWith(row, own, other), 0) / (size - 1);
  const judged = spreadOver(range(rows), JUDGED_ROWS);
  const mean = (values: number[]): number => sum(values) / values.length;
  const linksAt = (sizeOf: (row: number) => number): [number, number][] =>
    range(rows).flatMap((row) => {
      const size = sizeOf(row);
      const own = size <= largestFor(row) ? nearest(row, size) : new Uint32Array();
      return [...own]
        .filter((other) => shareWith(row, own, other) >= LINKED)
        .map((other): [number, number] => [row, other]);
    });

  const sizes = range(Math.min(SCANS.most, rows) + 1)
    .slice(SCANS.fewest)
    .reverse();
  const agreementsOf = (row: number): number[] => sizes.map((size) => agreement(row, size));
  const agreements = judged.map(agreementsOf);
  const usual = sizes.find(
    (size, at) => size * FEWEST_CLUSTERS <= rows && mean(agreements.map((own) => own[at])) >= AGREED,
  );
  if (usual) return linksAt(() => usual);
  const best = mean(agreements.map((own) => Math.max(...own)));
  if (!mayVary || rows < VARYING.fewestRows || best < VARYING.agreed) return [];
  if (best < VARYING.gain + mean(judged.map((row) => agreement(row, Math.min(VARYING.wide, rows >> 2))))) return [];
  // Any two rows that are each other's nearest agree fully, so a pair counts only for a row in no larger cluster.
  return linksAt((row) => {
    const own = agreementsOf(row);
    return Math.max(...own) >= VARYING.agreed ? sizes[argmax(own)] : 2;
  });
}
