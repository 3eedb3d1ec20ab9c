import { z } from 'zod';
import { tableOf } from '../data/frame.js';
import { transform } from './step.js';

/** Each text column becomes a column of 0 and 1 for each of its texts. A text unseen in training is 0 in all. */
export const oneHot = transform({
  name: 'one-hot',
  role: 'fixed',
  takes: 'table',
  gives: 'table',
  takesText: true,
  settings: z.strictObject({}),
  fit: () => ({}),
  apply(input) {
    const { names, categories, rows, cols } = input;
    if (!categories) return input;
    const outputs = names.flatMap(
      (name, column) =>
        categories[column]?.map((text, code) => ({ name: `${name}=${text}`, column, code })) ?? {
          name,
          column,
          code: -1,
        },
    );
    const data = new Float64Array(rows * outputs.length);
    for (const [place, { column, code }] of outputs.entries()) {
      for (let row = 0; row < rows; row++) {
        const value = input.data[row * cols + column];
        data[row * outputs.length + place] = code < 0 ? value : Number(value === code);
      }
    }
    return tableOf(
      data,
      outputs.map(({ name }) => name),
    );
  },
});
