import { z } from 'zod';
import { DISCRIMINANTS, discriminant } from '../kernels/linear.js';
import { type Projection, projects } from './projection.js';
import { type Transform, transform } from './step.js';

/** `alda`, `clda`, `mlda` and `nlda`, which differ only in their kernel's method. */
export const discriminants: Transform[] = DISCRIMINANTS.map((method) =>
  transform({
    name: method,
    ...projects,
    only: 'classify',
    settings: z.strictObject({}),
    fit(input, _, { target, note }): Projection {
      const { projection, hasNullSpace } = discriminant(input, target.values, {
        method,
        classes: target.classes.length,
      });
      if (method === 'nlda' && !hasNullSpace)
        note("nlda found no null space, as there are more rows than independent columns, and took Fisher's directions");
      return { prefix: method, linear: projection };
    },
  }),
);
