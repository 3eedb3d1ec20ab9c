import { z } from 'zod';
import { tableOf } from '../data/frame.js';
import { halve, photoFeatureNames, photoFeatures, type Subject } from '../kernels/photos.js';
import { fail } from '../support/errors.js';
import { sum } from '../support/lists.js';
import { narrowColumns } from './columnwise.js';
import { rowByRow, transform } from './step.js';

const PREFIX = 'photo.';
const HALF = 'half.';
const COLOR = /^(rgb|hsv|lab)\./;
const ANGLES = ['.a0.', '.a45.', '.a90.', '.a135.'];
const ANGLE = /\.a\d+\./;
const POOLED = /\.(all|range)\./;

/** The kernel's features behind a column: itself, or its four angles. */
function sourcesOf(name: string): string[] {
  const feature = name.slice(PREFIX.length);
  return POOLED.test(feature) ? ANGLES.map((angle) => feature.replace(POOLED, angle)) : [feature];
}

function measure(subject: Subject, features: string[]): Map<string, number> {
  const at = (pixels: Subject, prefix: string, names: string[]): [string, number][] =>
    Array.from(
      photoFeatures(
        pixels,
        names.map((name) => name.slice(prefix.length)),
      ),
      (value, place) => [names[place], value],
    );
  const coarse = features.filter((name) => name.startsWith(HALF));
  const halved = coarse.length > 0 ? halve(subject) : undefined;
  if (halved?.mask?.includes(1) === false)
    fail('BAD_PHOTO', 'the subject is too thin to show texture; photograph it closer');
  return new Map([
    ...at(
      subject,
      '',
      features.filter((name) => !name.startsWith(HALF)),
    ),
    ...(halved ? at(halved, HALF, coarse) : []),
  ]);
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
    /** 2 adds the texture of the photo at half its size, which sees fibres and streaks rather than sensor grain. */
    scales: z.int().min(1).max(2).default(1),
  }),
  fit(_, { features, angles, scales }) {
    const names = photoFeatureNames()
      .filter((name) => features === 'all' || COLOR.test(name) === (features === 'color'))
      .flatMap((name) => (scales === 1 || COLOR.test(name) ? name : [name, HALF + name]))
      .flatMap((name) => (angles === 'each' ? name : ['.all.', '.range.'].map((pool) => name.replace(ANGLE, pool))));
    return { names: [...new Set(names)].map((name) => PREFIX + name) };
  },
  async apply(input, { names }, faults) {
    const sources = names.map(sourcesOf);
    const needed = [...new Set(sources.flat())];
    const data = await rowByRow(input.rows, names.length, faults, async (row) => {
      const computed = measure(await input.load(row), needed);
      return names.map((name, column) => {
        const values = sources[column].map((feature) => computed.get(feature) as number);
        return name.includes('.range.') ? Math.max(...values) - Math.min(...values) : sum(values) / values.length;
      });
    });
    return tableOf(data, names);
  },
  narrow: (state, wanted) => ({ state: narrowColumns(state, wanted).state }),
});
