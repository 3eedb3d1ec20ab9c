import { z } from 'zod';
import { tableOf } from '../data/frame.js';
import { photoFeatureNames, photoFeatures } from '../kernels/photos.js';
import { narrowNames } from './selection.js';
import { rowByRow, transform } from './step.js';

const PREFIX = 'photo.';

export const colorTexture = transform({
  name: 'color-texture',
  role: 'fixed',
  takes: 'subjects',
  gives: 'table',
  settings: z.strictObject({ features: z.enum(['all', 'color', 'texture']).default('all') }),
  fit(_, { features }) {
    const wanted = (name: string): boolean =>
      features === 'all' || /^(rgb|hsv|lab)\./.test(name) === (features === 'color');
    return {
      names: photoFeatureNames()
        .filter(wanted)
        .map((name) => PREFIX + name),
    };
  },
  async apply(input, { names }, faults) {
    const features = names.map((name) => name.slice(PREFIX.length));
    return tableOf(
      await rowByRow(input.rows, names.length, faults, async (row) => photoFeatures(await input.load(row), features)),
      names,
    );
  },
  narrow: (state, wanted) => ({ state: { names: narrowNames(state, wanted) } }),
});
