// Several scans of one specimen, as one result.
import { columnOf, type Samples, stackSamples, takeSamples } from '../data/samples.js';
import { keysOf, oneTargetEach } from '../data/specimens.js';
import { rowOf } from '../kernels/matrix.js';
import type { Fault } from '../support/errors.js';
import { argmax, range, sum } from '../support/lists.js';
import type { Doubt } from '../trust/domain.js';
import { meanAnswer } from './combine.js';
import type { ScoredBatch } from './prediction.js';

/** The worst of several good scans lies further out than one does, by about this power of their number. */
const ALLOWANCE = 0.25;

interface Specimen {
  id: string;
  answers: Float64Array[];
  faults: Fault[];
  doubts: Doubt[];
  averaged: number;
}

/**
 * One batch at the end, in order of first appearance, since a specimen's scans may lie anywhere in the input.
 * With no `columns`, batches pass through. `target` names a column to check, if there is one.
 */
export async function* bySpecimen(
  batches: AsyncIterable<ScoredBatch>,
  columns: readonly string[],
  target?: string,
): AsyncGenerator<ScoredBatch> {
  if (columns.length === 0) return yield* batches;
  const specimens = new Map<unknown, Specimen>();
  const firstRows: Samples[] = [];
  const check = oneTargetEach();
  let cols = 1;
  for await (const batch of batches) {
    const { samples, answers, faults } = batch;
    cols = answers.cols;
    const known = target === undefined ? undefined : columnOf(samples, target);
    const fresh: number[] = [];
    for (const [row, found] of keysOf(samples, columns).entries()) {
      const key = found ?? Symbol();
      if (known) check(key, known, row);
      if (!specimens.has(key)) {
        fresh.push(row);
        specimens.set(key, {
          id: found ? columns.map((name) => columnOf(samples, name)?.texts[row]).join('/') : samples.ids[row],
          answers: [],
          faults: [],
          doubts: [],
          averaged: 0,
        });
      }
      const [specimen, fault] = [specimens.get(key) as Specimen, faults[row]];
      if (fault) {
        specimen.faults.push(fault);
        continue;
      }
      const doubt = batch.doubts?.[row];
      if (doubt) specimen.doubts.push(doubt);
      specimen.answers.push(rowOf(answers, row));
      specimen.averaged += batch.averaged?.[row] ?? 1;
    }
    firstRows.push(takeSamples({ ...samples, inputs: [] }, fresh));
  }
  if (firstRows.length === 0) return;

  const all = [...specimens.values()];
  const means = all.map(({ answers }) => (answers.length > 0 ? meanAnswer(answers) : new Float64Array(cols)));
  yield {
    samples: { ...stackSamples(firstRows), ids: all.map(({ id }) => id) },
    answers: { data: Float64Array.from(means.flatMap((mean) => [...mean])), rows: all.length, cols },
    faults: all.map(({ answers, faults }) => (answers.length > 0 ? undefined : faults[0])),
    doubts: all.map(doubtOf),
    averaged: all.map(({ averaged }) => averaged),
    specimens: range(all.length).map((row) => ({
      scans: all[row].answers.length,
      spread: spreadOf(all[row].answers, means[row]),
      lost: all[row].faults,
    })),
  };
}

/** One scan of many just past a limit is chance, and hardly moves the mean. One far past it spoils the mean. */
function doubtOf({ doubts, answers: { length: scans } }: Specimen): Doubt | undefined {
  const worst = doubts[argmax(doubts.map(({ excess }) => excess))];
  if (!worst || (2 * doubts.length <= scans && worst.excess <= scans ** ALLOWANCE)) return undefined;
  return scans > 1 ? { ...worst, message: `in ${doubts.length} of ${scans} scans, ${worst.message}` } : worst;
}

/** The scans' standard deviation in the number, or in the predicted class's probability. */
function spreadOf(answers: Float64Array[], mean: Float64Array): number | null {
  const place = argmax(mean);
  return answers.length < 2
    ? null
    : Math.sqrt(sum(answers.map((answer) => (answer[place] - mean[place]) ** 2)) / (answers.length - 1));
}
