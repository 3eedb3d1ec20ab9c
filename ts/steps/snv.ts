import { z } from 'zod';
import { snv as normalize } from '../kernels/spectra.js';
import { transform } from './step.js';

export const FLAT_SPECTRUM = 'the spectrum is flat; measure the sample again';

export const snv = transform({
  name: 'snv',
  role: 'fixed',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({}),
  fit: () => ({}),
  apply: (input) => ({ ...input, ...normalize(input) }),
  whyNotFinite: FLAT_SPECTRUM,
});
