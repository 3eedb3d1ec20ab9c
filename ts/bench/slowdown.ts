// Whether new timings are really slower than old ones. Pairs are measured until the answer is plain.
import type { Cost } from './clock.js';

/** Each pair moves a walk from 0: up if it is past the tolerance, down if it is not, and further if it is faster. */
const STEPS = { slower: 1, tolerable: -1, faster: -2 };
/**
 * On equal code a pair is faster half the time, so whatever the noise, the walk reaches 12 less than once in 300, and
 * 20 less than once in 15,000. Wall time on a busy machine comes near those bounds, and CPU time stays far below.
 */
const SLOWER_AT: Record<keyof Cost, number> = { cpu: 12, wall: 20 };
const SAME_AT = -6;
const MOST_PAIRS = 60;

/** `unclear`: the change is near the tolerance, or the machine is too noisy to tell. */
export type Verdict = 'slower' | 'same' | 'unclear';

/** `ratios` are new times over old, in the order measured. Nothing, while another pair is needed. */
export function verdictOf(
  ratios: readonly number[],
  tolerance: number,
  clock: keyof Cost = 'cpu',
): Verdict | undefined {
  let walk = 0;
  for (const ratio of ratios.slice(0, MOST_PAIRS)) {
    walk += ratio > 1 + tolerance ? STEPS.slower : ratio > 1 ? STEPS.tolerable : STEPS.faster;
    if (walk >= SLOWER_AT[clock]) return 'slower';
    if (walk <= SAME_AT) return 'same';
  }
  return ratios.length < MOST_PAIRS ? undefined : 'unclear';
}
