// Several scans of one specimen, as one result.
import { type Column, columnOf, type Samples, stackSamples, takeSamples } from '../data/samples.js';
import { keysOf, oneTargetEach } from '../data/specimens.js';
import { type Matrix, shortRowOf } from '../kernels/matrix.js';
import type { Fault } from '../support/errors.js';
import { argmax } from '../support/lists.js';
import type { Doubt } from '../trust/domain.js';
import type { ScoredBatch } from './prediction.js';

/** The worst of several good scans lies further out than one does, by about this power of their number. */
const ALLOWANCE = 0.25;

interface Specimen {
  id: string;
  answers: number[][];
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
    const names = columns.map((name) => (columnOf(samples, name) as Column).texts);
    for (const [row, found] of keysOf(samples, columns).entries()) {
      const key = found ?? Symbol();
      if (known) check(key, known, row);
      let specimen = specimens.get(key);
      if (!specimen) {
        fresh.push(row);
        const id = found ? names.map((texts) => texts[row]).join('/') : samples.ids[row];
        specimen = { id, answers: [], faults: [], doubts: [], averaged: 0 };
        specimens.set(key, specimen);
      }
      const fault = faults[row];
      if (fault) {
        specimen.faults.push(fault);
        continue;
      }
      const doubt = batch.doubts?.[row];
      if (doubt) specimen.doubts.push(doubt);
      specimen.answers.push(shortRowOf(answers, row));
      specimen.averaged += batch.averaged?.[row] ?? 1;
    }
    firstRows.push(takeSamples({ ...samples, inputs: [] }, fresh));
  }
  if (firstRows.length === 0) return;

  const all = [...specimens.values()];
  const means: Matrix = { data: new Float64Array(all.length * cols), rows: all.length, cols };
  for (const [row, { answers }] of all.entries())
    for (const answer of answers)
      for (let place = 0; place < cols; place++) means.data[row * cols + place] += (1 / answers.length) * answer[place];
  yield {
    samples: { ...stackSamples(firstRows), ids: all.map(({ id }) => id) },
    answers: means,
    faults: all.map(({ answers, faults }) => (answers.length > 0 ? undefined : faults[0])),
    doubts: all.map(doubtOf),
    averaged: all.map(({ averaged }) => averaged),
    specimens: all.map(({ answers, faults }, row) => ({
      scans: answers.length,
      spread: spreadOf(answers, shortRowOf(means, row)),
      lost: faults,
    })),
  };
}

/** One scan of many just past a limit is chance, and hardly moves the mean. One far past it spoils the mean. */
function doubtOf({ doubts, answers: { length: scans } }: Specimen): Doubt | undefined {
  if (doubts.length === 0) return undefined;
  const worst = doubts[argmax(doubts.map(({ excess }) => excess))];
  if (2 * doubts.length <= scans && worst.excess <= scans ** ALLOWANCE) return undefined;
  return scans > 1 ? { ...worst, message: `in ${doubts.length} of ${scans} scans, ${worst.message}` } : worst;
}

/** The scans' standard deviation in the number, or in the predicted class's probability. */
function spreadOf(answers: number[][], mean: number[]): number | null {
  const place = argmax(mean);
  return answers.length < 2
    ? null
    : Math.sqrt(
        answers.reduce((squares, answer) => squares + (answer[place] - mean[place]) ** 2, 0) / (answers.length - 1),
      );
}
