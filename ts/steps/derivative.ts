import { z } from 'zod';
import { localPolynomial } from './local-polynomial.js';
import { transform } from './step.js';

/** Finite differences with no smoothing: the parabola through each three bands. */
export const derivative = transform({
  name: 'derivative',
  settings: z.strictObject({ order: z.int().min(1).max(2).default(1) }),
  ...localPolynomial(({ order }: { order: number }) => ({ window: 3, order: 2, derivative: order })),
});
