import { quantile } from '../support/lists.js';

/** A step this many times those around it is a gap, such as a range that was left out. */
const GAP = 5;

/** For each place of an ascending axis, how many gaps lie before it. */
export function runsOf(axis: number[]): number[] {
  const steps = axis.slice(1).map((at, place) => at - axis[place]);
  const around = (place: number): number[] => [-2, -1, 1, 2].flatMap((offset) => steps[place + offset] ?? []);
  const runs = [0];
  for (const [place, step] of steps.entries())
    runs.push(runs[place] + Number(step > GAP * quantile(around(place), 0.75)));
  return runs;
}
