import { z } from 'zod';
import { tableOf } from '../data/frame.js';
import { photoFeatureNames, photoFeatures } from '../kernels/photos.js';
import { sum } from '../support/lists.js';
import { narrowColumns } from './columnwise.js';
import { rowByRow, transform } from './step.js';

const PREFIX = 'photo.';
const ANGLES = ['.a0.', '.a45.', '.a90.', '.a135.'];
const ANGLE = /\.a\d+\./;
const POOLED = /\.(all|range)\./;

/** The kernel's features behind a column: itself, or its four angles. */
function sourcesOf(name: string): string[] {
  const feature = name.slice(PREFIX.length);
  return POOLED.test(feature) ? ANGLES.map((angle) => feature.replace(POOLED, angle)) : [feature];
}

export const colorTexture = transform({
  name: 'color-texture',
  role: 'fixed',
  takes: 'subjects',
  gives: 'table',
  settings: z.strictObject({
    features: z.enum(['all', 'color', 'texture']).default('all'),
    /** `pooled` is Haralick's mean and range over the angles, so that turning the sample cannot change its grade. */
    angles: z.enum(['pooled', 'each']).default('pooled'),
  }),
  fit(_, { features, angles }) {
    const names = photoFeatureNames()
      .filter((name) => features === 'all' || /^(rgb|hsv|lab)\./.test(name) === (features === 'color'))
      .flatMap((name) => (angles === 'each' ? name : ['.all.', '.range.'].map((pool) => name.replace(ANGLE, pool))));
    return { names: [...new Set(names)].map((name) => PREFIX + name) };
  },
  async apply(input, { names }, faults) {
    const sources = names.map(sourcesOf);
    const needed = [...new Set(sources.flat())];
    const places = sources.map((features) => features.map((feature) => needed.indexOf(feature)));
    const data = await rowByRow(input.rows, names.length, faults, async (row) => {
      const computed = photoFeatures(await input.load(row), needed);
      return names.map((name, column) => {
        const values = places[column].map((place) => computed[place]);
        return name.includes('.range.') ? Math.max(...values) - Math.min(...values) : sum(values) / values.length;
      });
    });
    return tableOf(data, names);
  },
  narrow: (state, wanted) => ({ state: narrowColumns(state, wanted).state }),
});
