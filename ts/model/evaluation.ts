import { type Column, columnOf, stackSamples, takeSamples } from '../data/samples.js';
import { classesIn, classPlaces, numbersOf, type Outcome } from '../data/target.js';
import { fail, raise } from '../support/errors.js';
import { range } from '../support/lists.js';
import { type ClassMetrics, classMetrics, type NumberMetrics, numberMetrics } from '../training/metrics.js';
import type { ScoredBatch } from './prediction.js';

export type Evaluation = (ClassMetrics | NumberMetrics) & {
  /** Rows that could not be scored. They count as wrong for classes, and are in no figure but `n` for numbers. */
  unscored: { id: string; detail: string }[];
  /** Rows with a blank target, which are left out. */
  unlabelled: number;
};

export async function evaluateBatches(
  outcome: Outcome,
  targetName: string,
  batches: AsyncIterable<ScoredBatch>,
): Promise<Evaluation> {
  const kept: ScoredBatch[] = [];
  let unlabelled = 0;
  for await (const { samples, predictions, faults } of batches) {
    const target =
      columnOf(samples, targetName) ?? fail('MISSING_COLUMN', `one of the tables has no target column "${targetName}"`);
    const rows = range(predictions.length).filter((row) => target.texts[row] !== '');
    unlabelled += predictions.length - rows.length;
    kept.push({
      samples: takeSamples({ ...samples, inputs: [], columns: [target] }, rows),
      predictions: rows.map((row) => predictions[row]),
      faults: rows.map((row) => faults[row]),
    });
  }
  const predictions = kept.flatMap((batch) => batch.predictions);
  if (predictions.length === 0) fail('TOO_FEW_ROWS', `no row has a value of "${targetName}" to compare with`);
  const unscored = predictions.filter(({ status }) => status === 'error').map(({ id, detail }) => ({ id, detail }));
  const [firstFault] = kept.flatMap(({ faults }) => faults);
  if (firstFault && unscored.length === predictions.length)
    raise({ ...firstFault, message: `no row could be scored: ${firstFault.message}` });
  const [column]: Column[] = stackSamples(kept.map(({ samples }) => samples)).columns;

  if (outcome.task === 'regress') {
    const scored = range(predictions.length).filter((row) => predictions[row].status !== 'error');
    const truth = numbersOf(column);
    const metrics = numberMetrics(
      scored.map((row) => truth[row]),
      scored.map((row) => predictions[row].prediction as number),
    );
    return { ...metrics, n: predictions.length, unscored, unlabelled };
  }
  const known = classPlaces(column, outcome.classes);
  const isUnseen = (_: unknown, row: number): boolean => known[row] < 0;
  const classes = [
    ...outcome.classes,
    ...classesIn({ ...column, texts: column.texts.filter(isUnseen), numbers: column.numbers.filter(isUnseen) }),
  ];
  if (classes.length > 1000)
    fail(
      'BAD_TARGET',
      `"${targetName}" has ${classes.length - outcome.classes.length} values that are not among the model's classes; check that it is the target`,
    );
  const predicted = predictions.map(({ prediction }) => outcome.classes.indexOf(prediction as string));
  return { ...classMetrics(classPlaces(column, classes), predicted, classes), unscored, unlabelled };
}
