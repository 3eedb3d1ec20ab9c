// Shared by the steps whose columns are independent of each other, so that unwanted ones can be left out.
import { z } from 'zod';
import { pickNamed, type Table } from '../data/frame.js';
import { native } from '../native/addon.js';

interface PerColumn {
  names: string[];
}

/** For a state in which every field has one entry for each column. */
export function narrowColumns<State extends PerColumn>(
  state: State,
  wanted: ReadonlySet<string> | undefined,
): { state: State; needs: string[] } {
  const kept = (_: unknown, column: number): boolean => wanted?.has(state.names[column]) ?? true;
  const narrowed = Object.fromEntries(
    Object.entries(state).map(([field, values]) => [field, values.filter(kept)]),
  ) as State;
  return { state: narrowed, needs: narrowed.names };
}

/** The scoring half of every step that only chooses columns. */
export const keepsColumns = {
  takes: 'table',
  gives: 'table',
  apply: (input: Table, { names }: PerColumn): Table => pickNamed(input, names),
  narrow: narrowColumns<PerColumn>,
} as const;

export const keepSetting = z
  .number()
  .gt(0)
  .refine((keep) => keep <= 1 || Number.isInteger(keep), 'expected a share up to 1, or a count');

export function keptCount(keep: number, columns: number): number {
  // Less a trace, so that 0.1 of 30 is 3 however the product rounds.
  return Math.min(columns, keep <= 1 ? Math.max(1, Math.ceil(keep * columns - 1e-9)) : keep);
}

interface Rescaling extends PerColumn {
  means: Float64Array;
  deviations: Float64Array;
}

/** The scoring half of every step that shifts and divides each column. */
export const rescalesColumns = {
  role: 'learned',
  takes: 'table',
  gives: 'table',
  apply(input: Table, { names, means, deviations }: Rescaling): Table {
    const used = pickNamed(input, names);
    return { ...used, data: native.standardize(used, means, deviations) };
  },
  narrow: narrowColumns<Rescaling>,
} as const;
