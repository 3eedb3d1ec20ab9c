import { z } from 'zod';
import { native } from '../native/addon.js';
import { rescalesColumns } from './columnwise.js';
import { varianceUnit } from './scale.js';
import { transform } from './step.js';

export const standardize = transform({
  name: 'standardize',
  ...rescalesColumns,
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
});
