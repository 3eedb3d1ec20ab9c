import { z } from 'zod';
import { pickNamed } from '../data/frame.js';
import { native } from '../native/addon.js';
import { narrowNames } from './selection.js';
import { transform } from './step.js';

export const standardize = transform({
  name: 'standardize',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({}),
  fit: (input) => ({ names: input.names, ...native.columnScale(input) }),
  apply(input, { names, means, deviations }) {
    const used = pickNamed(input, names);
    return { ...used, data: native.standardize(used, means, deviations) };
  },
  narrow(state, wanted) {
    const names = narrowNames(state, wanted);
    const kept = (_: number, column: number): boolean => wanted?.has(state.names[column]) ?? true;
    return {
      state: { names, means: state.means.filter(kept), deviations: state.deviations.filter(kept) },
      needs: names,
    };
  },
});
