import { unseenTexts } from '../data/categories.js';
import type { Samples } from '../data/samples.js';
import { scaleFindings } from '../data/scale.js';
import { type Matrix, shortRowOf, takeRows } from '../kernels/matrix.js';
import { type Fault, faultAt } from '../support/errors.js';
import { argmax } from '../support/lists.js';
import { counted } from '../support/text.js';
import { type Doubt, joined } from '../trust/domain.js';
import { type Verdict, verdictOf } from '../trust/verdict.js';
import type { ModelContent } from './fitted.js';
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
  /** Present when each row is a specimen. `lost` are its scans that could not be scored. */
  specimens?: { scans: number; spread: number | null; lost: Fault[] }[];
}

function answerFields({ outcome }: ModelContent): string[] {
  return outcome.task === 'classify' ? outcome.classes.map((label) => `p_${label}`) : ['lower', 'upper'];
}

export function predictionFields(model: ModelContent): string[] {
  return ['id', 'prediction', ...answerFields(model), 'status', 'detail'];
}

/** `scored` covers the samples that came without a fault. */
export function scoredBatch(samples: Samples, scored: Scored, classes: number): ScoredBatch {
  let rows = 0;
  const places = samples.faults.map((fault) => (fault ? -1 : rows++));
  const scales = scaleFindings(samples.inputs);
  const faults = places.map((place, row) => {
    const late = place < 0 ? undefined : (scales.get(row)?.fault ?? scored.faults.get(place));
    return late ? faultAt(samples.places[row], late) : samples.faults[row];
  });
  const answers = { data: scored.answers, rows, cols: classes || 1 };
  const unseen = unseenTexts(samples.inputs);
  const doubts = places.map((place, row) => {
    const texts = unseen.get(row);
    const message = texts ? `training never saw this value of ${texts.join(', ')}` : scales.get(row)?.doubt;
    const outlier = scored.outliers?.get(place);
    return message ? joined({ message, excess: Infinity }, outlier) : outlier;
  });
  const [{ spec, frame }] = samples.inputs;
  const cubes = spec.kind === 'spectrum' && spec.perPixel && frame.kind === 'table' ? frame.origins : undefined;
  const averaged = cubes?.map((origin) => (origin ? Infinity : 1));
  return { samples, faults, doubts, averaged, answers: rows === places.length ? answers : takeRows(answers, places) };
}

export function predictionsOf(model: ModelContent, batch: ScoredBatch): Prediction[] {
  const [{ classes, outcome }, { samples, answers, faults, specimens }] = [model, batch];
  const fields = answerFields(model);
  const names = predictionFields(model).toSpliced(-2, 0, ...(specimens ? ['scans', 'failed', 'spread'] : []));
  const blank = Object.fromEntries(names.map((name) => [name, null])) as unknown as Prediction;
  return samples.ids.map((id, row) => {
    const [result, fault, specimen] = [{ ...blank }, faults[row], specimens?.[row]];
    result.id = id;
    if (fault) [result.status, result.detail] = ['error', fault.message];
    else {
      const answer = shortRowOf(answers, row);
      const { status, detail, margin = 0 } = verdictOf(model, batch, row, answer);
      const values = classes > 0 ? answer : [answer[0] - margin, answer[0] + margin];
      for (let field = 0; field < fields.length; field++) result[fields[field] as `p_${string}`] = values[field];
      result.prediction = classes > 0 ? outcome.classes[argmax(answer)] : answer[0];
      result.status = status;
      result.detail = detail;
    }
    if (!specimen) return result;
    const { scans, spread, lost } = specimen;
    result.scans = scans;
    result.failed = lost.length;
    result.spread = spread;
    if (!fault && lost.length > 0)
      result.detail = `without ${counted(lost.length, 'scan')}: ${lost[0].message}${result.detail && `; ${result.detail}`}`;
    return result;
  });
}
