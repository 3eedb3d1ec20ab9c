import { z } from 'zod';
import { tableOf } from '../data/frame.js';
import { redRatioAndCircularity } from '../kernels/photos.js';
import { rowByRow, transform } from './step.js';

const NAMES = ['photo.red-ratio', 'photo.circularity'];

export const shape = transform({
  name: 'shape',
  role: 'fixed',
  takes: 'subjects',
  gives: 'table',
  settings: z.strictObject({}),
  fit: () => ({}),
  apply: async (input, _, faults) =>
    tableOf(
      await rowByRow(input.rows, NAMES.length, faults, async (row) => redRatioAndCircularity(await input.load(row))),
      NAMES,
    ),
});
