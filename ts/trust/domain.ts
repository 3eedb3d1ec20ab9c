// Whether a sample is like the training ones, by Hotelling's T2 and the Q residual.
import { pickNamed, type Table } from '../data/frame.js';
import { native } from '../native/addon.js';
import type { Subspace } from '../native/binding.js';
import { argmax } from '../support/lists.js';

const STATISTICS = ['T2', 'Q'];

/** Where the training rows lie, in one table of an input. */
export interface Domain {
  input: string;
  node: number;
  /** The columns that are checked, if not all. */
  names?: string[];
  subspace: Subspace;
  /** Of T2 and of Q. */
  limits: number[];
}

/** Why an answer may not be trusted. */
export interface Doubt {
  message: string;
  /** How many times a limit the sample is; infinite where there is no measure. */
  excess: number;
}

function rowsPast(distances: Float64Array, mostT2: number, mostQ: number): number[] {
  const rows: number[] = [];
  for (let at = 0; at < distances.length; at += 2)
    if (!(distances[at] <= mostT2 && distances[at + 1] <= mostQ)) rows.push(at / 2);
  return rows;
}

/** For each row, the furthest that it lies past a limit, if it does. `tables` has one for each domain. */
export function strays(domains: readonly Domain[], tables: readonly Table[]): Map<number, Doubt> {
  const found = new Map<number, Doubt>();
  for (const [index, domain] of domains.entries()) {
    const table = domain.names ? pickNamed(tables[index], domain.names) : tables[index];
    addStrays(domain, native.subspaceDistances(table, domain.subspace), found);
  }
  return found;
}

/** `distances` has each row's T2 and Q. */
export function addStrays({ input, limits }: Domain, distances: Float64Array, found: Map<number, Doubt>): void {
  for (const row of rowsPast(distances, limits[0], limits[1])) {
    // Values that overflow give NaN.
    const ratios = limits
      .map((limit, place) => distances[2 * row + place] / limit)
      .map((ratio) => (Number.isNaN(ratio) ? Infinity : ratio));
    const worst = argmax(ratios);
    const times = Number(ratios[worst].toPrecision(ratios[worst] < 1.1 ? 4 : 2));
    const message = `"${input}" is unlike the training samples: its ${STATISTICS[worst]} is ${times} times the limit`;
    found.set(row, joined({ message, excess: ratios[worst] }, found.get(row)));
  }
}

export function joined(first: Doubt, second?: Doubt): Doubt {
  if (!second) return first;
  return { message: `${first.message}; ${second.message}`, excess: Math.max(first.excess, second.excess) };
}
