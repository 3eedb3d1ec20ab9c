import { z } from 'zod';
import { localPolynomial, oddWindow, type Polynomial } from './local-polynomial.js';
import { transform } from './step.js';

export const savgol = transform({
  name: 'savgol',
  settings: z
    .strictObject({
      window: oddWindow.default(9),
      order: z.int().min(0).max(10).default(2),
      derivative: z.int().min(0).max(4).default(0),
    })
    .refine(({ window, order }) => order < window, { path: ['order'], message: 'expected less than the window' })
    .refine(({ order, derivative }) => derivative <= order, {
      path: ['derivative'],
      message: 'expected no more than the order',
    }),
  ...localPolynomial((settings: Polynomial) => settings),
});
