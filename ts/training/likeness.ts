// How alike rows are: the views in which they are compared, and whether those that share a key stand out.

import { pickColumns, type Table } from '../data/frame.js';
import { applyLinear, pca, projectionOf } from '../kernels/linear.js';
import { type Matrix, takeRows } from '../kernels/matrix.js';
import { snv } from '../kernels/spectra.js';
import { native } from '../native/addon.js';
import { standardized, totalVariance } from '../steps/scale.js';
import { quietBands } from '../steps/trim-noise.js';
import { numbered, placesByKey, range, sum } from '../support/lists.js';
import { seeded, shuffled } from '../support/random.js';

const MAIN_DIRECTIONS = 8;
const ROWS_FOR_DIRECTIONS = 400;
/** In fewer columns, different specimens often match by chance. */
const FEWEST_FEATURES = 4;
/** Rows with one key are far more alike when they vary less than this share of rows with one grade. */
const ALIKE = 0.7;
/** A few repeats may be chance, or one odd corner of the data. */
const LEAST_SHARE_REPEATED = 0.6;
const SHUFFLES = 12;
const STANDARD_DEVIATIONS = 4;

export function viewsOf(tables: readonly Table[]): Matrix[] {
  return tables.flatMap(scalings).flatMap((view) => [view, ...mainDirections(view)]);
}

/** Replicate spectra may differ in offset and scale, so they are compared with and without. */
function scalings(table: Table): Matrix[] {
  if (table.axis) {
    const quiet = pickColumns(table, quietBands(table));
    const shapes = snv(quiet);
    return native.nonFiniteRows(shapes).length > 0 ? [quiet] : [quiet, shapes];
  }
  const columns = range(table.cols).filter((column) => !table.categories?.[column]);
  if (columns.length < FEWEST_FEATURES) return [];
  return [standardized(pickColumns(table, columns)).scaled];
}

/** Noise in many columns can hide how alike two scans are; in the leading components it does not. */
function mainDirections(view: Matrix): Matrix[] {
  if (view.cols <= 2 * MAIN_DIRECTIONS) return [];
  const stride = Math.ceil(view.rows / ROWS_FOR_DIRECTIONS);
  const found = pca(
    takeRows(
      view,
      range(view.rows).filter((row) => row % stride === 0),
    ),
    MAIN_DIRECTIONS,
  );
  return found.components.length > 0 ? [applyLinear(projectionOf(found), view)] : [];
}

export class Likeness {
  readonly #views: { view: Matrix; withinGrade: number }[];
  readonly #strata: number[];

  constructor(views: Matrix[], strata: number[]) {
    this.#views = views
      .map((view) => ({ view, withinGrade: native.pooledVariance(view, Uint32Array.from(strata)) }))
      .filter(({ withinGrade }) => withinGrade > 0);
    this.#strata = strata;
  }

  /** The same views, as if all rows had one grade. */
  ungraded(): Likeness {
    return new Likeness(
      this.#views.map(({ view }) => view),
      this.#strata.map(() => 0),
    );
  }

  /** Variation among rows with one key and one grade over that among rows with one grade, in the view where it is least. */
  ratio(keys: readonly unknown[]): number {
    const cells = new Uint32Array(numbered(numbered(keys).map((key, row) => key + keys.length * this.#strata[row])));
    const sizes = new Uint32Array(keys.length);
    for (const cell of cells) sizes[cell]++;
    const repeated = sum(sizes.filter((size) => size > 1));
    if (repeated < LEAST_SHARE_REPEATED * keys.length) return Infinity;
    return Math.min(...this.#views.map(({ view, withinGrade }) => native.pooledVariance(view, cells) / withinGrade));
  }

  /** The ratio, if it is low and far below what the keys give when shuffled within each grade; else Infinity. */
  significantRatio(keys: readonly unknown[]): number {
    const ratio = this.ratio(keys);
    if (!(ratio < ALIKE)) return Infinity;
    const [random, grades] = [seeded(0), placesByKey(this.#strata)];
    const places = grades.flat();
    const logs = range(SHUFFLES).map(() => {
      const mixed = [...keys];
      for (const [index, row] of grades.flatMap((rows) => shuffled(rows, random)).entries())
        mixed[places[index]] = keys[row];
      return Math.log(this.ratio(mixed));
    });
    const mean = sum(logs) / SHUFFLES;
    const deviation = Math.sqrt(sum(logs.map((log) => (log - mean) ** 2)) / (SHUFFLES - 1));
    return Math.log(ratio) < mean - STANDARD_DEVIATIONS * deviation ? ratio : Infinity;
  }

  /** The share of the variation that lies within grades, in the view where it is most. */
  withinGradeShare(): number {
    const shares = this.#views.map(({ view, withinGrade }) => withinGrade / totalVariance(view));
    return shares.length > 0 ? Math.max(...shares) : 1;
  }
}
