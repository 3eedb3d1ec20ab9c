import { absorbance as kernel } from '../kernels/spectra.js';
import { rowwise } from './rowwise.js';

export const absorbance = rowwise(
  'absorbance',
  kernel,
  'absorbance needs values above 0; crop the bands that are not, or drop the step if the spectra already are absorbance',
);
