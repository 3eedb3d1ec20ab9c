import { z } from 'zod';
import { pickNamed } from '../data/frame.js';
import { native } from '../native/addon.js';
import { narrowColumns } from './columnwise.js';
import { varianceUnit } from './scale.js';
import { transform } from './step.js';

export const standardize = transform({
  name: 'standardize',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({
    /** `each` column, or the `block` as a whole, gets unit variance; `both` weighs branches equally whatever their width. */
    scale: z.enum(['each', 'block', 'both']).default('each'),
  }),
  fit(input, { scale }) {
    const { means, deviations } = native.columnScale(input);
    const block = scale === 'each' ? 1 : Math.sqrt(scale === 'both' ? input.cols : varianceUnit(input));
    return {
      names: input.names,
      means,
      deviations: deviations.map((own) => (scale === 'block' ? block : block * own)),
    };
  },
  apply(input, { names, means, deviations }) {
    const used = pickNamed(input, names);
    return { ...used, data: native.standardize(used, means, deviations) };
  },
  narrow: narrowColumns,
});
