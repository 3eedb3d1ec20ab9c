import { z } from 'zod';
import { type Patches, TEXTURES } from '../data/cube/source.js';
import { joinTables, pickColumns, pickNamed, type Table, tableOf, takeFrame } from '../data/frame.js';
import { type Target, takeTarget } from '../data/target.js';
import { forestFit } from '../kernels/trees.js';
import { native } from '../native/addon.js';
import { numbered, placesByKey, range } from '../support/lists.js';
import { seeded, shuffled } from '../support/random.js';
import { keepSetting, keptCount } from './columnwise.js';
import { axisOf, patchesOf, transform } from './step.js';

/** More rows hardly change the ranking, and take longer in proportion. */
const MOST_ROWS = 1000;
const TREES = 50;
const DROPPED_SHARE = 0.25;

/** The `count` columns that survive, with their importances in a last forest on them alone. None if the target is constant. */
function eliminate(input: Table, { values, task }: Target, count: number, seed: number): Map<number, number> {
  const distinct = new Set(values).size;
  const y = task === 'classify' ? numbered(values) : values;
  for (let columns = range(distinct > 1 ? input.cols : 0); columns.length > 0; ) {
    const tries = Math.ceil(Math.sqrt(columns.length));
    const { importances } = forestFit(pickColumns(input, columns), y, {
      trees: TREES,
      tries,
      seed,
      classes: task === 'classify' ? distinct : 0,
    });
    const ranked = columns.map((column, place) => [column, importances[place]] as const).sort((a, b) => b[1] - a[1]);
    if (columns.length <= count) return new Map(ranked);
    columns = ranked
      .slice(0, Math.max(count, Math.floor((1 - DROPPED_SHARE) * columns.length)))
      .map(([column]) => column);
  }
  return new Map();
}

function texturesAt({ of, textures, axis }: Patches, bands: number[]): Float64Array {
  const cells = bands.flatMap((band) =>
    TEXTURES.map((_, statistic) => axis.indexOf(band) * TEXTURES.length + statistic),
  );
  return new Float64Array(of.length * cells.length).map(
    (_, at) => textures[of[Math.floor(at / cells.length)] * axis.length * TEXTURES.length + cells[at % cells.length]],
  );
}

export interface ForestSelection {
  names: string[];
  textureBands: number[];
  /** The training mean, at which an explanation of a spectrum holds the texture. */
  usualTexture: Float64Array;
}

export const forestRfe = transform({
  name: 'forest-rfe',
  role: 'learned',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({
    keep: keepSetting.default(0.5),
    /** If superpixels have their texture measured, adds it at so many of the most important bands. */
    textureBands: z.int().min(1).max(100).default(6),
  }),
  fit(input, { keep, textureBands: most }, { target, conditions, seed, note }): ForestSelection {
    const select = (rows: number[]): Map<number, number> => {
      const some = shuffled(rows, seeded(seed)).slice(0, MOST_ROWS);
      return eliminate(takeFrame(input, some), takeTarget(target, some), keptCount(keep, input.cols), seed);
    };
    const each = placesByKey(conditions ?? [])
      .map(select)
      .filter(({ size }) => size > 0);
    if (conditions && each.length === 0)
      note('no condition holds two values of the target, so forest-rfe selects on all rows together');
    const totals = new Map<number, number>();
    for (const [column, importance] of (each.length > 0 ? each : [select(range(input.rows))]).flatMap((own) => [
      ...own,
    ]))
      totals.set(column, (totals.get(column) ?? 0) + importance);
    const textureBands = [...totals]
      .sort((a, b) => b[1] - a[1])
      .slice(0, input.patches?.axis.length ? most : 0)
      .map(([column]) => axisOf(input)[column]);
    const cols = textureBands.length * TEXTURES.length;
    return {
      names: input.names.filter((_, column) => totals.size === 0 || totals.has(column)),
      textureBands,
      usualTexture:
        cols > 0
          ? native.columnScale({ data: texturesAt(patchesOf(input), textureBands), cols }).means
          : new Float64Array(),
    };
  },
  apply(input, { names, textureBands, usualTexture }) {
    const selected = pickNamed(input, names);
    if (textureBands.length === 0) return selected;
    const data = input.patches
      ? texturesAt(input.patches, textureBands)
      : new Float64Array(input.rows * usualTexture.length).map((_, at) => usualTexture[at % usualTexture.length]);
    const columns = textureBands.flatMap((band) => TEXTURES.map((statistic) => `glcm.${band}.${statistic}`));
    return joinTables([selected, tableOf(data, columns)]);
  },
});
