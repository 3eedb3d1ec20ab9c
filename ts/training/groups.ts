// Finds the replicates that the user did not name. Too many groups cost a little data; too few inflate the figure.
import type { Table } from '../data/frame.js';
import type { Target } from '../data/target.js';
import type { Matrix } from '../kernels/matrix.js';
import { snv } from '../kernels/spectra.js';
import { native } from '../native/addon.js';
import { argmax, groupBy, numbered, range } from '../support/lists.js';
import { counted, folded } from '../support/text.js';
import { strataOf } from './folds.js';

/** Near-identical rows are looked for in clusters up to this size. */
const MOST_REPLICATES = 32;
/** How much nearer a cluster's rows are to each other than to any other: on its own, or when most rows are in one. */
const LONE_GAP = 5;
const USUAL_GAP = 1.8;
/** A column marks replicates when rows with one value vary less than this share of rows with one grade. */
const ALIKE = 0.4;
/** A column with fewer values is a treatment or an instrument, and would leave too few groups to validate on. */
const FEWEST_GROUPS = 5;

export interface GroupSearch {
  ids: string[];
  /** The inputs as numbers. */
  tables: Table[];
  columns: { name: string; texts: string[] }[];
  target: Target;
}

export function findGroups({ ids, tables, columns, target }: GroupSearch): { groups: number[]; notes: string[] } {
  const rows = range(ids.length);
  const views = tables.flatMap(viewsOf);
  const strata = strataOf(target, 4);
  const notes: string[] = [];
  let groups = rows;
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
  // A measured number that repeats exactly is often one specimen's lab value.
  const marks =
    target.task === 'regress' ? [...columns, { name: target.name, texts: Array.from(target.values, String) }] : columns;
  const likeness = marks.map(({ name, texts }) => {
    const keys = numbered(blanksApart(texts));
    return { name, keys, ratio: Math.min(...views.map((view) => varianceRatio(view, keys, strata))) };
  });
  for (const { name, keys } of likeness.filter(({ ratio }) => ratio < ALIKE).sort((a, b) => a.ratio - b.ratio)) {
    merge(keys, `rows with one value of "${name}" are far more alike than others`, FEWEST_GROUPS);
  }
  const clusters = views.reduce((found, view) => mergeGroups(found, nearIdentical(view, target)), rows);
  merge(clusters, 'near-identical rows look like replicates', 1);
  return { groups, notes };
}

/** Replicate spectra may differ in offset and scale, so they are compared with and without. */
function viewsOf(table: Table): Matrix[] {
  if (!table.axis) {
    const { means, deviations } = native.columnScale(table);
    return [{ ...table, data: native.standardize(table, means, deviations) }];
  }
  const shapes = snv(table);
  return native.nonFiniteRows(shapes).length > 0 ? [table] : [table, shapes];
}

/** Variation among rows with one key and one grade, over that among rows with one grade. */
function varianceRatio(view: Matrix, keys: number[], strata: number[]): number {
  const cells = numbered(keys.map((key, row) => `${key} ${strata[row]}`));
  const repeats = cells.length - new Set(cells).size;
  // A few chance repeats prove nothing.
  if (repeats < Math.max(3, cells.length / 5)) return Infinity;
  const ratio =
    native.pooledVariance(view, Uint32Array.from(cells)) / native.pooledVariance(view, Uint32Array.from(strata));
  return Number.isNaN(ratio) ? Infinity : ratio;
}

/** A key for each row, shared within clusters that a clear gap sets apart from every other row. */
function nearIdentical(view: Matrix, target: Target): number[] {
  const count = Math.min(MOST_REPLICATES + 1, view.rows);
  const { rows: neighbours, distances } = native.nearest(view, view, count);
  // Distances come from dot products, so those of identical rows are rounding rather than zero.
  const rounding = 1e-6 * Math.sqrt(native.pooledVariance(view, new Uint32Array(view.rows)));
  const classSizes = groupBy(target.values, (value) => value);
  const clustersAt = (gap: number): number[] => {
    const clusters = range(view.rows).map((row) => {
      const distance = (rank: number): number => Math.max(rounding, distances[row * count + rank]);
      // A tight class is not a set of replicates: a cluster must leave out much of its class.
      const peers = target.task === 'classify' ? (classSizes.get(target.values[row]) as number[]).length : view.rows;
      const largest = Math.min(count - 1, peers / 2);
      const ratio = (size: number): number => distance(size) / distance(size - 1);
      const sizes = range(count).filter((size) => size >= 2 && size <= largest && ratio(size) > gap);
      const size = gap === LONE_GAP ? sizes.at(-1) : sizes[argmax(sizes.map(ratio))];
      return size ? neighbours.slice(row * count, row * count + size).sort() : Uint32Array.of(row);
    });
    const keys = clusters.map((cluster) => cluster.join());
    return clusters.map((cluster, row) => (cluster.every((other) => keys[other] === keys[row]) ? cluster[0] : row));
  };
  const loose = clustersAt(USUAL_GAP);
  const clustered = [...groupBy(loose, (key) => key).values()].filter((cluster) => cluster.length > 1).flat().length;
  return mergeGroups(clustersAt(LONE_GAP), 2 * clustered >= view.rows ? loose : range(view.rows));
}

/** Rows end up together if they share a group or a key, directly or through others. */
function mergeGroups(groups: readonly number[], keys: readonly unknown[]): number[] {
  const parents = range(groups.length);
  const root = (group: number): number => {
    let top = group;
    while (parents[top] !== top) top = parents[top];
    parents[group] = top;
    return top;
  };
  for (const [first, ...others] of groupBy(range(groups.length), (row) => keys[row]).values()) {
    for (const row of others) parents[root(groups[row])] = root(groups[first]);
  }
  return numbered(groups.map(root));
}
