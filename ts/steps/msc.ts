import { z } from 'zod';
import { msc as correct } from '../kernels/spectra.js';
import { native } from '../native/addon.js';
import { transform } from './step.js';

export const msc = transform({
  name: 'msc',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({}),
  fit: (input) => ({ reference: native.columnScale(input).means }),
  apply: (input, { reference }) => ({ ...input, ...correct(input, reference) }),
  whyNotFinite: 'the spectrum is flat, or unrelated to the training mean; measure the sample again',
});
