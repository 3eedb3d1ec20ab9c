import { placesByKey, range, sum } from '../support/lists.js';
import { seeded } from '../support/random.js';

const FLIPS = 9999;

/**
 * The two-sided p-value that two recipes do equally well, from each row's difference in loss. If they do, each
 * group's total difference is as likely to have either sign, so signs are flipped at random.
 */
export function signFlipTest(differences: readonly number[], groups: readonly number[], seed: number): number {
  const totals = placesByKey(groups)
    .map((rows) => sum(rows.map((row) => differences[row])))
    .filter(Boolean);
  const observed = Math.abs(sum(totals)) * (1 - 1e-12);
  const random = seeded(seed);
  let asLarge = 1;
  for (let flip = 0; flip < FLIPS; flip++) {
    let total = 0;
    // Arithmetic, since a branch at random is mispredicted half the time.
    for (let group = 0; group < totals.length; group++) total += totals[group] * (1 - 2 * ((2 * random()) | 0));
    if (Math.abs(total) >= observed) asLarge++;
  }
  return asLarge / (FLIPS + 1);
}

/** Holm's adjustment for testing several recipes against one. */
export function holm(values: readonly number[]): number[] {
  const adjusted = [...values];
  let floor = 0;
  for (const [rank, index] of range(values.length)
    .sort((a, b) => values[a] - values[b])
    .entries()) {
    floor = Math.min(1, Math.max(floor, (values.length - rank) * values[index]));
    adjusted[index] = floor;
  }
  return adjusted;
}
