// How far to trust one answer.
import type { ModelContent } from '../model/fitted.js';
import type { ScoredBatch } from '../model/prediction.js';
import { argmax } from '../support/lists.js';
import { percent } from '../support/numbers.js';
import { listed } from '../support/text.js';
import { boundsFor, gradeSet } from './conformal.js';

export interface Verdict {
  status: 'ok' | 'uncertain' | 'outlier';
  detail: string;
  /** For numbers: half the width of the interval. */
  margin?: number;
  /** For classes: the places of those in the conformal set. */
  grades?: number[];
}

/** For a row without a fault, and its answer. */
export function verdictOf(
  model: ModelContent,
  { doubts, averaged }: ScoredBatch,
  row: number,
  answer: number[],
): Verdict {
  const { margin, threshold } = boundsFor(model, averaged?.[row] ?? 1);
  const grades = threshold === undefined ? undefined : gradeSet(answer, threshold);
  const doubt = doubts?.[row];
  if (doubt) return { status: 'outlier', detail: doubt.message, margin, grades };
  if (!grades || grades.length === 1) return { status: 'ok', detail: '', margin, grades };
  const { classes } = model.outcome;
  const top = argmax(answer);
  const detail =
    grades.length > 0
      ? `it could be any of ${listed(grades.map((place) => classes[place]))}`
      : `no grade is likely enough: ${classes[top]} has ${percent(answer[top])}, and needs ${percent(threshold as number)}`;
  return { status: 'uncertain', detail, margin, grades };
}
