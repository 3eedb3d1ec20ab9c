import { columnOf, type Samples, stackSamples, takeSamples } from '../data/samples.js';
import { classesIn, classPlaces, numbersOf } from '../data/target.js';
import { shortRowOf, takeRows } from '../kernels/matrix.js';
import { type Fault, fail, raise } from '../support/errors.js';
import { argmax, range } from '../support/lists.js';
import { type ClassMetrics, classMetrics, type NumberMetrics, numberMetrics } from '../training/metrics.js';
import { type Verdict, verdictOf } from '../trust/verdict.js';
import type { ModelContent } from './fitted.js';
import type { ScoredBatch } from './prediction.js';
import { bySpecimen } from './specimens.js';

const MOST_CLASSES = 1000;

/** Shares of the results that could be scored. */
export interface Trust {
  /** Those whose interval or conformal set holds the known answer. Null for a model without sets. */
  coverage: number | null;
  uncertain: number;
  outlier: number;
}

export type Evaluation = (ClassMetrics | NumberMetrics) & {
  /** Rows that could not be scored. They count as wrong for classes, and are left out for numbers. */
  unscored: { id: string; detail: string }[];
  /** Rows with a blank target, which are left out. */
  unlabelled: number;
  /** Absent where the results are the pixels of label images. */
  trust?: Trust;
};

/** Each result beside its known answer. Classes are given by their places, and a result that is missing by -1. */
export interface Results {
  ids: string[];
  truth: ArrayLike<number>;
  predicted: number[];
  /** For classes, the probability of the predicted one. */
  confidence: number[];
}

export interface Judged {
  evaluation: Evaluation;
  results: Results;
}

function trustOf(verdicts: Verdict[], covers?: (verdict: Verdict, row: number) => unknown): Trust {
  const share = (holds: (verdict: Verdict, row: number) => unknown): number =>
    verdicts.filter(holds).length / verdicts.length;
  return {
    coverage: covers ? share(covers) : null,
    uncertain: share(({ status }) => status === 'uncertain'),
    outlier: share(({ status }) => status === 'outlier'),
  };
}

/** `specimen` are the columns by which scans are put together first. */
export async function evaluateBatches(
  model: ModelContent,
  target: string,
  specimen: string[],
  batches: AsyncIterable<ScoredBatch>,
): Promise<Judged> {
  const { outcome } = model;
  let unlabelled = 0;
  async function* labelled(): AsyncGenerator<ScoredBatch> {
    for await (const { samples, answers, faults, doubts, averaged } of batches) {
      const { texts } =
        columnOf(samples, target) ?? fail('MISSING_COLUMN', `one of the tables has no target column "${target}"`);
      const rows = range(texts.length).filter((row) => texts[row] !== '');
      unlabelled += texts.length - rows.length;
      yield {
        samples: takeSamples({ ...samples, inputs: [] }, rows),
        answers: takeRows(answers, rows),
        faults: rows.map((row) => faults[row]),
        doubts: rows.map((row) => doubts?.[row]),
        averaged: averaged && rows.map((row) => averaged[row]),
      };
    }
  }
  const parts: Samples[] = [];
  const faults: (Fault | undefined)[] = [];
  const verdicts: Verdict[] = [];
  const predicted: number[] = [];
  const confidence: number[] = [];
  for await (const batch of bySpecimen(labelled(), specimen, target)) {
    parts.push({ ...batch.samples, columns: batch.samples.columns.filter(({ name }) => name === target) });
    for (const [row, fault] of batch.faults.entries()) {
      faults.push(fault);
      const answer = shortRowOf(batch.answers, row);
      if (!fault) verdicts.push(verdictOf(model, batch, row, answer));
      const place = argmax(answer);
      predicted.push(outcome.task === 'regress' ? answer[0] : fault ? -1 : place);
      confidence.push(answer[place]);
    }
  }
  if (faults.length === 0) fail('TOO_FEW_ROWS', `no row has a value of "${target}" to compare with`);
  if (faults[0] && faults.every(Boolean))
    raise({ ...faults[0], message: `no row could be scored: ${faults[0].message}` });
  const { ids, columns } = stackSamples(parts);
  const [column] = columns;
  const unscored = faults.flatMap((fault, row) => (fault ? { id: ids[row], detail: fault.message } : []));
  const isScored = (_: unknown, row: number): boolean => !faults[row];

  if (outcome.task === 'regress') {
    const [truth, given] = [[...numbersOf(column)].filter(isScored), predicted.filter(isScored)];
    const trust = trustOf(verdicts, ({ margin = 0 }, row) => Math.abs(given[row] - truth[row]) <= margin);
    return {
      evaluation: { ...numberMetrics(truth, given), unscored, unlabelled, trust },
      results: { ids: ids.filter(isScored), truth, predicted: given, confidence: [] },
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
  const truth = classPlaces(column, classes);
  const places = truth.filter(isScored);
  const trust = trustOf(
    verdicts,
    model.threshold === undefined ? undefined : ({ grades }, row) => grades?.includes(places[row]),
  );
  return {
    evaluation: { ...classMetrics(truth, predicted, classes), unscored, unlabelled, trust },
    results: { ids, truth, predicted, confidence },
  };
}
