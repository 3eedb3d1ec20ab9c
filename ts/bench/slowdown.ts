// Whether new timings are really slower than old ones. Pairs are measured until the answer is plain.

/** Each pair moves a walk from 0: up if it is past the tolerance, down if it is not, and further if it is faster. */
const STEPS = { slower: 1, tolerable: -1, faster: -2 };
/**
 * On equal code a pair is faster half the time, so whatever the noise, the walk reaches the top less than once in 300.
 * Where a third of the pairs are past the tolerance by chance, it is once in 100,000.
 */
const ENDS = { slower: 12, same: -6 };
const MOST_PAIRS = 60;

/** `unclear`: the change is near the tolerance, or the machine is too noisy to tell. */
export type Verdict = 'slower' | 'same' | 'unclear';

/** `ratios` are new times over old, in the order measured. Nothing, while another pair is needed. */
export function verdictOf(ratios: readonly number[], tolerance: number): Verdict | undefined {
  let walk = 0;
  for (const ratio of ratios.slice(0, MOST_PAIRS)) {
    walk += ratio > 1 + tolerance ? STEPS.slower : ratio > 1 ? STEPS.tolerable : STEPS.faster;
    if (walk >= ENDS.slower) return 'slower';
    if (walk <= ENDS.same) return 'same';
  }
  return ratios.length < MOST_PAIRS ? undefined : 'unclear';
}
