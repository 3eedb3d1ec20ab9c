// Conformal intervals and sets of grades, from answers for held-out rows.
import { groupMeans } from '../model/combine.js';
import { argmax, numbered, placesByKey, quantile, sum } from '../support/lists.js';
import { studentT } from './student.js';

const COVERAGE = 0.9;
const NORMAL_QUANTILE = 1.645;
/** With fewer groups, even the largest error falls short of the coverage. */
const FEWEST_GROUPS = 9;
/** On easy data the conformal threshold nears 1, and would call a tenth of the plainly right answers uncertain. */
const SURE = 0.8;
/** Where a model is right nine times in ten, the threshold nears a half, and would call a toss-up sure. */
const RIVAL = 0.5;

export interface Bounds {
  /** For numbers: half the width of the interval. */
  margin?: number;
  /** For classes: the probability that puts a grade in the set. The first release's files have none. */
  threshold?: number;
}

export interface Calibration extends Bounds {
  /** Where the bounds are for specimens: those of one scan, which serve a result with fewer `scans` than is usual. */
  single?: Bounds & { scans: number };
}

/** The value that nine in ten new ones stay within. Rows of one group are one piece of evidence. */
export function conformalQuantile(values: ArrayLike<number>, groups: number): number {
  const count = groups < FEWEST_GROUPS ? values.length : groups;
  return quantile(values, COVERAGE * (1 + 1 / count) - 1e-12);
}

export function marginOf(errors: Float64Array, groups: number): number {
  const margin = conformalQuantile(errors.map(Math.abs), groups);
  if (groups >= FEWEST_GROUPS) return margin;
  const deviation = Math.sqrt(sum(errors.map((error) => error ** 2)) / errors.length);
  return Math.max(margin, studentT(NORMAL_QUANTILE, groups) * deviation);
}

function boundsOf(answers: Float64Array, truth: Float64Array, classes: number, groups: number): Bounds {
  const misses = truth.map((known, row) => (classes > 0 ? -answers[row * classes + known] : answers[row] - known));
  return classes > 0
    ? { threshold: Math.min(SURE, -conformalQuantile(misses, groups)) }
    : { margin: marginOf(misses, groups) };
}

export interface Known {
  truth: Float64Array;
  /** 0 for numbers. */
  classes: number;
  /** How many groups the rows lie in. */
  groups: number;
  /** Each row's specimen, when scans give one result. */
  specimens?: number[];
}

export function calibrate(answers: Float64Array, { truth, classes, groups, specimens }: Known): Calibration {
  const single = boundsOf(answers, truth, classes, groups);
  if (!specimens) return single;
  const members = placesByKey(specimens);
  const means = groupMeans(answers, Uint32Array.from(numbered(specimens)), members.length, classes || 1);
  const known = Float64Array.from(members, ([first]) => truth[first]);
  const sizes = members.map(({ length }) => length);
  return { ...boundsOf(means, known, classes, groups), single: { ...single, scans: quantile(sizes, 0.5) } };
}

export function boundsFor(calibration: Calibration, scans: number): Bounds {
  return calibration.single && scans < calibration.single.scans ? calibration.single : calibration;
}

/** The places of the grades that cannot be ruled out, the likeliest first. There may be none. */
export function gradeSet(answer: ArrayLike<number>, threshold: number): number[] {
  const first = argmax(answer);
  const least = Math.min(threshold, RIVAL * answer[first]);
  const rivals = [first];
  for (let place = 0; place < answer.length; place++) {
    if (place === first || !(answer[place] >= least)) continue;
    let at = rivals.length;
    for (; answer[rivals[at - 1]] < answer[place]; at--) rivals[at] = rivals[at - 1];
    rivals[at] = place;
  }
  return rivals.length === 1 && answer[first] < threshold ? [] : rivals;
}
