// A scored batch as users get it: column by column for a file, or an object for each row.
import { type Matrix, shortRowOf } from '../kernels/matrix.js';
import { argmax } from '../support/lists.js';
import { counted } from '../support/text.js';
import { verdictOf } from '../trust/verdict.js';
import type { ModelContent } from './fitted.js';
import type { Prediction, ScoredBatch } from './prediction.js';

export interface ResultColumns {
  /** The names of the columns below, in order. */
  fields: string[];
  ids: string[];
  /** The predicted class, or nothing where there is a fault. A predicted number is the first of `numbers`. */
  grades?: string[];
  /** NaN where there is none. */
  numbers: Matrix;
  statuses: Prediction['status'][];
  details: string[];
  /** The rows with a fault, or with a scan that had one. */
  incomplete: number[];
}

export function predictionFields({ outcome }: ModelContent, bySpecimen: boolean = false): string[] {
  const answers = outcome.task === 'classify' ? outcome.classes.map((label) => `p_${label}`) : ['lower', 'upper'];
  return ['id', 'prediction', ...answers, ...(bySpecimen ? ['scans', 'failed', 'spread'] : []), 'status', 'detail'];
}

export function resultColumns(model: ModelContent, batch: ScoredBatch): ResultColumns {
  const [{ classes, outcome }, { samples, answers, faults, specimens }] = [model, batch];
  const [rows, own] = [faults.length, classes || 3];
  const cols = own + (specimens ? 3 : 0);
  const data = new Float64Array(rows * cols).fill(Number.NaN);
  const grades = classes > 0 ? new Array<string>(rows).fill('') : undefined;
  const statuses = new Array<Prediction['status']>(rows).fill('error');
  const incomplete: number[] = [];
  const details = faults.map((fault, row) => {
    if (fault || specimens?.[row].lost.length) incomplete.push(row);
    if (fault) return fault.message;
    const answer = shortRowOf(answers, row);
    const { status, detail, margin = 0 } = verdictOf(model, batch, row, answer);
    if (grades) grades[row] = outcome.classes[argmax(answer)];
    else answer.push(answer[0] - margin, answer[0] + margin);
    for (let place = 0; place < own; place++) data[row * cols + place] = answer[place];
    statuses[row] = status;
    return detail;
  });
  specimens?.forEach(({ scans, spread, lost }, row) => {
    data.set([scans, lost.length, spread], row * cols + own);
    if (!faults[row] && lost.length > 0)
      details[row] =
        `without ${counted(lost.length, 'scan')}: ${lost[0].message}${details[row] && `; ${details[row]}`}`;
  });
  const fields = predictionFields(model, specimens !== undefined);
  return { fields, ids: samples.ids, grades, numbers: { data, rows, cols }, statuses, details, incomplete };
}

export function predictionsOf({ fields, ids, grades, numbers, statuses, details }: ResultColumns): Prediction[] {
  const blank = Object.fromEntries(fields.map((name) => [name, null])) as unknown as Prediction;
  // An object's own keys are stored much faster than equal texts.
  const [{ data, cols }, names] = [numbers, Object.keys(blank).slice(grades ? 2 : 1) as `p_${string}`[]];
  return ids.map((id, row) => {
    const result = { ...blank };
    result.id = id;
    if (grades && statuses[row] !== 'error') result.prediction = grades[row];
    for (let place = 0; place < cols; place++)
      if (!Number.isNaN(data[row * cols + place])) result[names[place]] = data[row * cols + place];
    result.status = statuses[row];
    result.detail = details[row];
    return result;
  });
}
