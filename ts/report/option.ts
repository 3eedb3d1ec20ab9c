import { z } from 'zod';
import { checkWritable } from '../support/files.js';

/** Checked before the work starts. The ending keeps a mistyped command from writing over a table or a model. */
export const reportOption = z
  .string()
  .regex(/\.html?$/i, 'expected a path that ends in .html')
  .pipe(
    z.string().refine((path) => {
      checkWritable(path);
      return true;
    }),
  )
  .optional();
