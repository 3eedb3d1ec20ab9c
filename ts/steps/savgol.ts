import { z } from 'zod';
import { savgol as smooth } from '../kernels/spectra.js';
import { axisOf, transform } from './step.js';

export const savgol = transform({
  name: 'savgol',
  role: 'fixed',
  takes: 'table',
  gives: 'table',
  settings: z
    .strictObject({
      window: z
        .int()
        .min(3)
        .max(1001)
        .refine((window) => window % 2 === 1, 'expected an odd number')
        .default(9),
      order: z.int().min(0).max(10).default(2),
      derivative: z.int().min(0).max(4).default(0),
    })
    .refine(({ window, order }) => order < window, { path: ['order'], message: 'expected less than the window' })
    .refine(({ order, derivative }) => derivative <= order, {
      path: ['derivative'],
      message: 'expected no more than the order',
    }),
  fit(input, settings, { note }) {
    const widest = input.cols - 1 + (input.cols % 2);
    if (settings.window <= widest || settings.order >= widest) return settings;
    note(`the spectrum has only ${input.cols} bands, so savgol's window is ${widest}`);
    return { ...settings, window: widest };
  },
  apply: (input, settings) => ({ ...input, ...smooth(input, { ...settings, axis: axisOf(input) }) }),
});
