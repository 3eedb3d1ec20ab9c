import { l2 as kernel } from '../kernels/spectra.js';
import { rowwise } from './rowwise.js';

export const l2 = rowwise('l2', kernel, 'the spectrum is all zeros; measure the sample again');
