import { z } from 'zod';
import type { Matrix } from '../kernels/matrix.js';
import { type Transform, transform } from './step.js';

export const FLAT_SPECTRUM = 'the spectrum is flat; measure the sample again';

/** A step with no settings and no state, which changes each row by itself. */
export function rowwise(name: string, kernel: (rows: Matrix) => Matrix, whyNotFinite: string): Transform {
  return transform({
    name,
    role: 'fixed',
    takes: 'table',
    gives: 'table',
    settings: z.strictObject({}),
    fit: () => ({}),
    apply: (input) => ({ ...input, ...kernel(input) }),
    whyNotFinite,
  });
}
