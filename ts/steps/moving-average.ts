import { z } from 'zod';
import { localPolynomial, oddWindow } from './local-polynomial.js';
import { transform } from './step.js';

export const movingAverage = transform({
  name: 'moving-average',
  settings: z.strictObject({ window: oddWindow.default(5) }),
  ...localPolynomial(({ window }: { window: number }) => ({ window, order: 0, derivative: 0 })),
});
