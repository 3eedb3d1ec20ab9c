// Smoothing, moving averages and derivatives are all a polynomial fitted in a sliding window.
import { z } from 'zod';
import type { Table } from '../data/frame.js';
import { savgol } from '../kernels/spectra.js';
import { axisOf, type FitContext, type Transform } from './step.js';

export interface Polynomial {
  window: number;
  order: number;
  derivative: number;
}

export const oddWindow = z
  .int()
  .min(3)
  .max(1001)
  .refine((window) => window % 2 === 1, 'expected an odd number');

type Parts<Settings> = Pick<
  Transform<z.ZodObject, Polynomial, 'table', 'table'>,
  'role' | 'takes' | 'gives' | 'apply' | 'reach'
> & {
  fit(input: Table, settings: Settings, context: FitContext): Polynomial;
};

export function localPolynomial<Settings>(polynomialOf: (settings: Settings) => Polynomial): Parts<Settings> {
  return {
    role: 'fixed',
    takes: 'table',
    gives: 'table',
    fit(input, settings, { note }) {
      const polynomial = polynomialOf(settings);
      const widest = input.cols - 1 + (input.cols % 2);
      if (polynomial.window <= widest || polynomial.order >= widest) return polynomial;
      note(`the spectrum has only ${input.cols} bands, so a window of ${polynomial.window} is narrowed to ${widest}`);
      return { ...polynomial, window: widest };
    },
    apply: (input, polynomial) => ({ ...input, ...savgol(input, { ...polynomial, axis: axisOf(input) }) }),
    // At the ends, the window lies wholly to one side.
    reach: ({ window }) => window - 1,
  };
}
