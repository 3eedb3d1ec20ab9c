import type { Samples } from '../data/samples.js';
import { type Fault, faultAt } from '../support/errors.js';
import { argmax } from '../support/lists.js';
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
  status: 'ok' | 'error';
  detail: string;
}

export interface ScoredBatch {
  samples: Samples;
  predictions: Prediction[];
  faults: (Fault | undefined)[];
}

function answerFields({ outcome }: ModelContent): string[] {
  return outcome.task === 'classify' ? outcome.classes.map((label) => `p_${label}`) : ['lower', 'upper'];
}

export function predictionFields(model: ModelContent): string[] {
  return ['id', 'prediction', ...answerFields(model), 'status', 'detail'];
}

/** `scored` covers the samples that came without a fault. */
export function presentBatch(model: ModelContent, samples: Samples, scored: Scored | undefined): ScoredBatch {
  const { classes, margin = 0, outcome } = model;
  const fields = answerFields(model);
  const faults = [...samples.faults];
  let next = 0;
  const predictions = samples.ids.map((id, row) => {
    const place = faults[row] ? -1 : next++;
    const lateFault = scored?.faults.get(place);
    if (lateFault) faults[row] = faultAt(samples.places[row], lateFault);
    const answer = faults[row]
      ? undefined
      : scored?.answers.subarray(place * (classes || 1), (place + 1) * (classes || 1));
    const values = answer && classes === 0 ? [answer[0] - margin, answer[0] + margin] : answer;
    const result: Record<string, unknown> = {
      id,
      prediction: answer ? (classes > 0 ? outcome.classes[argmax(answer)] : answer[0]) : null,
    };
    for (let field = 0; field < fields.length; field++) result[fields[field]] = values ? values[field] : null;
    result.status = answer ? 'ok' : 'error';
    result.detail = faults[row]?.message ?? '';
    return result as unknown as Prediction;
  });
  return { samples, predictions, faults };
}
