import { columnOf, type Samples, stackSamples, takeSamples } from '../data/samples.js';
import { classesIn, classPlaces, numbersOf, type Outcome } from '../data/target.js';
import { rowOf, takeRows } from '../kernels/matrix.js';
import { type Fault, fail, raise } from '../support/errors.js';
import { argmax, range } from '../support/lists.js';
import { type ClassMetrics, classMetrics, type NumberMetrics, numberMetrics } from '../training/metrics.js';
import type { ScoredBatch } from './prediction.js';
import { bySpecimen } from './specimens.js';

const MOST_CLASSES = 1000;

export type Evaluation = (ClassMetrics | NumberMetrics) & {
  /** Rows that could not be scored. They count as wrong for classes, and are left out for numbers. */
  unscored: { id: string; detail: string }[];
  /** Rows with a blank target, which are left out. */
  unlabelled: number;
};

/** `specimen` are the columns by which scans are put together first. */
export async function evaluateBatches(
  outcome: Outcome,
  target: string,
  specimen: string[],
  batches: AsyncIterable<ScoredBatch>,
): Promise<Evaluation> {
  let unlabelled = 0;
  async function* labelled(): AsyncGenerator<ScoredBatch> {
    for await (const { samples, answers, faults } of batches) {
      const { texts } =
        columnOf(samples, target) ?? fail('MISSING_COLUMN', `one of the tables has no target column "${target}"`);
      const rows = range(texts.length).filter((row) => texts[row] !== '');
      unlabelled += texts.length - rows.length;
      yield {
        samples: takeSamples({ ...samples, inputs: [] }, rows),
        answers: takeRows(answers, rows),
        faults: rows.map((row) => faults[row]),
      };
    }
  }
  const parts: Samples[] = [];
  const faults: (Fault | undefined)[] = [];
  const predicted: number[] = [];
  for await (const batch of bySpecimen(labelled(), specimen, target)) {
    parts.push({ ...batch.samples, columns: batch.samples.columns.filter(({ name }) => name === target) });
    for (const [row, fault] of batch.faults.entries()) {
      faults.push(fault);
      predicted.push(
        outcome.task === 'regress' ? batch.answers.data[row] : fault ? -1 : argmax(rowOf(batch.answers, row)),
      );
    }
  }
  if (faults.length === 0) fail('TOO_FEW_ROWS', `no row has a value of "${target}" to compare with`);
  if (faults[0] && faults.every(Boolean))
    raise({ ...faults[0], message: `no row could be scored: ${faults[0].message}` });
  const { ids, columns } = stackSamples(parts);
  const [column] = columns;
  const unscored = faults.flatMap((fault, row) => (fault ? { id: ids[row], detail: fault.message } : []));

  if (outcome.task === 'regress') {
    const isScored = (_: number, row: number): boolean => !faults[row];
    return {
      ...numberMetrics([...numbersOf(column)].filter(isScored), predicted.filter(isScored)),
      unscored,
      unlabelled,
    };
  }
  const known = classPlaces(column, outcome.classes);
  const isUnseen = (_: unknown, row: number): boolean => known[row] < 0;
  const unseen = classesIn({
    ...column,
    texts: column.texts.filter(isUnseen),
    numbers: column.numbers.filter(isUnseen),
  });
  if (unseen.length > MOST_CLASSES)
    fail(
      'BAD_TARGET',
      `"${target}" has ${unseen.length} values that are not among the model's classes; check that it is the target`,
    );
  const classes = [...outcome.classes, ...unseen];
  return { ...classMetrics(classPlaces(column, classes), predicted, classes), unscored, unlabelled };
}
