import { z } from 'zod';
import { checkWritable } from '../support/files.js';

export interface Destination {
  path: string;
  /** Shown on the page as the way to repeat the result. */
  command?: string;
}

/** The HTML file to write. */
export type ReportOption = string | Destination;

/** Checked before the work starts. The ending keeps a mistyped command from writing over a table or a model. */
export const reportOption = z
  .preprocess(
    (given) => (typeof given === 'string' ? { path: given } : given),
    z.strictObject({ path: z.string(), command: z.string().optional() }, 'expected the path of an .html file'),
  )
  .refine(({ path }) => /\.html?$/i.test(path), 'expected a path that ends in .html')
  .transform((destination): Destination => {
    checkWritable(destination.path);
    return destination;
  })
  .optional();
