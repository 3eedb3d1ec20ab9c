// Several scans of one specimen, as one result.
import { type Column, columnOf, type Samples, stackSamples, takeSamples } from '../data/samples.js';
import { keysOf, oneTargetEach } from '../data/specimens.js';
import { type Matrix, shortRowOf, stackRows } from '../kernels/matrix.js';
import type { Fault } from '../support/errors.js';
import { argmax, concatenated, getOrAdd } from '../support/lists.js';
import type { Doubt } from '../trust/domain.js';
import { groupMeans } from './combine.js';
import type { ScoredBatch } from './prediction.js';

/** The worst of several good scans lies further out than one does, by about this power of their number. */
const ALLOWANCE = 0.25;

/**
 * One batch at the end, in order of first appearance, since a specimen's scans may lie anywhere in the input.
 * With no `columns`, batches pass through. `target` names a column to check, if there is one.
 */
export function bySpecimen(
  batches: AsyncIterable<ScoredBatch>,
  columns: readonly string[],
  target?: string,
): AsyncIterable<ScoredBatch> {
  return columns.length === 0 ? batches : gatheredInto(new Specimens(columns, target), batches);
}

async function* gatheredInto(specimens: Specimens, batches: AsyncIterable<ScoredBatch>): AsyncGenerator<ScoredBatch> {
  for await (const batch of batches) specimens.add(batch);
  if (!specimens.isEmpty) yield specimens.results();
}

class Specimens {
  readonly #columns: readonly string[];
  readonly #target?: string;
  readonly #check: ReturnType<typeof oneTargetEach> = oneTargetEach();
  readonly #numbers: Map<unknown, number> = new Map();
  readonly #firstRows: Samples[] = [];
  /** For each batch: its scans' specimens, and their answers, which are NaN where there is a fault. */
  readonly #owners: number[][] = [];
  readonly #answers: Matrix[] = [];
  /** By specimen. */
  readonly #scans: number[] = [];
  readonly #averaged: number[] = [];
  readonly #faults: Map<number, Fault[]> = new Map();
  readonly #doubts: Map<number, Doubt[]> = new Map();

  constructor(columns: readonly string[], target?: string) {
    this.#columns = columns;
    this.#target = target;
  }

  get isEmpty(): boolean {
    return this.#firstRows.length === 0;
  }

  add({ samples, answers, faults, doubts, averaged }: ScoredBatch): void {
    const [keys, fresh] = [keysOf(samples, this.#columns), [] as number[]];
    const owners = keys.map((key, row) => {
      const known = this.#numbers.get(key);
      if (known !== undefined) return known;
      fresh.push(row);
      this.#averaged.push(0);
      if (key !== undefined) this.#numbers.set(key, this.#scans.length);
      return this.#scans.push(0) - 1;
    });
    const target = this.#target === undefined ? undefined : columnOf(samples, this.#target);
    const data = answers.data.slice();
    owners.forEach((owner, row) => {
      if (target) this.#check(owner, target, row);
      const fault = faults[row];
      const doubt = doubts?.[row];
      if (fault) {
        getOrAdd(this.#faults, owner, () => []).push(fault);
        data[row * answers.cols] = Number.NaN;
        return;
      }
      if (doubt) getOrAdd(this.#doubts, owner, () => []).push(doubt);
      this.#scans[owner]++;
      this.#averaged[owner] += averaged?.[row] ?? 1;
    });
    const names = this.#columns.map((name) => (columnOf(samples, name) as Column).texts);
    const ids = fresh.map((row) => (keys[row] ? names.map((texts) => texts[row]).join('/') : samples.ids[row]));
    this.#firstRows.push({ ...takeSamples({ ...samples, inputs: [] }, fresh), ids });
    this.#owners.push(owners);
    this.#answers.push({ ...answers, data });
  }

  results(): ScoredBatch {
    const [{ data, cols }, owners] = [stackRows(this.#answers), new Uint32Array(concatenated(this.#owners))];
    const rows = this.#scans.length;
    const means = { data: groupMeans(data, owners, rows, cols), rows, cols };
    const deviations = data.map(
      (answer, cell) => (answer - means.data[owners[Math.floor(cell / cols)] * cols + (cell % cols)]) ** 2,
    );
    const variances = groupMeans(deviations, owners, rows, cols);
    return {
      samples: stackSamples(this.#firstRows),
      answers: means,
      faults: this.#scans.map((scans, row) => (scans > 0 ? undefined : this.#faults.get(row)?.[0])),
      doubts: this.#scans.map((scans, row) => doubtOf(this.#doubts.get(row), scans)),
      averaged: this.#averaged,
      specimens: this.#scans.map((scans, row) => ({
        scans,
        // In the number, or in the predicted class's probability.
        spread: Math.sqrt((variances[row * cols + argmax(shortRowOf(means, row))] * scans) / (scans - 1)),
        lost: this.#faults.get(row) ?? [],
      })),
    };
  }
}

/** One scan of many just past a limit is chance, and hardly moves the mean. One far past it spoils the mean. */
function doubtOf(doubts: Doubt[] | undefined, scans: number): Doubt | undefined {
  if (!doubts) return undefined;
  const worst = doubts[argmax(doubts.map(({ excess }) => excess))];
  if (2 * doubts.length <= scans && worst.excess <= scans ** ALLOWANCE) return undefined;
  return scans > 1 ? { ...worst, message: `in ${doubts.length} of ${scans} scans, ${worst.message}` } : worst;
}
