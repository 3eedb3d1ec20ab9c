// Finds the replicates that the user did not name. Too many groups cost a little data; too few inflate the figure.
import { pickColumns, type Table } from '../data/frame.js';
import type { Target } from '../data/target.js';
import { applyLinear, pca } from '../kernels/linear.js';
import { type Matrix, takeRows } from '../kernels/matrix.js';
import { snv } from '../kernels/spectra.js';
import { native } from '../native/addon.js';
import { quietBands } from '../steps/trim-noise.js';
import { numbered, range } from '../support/lists.js';
import { counted, folded } from '../support/text.js';
import { strataOf } from './folds.js';
import { mergeGroups } from './merge-groups.js';
import { nearIdentical } from './near-identical.js';

/** A column marks replicates when rows with one value vary less than this share of rows with one grade. */
const ALIKE = 0.4;
/** A column with fewer values is a treatment or an instrument, and would leave too few groups to validate on. */
const FEWEST_GROUPS = 5;

const MAIN_DIRECTIONS = 8;
const ROWS_FOR_DIRECTIONS = 400;
const MOST_PAIRED_COLUMNS = 8;

/** Something that may tell which specimen each row is. */
interface Mark {
  name: string;
  keys: unknown[];
}

export interface GroupSearch {
  ids: string[];
  /** Groups that are known already. */
  specimens?: number[];
  /** The inputs as numbers. */
  tables: Table[];
  columns: { name: string; texts: string[] }[];
  target: Target;
}

export function findGroups({ ids, specimens, tables, columns, target }: GroupSearch): {
  groups: number[];
  notes: string[];
} {
  const rows = range(ids.length);
  const views = tables.flatMap(viewsOf).flatMap((view) => [view, ...mainDirections(view)]);
  const strata = strataOf(target, 4);
  const notes: string[] = [];
  let groups = specimens ?? rows;
  const merge = (keys: unknown[], reason: string, fewest: number): void => {
    const merged = mergeGroups(groups, keys);
    const count = new Set(merged).size;
    if (count === new Set(groups).size || count < fewest) return;
    groups = merged;
    notes.push(
      `groups: ${reason}, so each is kept in one fold (${counted(count, 'group')}); name yours with --group, or use --group none`,
    );
  };
  const blanksApart = (texts: string[]): unknown[] => texts.map((text, row) => folded(text) || row);

  merge(blanksApart(ids), 'rows with one id are replicates', 1);
  // A measured number that repeats exactly is often one specimen's lab value, and ids such as `A7_2` count its scans.
  const marks = [
    ...columns.map(({ name, texts }) => ({ name: `"${name}"`, keys: blanksApart(texts) })),
    ...(target.task === 'regress' ? [{ name: `"${target.name}"`, keys: [...target.values] }] : []),
    { name: 'the id less its last part', keys: blanksApart(ids.map(stemOf)) },
  ];
  const alikeAmong = (candidates: Mark[]): Mark[] =>
    candidates
      .map((mark) => ({ ...mark, ratio: Math.min(...views.map((view) => varianceRatio(view, mark.keys, strata))) }))
      .filter(({ ratio, keys }) => ratio < ALIKE && new Set(keys).size >= FEWEST_GROUPS)
      .sort((a, b) => a.ratio - b.ratio);
  const singly = alikeAmong(marks);
  for (const { name, keys } of singly.length > 0
    ? singly
    : alikeAmong(pairsOf(marks.slice(0, columns.length))).slice(0, 1)) {
    merge(keys, `rows with one value of ${name} are far more alike than others`, FEWEST_GROUPS);
  }
  const clusters = views.reduce((found, view) => mergeGroups(found, nearIdentical(view, target)), rows);
  merge(clusters, 'near-identical rows look like replicates', 1);
  return { groups, notes };
}

/** `photos/A7_2.jpg` gives `photos/A7`, and `12b` gives `12`. */
function stemOf(id: string): string {
  return id.replace(/\.[a-z]{3,4}$/i, '').replace(/[\s_.(-]+[a-z]{0,9}\d{0,3}\)?$|(?<=\d)[a-z]$/i, '');
}

/** A specimen may be numbered within its supplier or day, so that only two columns together name it. */
function pairsOf(marks: Mark[]): Mark[] {
  const repeating = marks.filter(({ keys }) => 2 * new Set(keys).size <= keys.length).slice(0, MOST_PAIRED_COLUMNS);
  return repeating.flatMap((first, place) =>
    repeating.slice(place + 1).map(({ name, keys }) => ({
      name: `${first.name} and ${name}`,
      keys: keys.map((key, row) => JSON.stringify([first.keys[row], key])),
    })),
  );
}

/** Replicate spectra may differ in offset and scale, so they are compared with and without. */
function viewsOf(table: Table): Matrix[] {
  if (!table.axis) {
    // Rows that share their texts are not thereby replicates.
    const numeric = range(table.cols).filter((column) => !table.categories?.[column]);
    if (numeric.length < table.cols) return numeric.length > 0 ? viewsOf(pickColumns(table, numeric)) : [];
    const { means, deviations } = native.columnScale(table);
    return [{ ...table, data: native.standardize(table, means, deviations) }];
  }
  const quiet = pickColumns(table, quietBands(table));
  const shapes = snv(quiet);
  return native.nonFiniteRows(shapes).length > 0 ? [quiet] : [quiet, shapes];
}

/** Noise in many columns can hide how alike two scans are; in the leading components it does not. */
function mainDirections(view: Matrix): Matrix[] {
  if (view.cols <= 2 * MAIN_DIRECTIONS) return [];
  const stride = Math.ceil(view.rows / ROWS_FOR_DIRECTIONS);
  const { mean, components } = pca(
    takeRows(
      view,
      range(view.rows).filter((row) => row % stride === 0),
    ),
    MAIN_DIRECTIONS,
  );
  return components.length > 0
    ? [applyLinear({ mean, weights: components, offsets: new Float64Array(components.length / view.cols) }, view)]
    : [];
}

/** Variation among rows with one key and one grade, over that among rows with one grade. */
function varianceRatio(view: Matrix, keys: unknown[], strata: number[]): number {
  const cells = numbered(keys.map((key, row) => `${key} ${strata[row]}`));
  const repeats = cells.length - new Set(cells).size;
  // A few chance repeats prove nothing.
  if (repeats < Math.max(3, cells.length / 5)) return Infinity;
  const ratio =
    native.pooledVariance(view, Uint32Array.from(cells)) / native.pooledVariance(view, Uint32Array.from(strata));
  return Number.isNaN(ratio) ? Infinity : ratio;
}
