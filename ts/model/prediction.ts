import { unseenTexts } from '../data/categories.js';
import type { Samples } from '../data/samples.js';
import { scaleFindings } from '../data/scale.js';
import { type Matrix, takeRows } from '../kernels/matrix.js';
import { type Fault, faultAt } from '../support/errors.js';
import { type Doubt, joined } from '../trust/domain.js';
import type { Verdict } from '../trust/verdict.js';
import type { Scored } from './scoring.js';

/** One row of output. On a row with the status `error`, the answer's fields are null. */
export interface Prediction {
  id: string;
  prediction: string | number | null;
  /** The probability of each class. */
  [probability: `p_${string}`]: number | null;
  /** For numbers: a 90% interval. */
  lower?: number | null;
  upper?: number | null;
  /** For a specimen: how many scans were averaged, how many could not be scored, and the former's standard deviation. */
  scans?: number;
  failed?: number;
  spread?: number | null;
  /** `uncertain`: its grade is in doubt. `outlier`: it is unlike the training samples. Both have an answer, and `detail` says more. */
  status: Verdict['status'] | 'error';
  detail: string;
}

export interface ScoredBatch {
  samples: Samples;
  /** Class probabilities or the number; not meaningful on a row with a fault. */
  answers: Matrix;
  faults: (Fault | undefined)[];
  /** Why a row's answer may not be trusted. */
  doubts?: (Doubt | undefined)[];
  /** How many scans each answer is the mean of, if not one. A cube's pixels count as infinitely many. */
  averaged?: number[];
  /** Present when each row is a specimen. `lost` are its scans that could not be scored; one scan's spread is NaN. */
  specimens?: { scans: number; spread: number; lost: Fault[] }[];
}

/** `scored` covers the `sound` rows, which came without a fault. */
export function scoredBatch(samples: Samples, sound: number[], scored: Scored, classes: number): ScoredBatch {
  const faults = samples.faults.slice();
  const doubts = new Array<Doubt | undefined>(faults.length).fill(undefined);
  const scales = scaleFindings(samples.inputs);
  for (const [place, fault] of scored.faults) faults[sound[place]] = faultAt(samples.placeOf(sound[place]), fault);
  for (const [place, doubt] of scored.outliers ?? []) doubts[sound[place]] = doubt;
  const messages = new Map<number, string | undefined>();
  for (const [row, { fault, doubt }] of scales) {
    if (fault && !samples.faults[row]) faults[row] = faultAt(samples.placeOf(row), fault);
    messages.set(row, doubt);
  }
  for (const [row, texts] of unseenTexts(samples.inputs))
    messages.set(row, `training never saw this value of ${texts.join(', ')}`);
  for (const [row, message] of messages) if (message) doubts[row] = joined({ message, excess: Infinity }, doubts[row]);
  let answers = { data: scored.answers, rows: sound.length, cols: classes || 1 };
  if (sound.length < faults.length) {
    const places = new Array<number>(faults.length).fill(-1);
    for (const [place, row] of sound.entries()) places[row] = place;
    answers = takeRows(answers, places);
  }
  const [{ spec, frame }] = samples.inputs;
  const cubes = spec.kind === 'spectrum' && spec.perPixel && frame.kind === 'table' ? frame.origins : undefined;
  const averaged = cubes?.map((origin) => (origin ? Infinity : 1));
  return { samples, faults, doubts, averaged, answers };
}
