import { pickNamed, type Table } from '../data/frame.js';

export interface Kept {
  names: string[];
}

export function narrowNames({ names }: Kept, wanted: ReadonlySet<string> | undefined): string[] {
  return wanted ? names.filter((name) => wanted.has(name)) : names;
}

/** The scoring half of every step that only chooses columns. */
export const keepsColumns = {
  takes: 'table',
  gives: 'table',
  apply: (input: Table, { names }: Kept): Table => pickNamed(input, names),
  narrow(state: Kept, wanted: ReadonlySet<string> | undefined): { state: Kept; needs: string[] } {
    const names = narrowNames(state, wanted);
    return { state: { names }, needs: names };
  },
} as const;
