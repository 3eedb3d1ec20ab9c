import { snv as kernel } from '../kernels/spectra.js';
import { FLAT_SPECTRUM, rowwise } from './rowwise.js';

export const snv = rowwise('snv', kernel, FLAT_SPECTRUM);
