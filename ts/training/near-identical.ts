import type { Target } from '../data/target.js';
import type { Matrix } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { totalVariance } from '../steps/scale.js';
import { groupBy, quantile, range } from '../support/lists.js';
import { mergeGroups } from './merge-groups.js';
import { sharedNeighbours } from './shared-neighbours.js';

/** Near-identical rows are looked for in clusters up to this size. */
const MOST_REPLICATES = 128;
/** How much nearer a cluster's rows are to each other than to any other: on its own, or when most rows are in one. */
const LONE_GAP = 5;
const USUAL_GAP = 1.8;
/** A larger cluster is more often a harvest or an origin than one specimen, so it must stand further apart. */
const MANY_SCANS = 10;
const MANY_SCANS_GAP = 6;

type Choice = 'largest' | 'clearest';

export interface Replicates {
  /** A key for each row, shared within clusters that a clear gap sets apart from every other row. */
  keys: number[];
  /** Pairs of rows on weaker evidence; weaker still if the number of scans may vary. */
  faint(mayVary: boolean): [number, number][];
}

/** How many of a row's neighbours lie before a gap in their `distances`, or 0. */
function sizeBehind(distances: Float64Array, largest: number, rounding: number, gap: number, pick: Choice): number {
  let [found, clearest] = [0, 0];
  for (let size = 2; size <= largest && size < distances.length; size++) {
    const ratio = Math.max(rounding, distances[size]) / Math.max(rounding, distances[size - 1]);
    if (ratio > (size > MANY_SCANS ? MANY_SCANS_GAP : gap) && (pick === 'largest' || ratio > clearest))
      [found, clearest] = [size, ratio];
  }
  return found;
}

export function nearIdentical(view: Matrix, target: Target): Replicates {
  const count = Math.min(MOST_REPLICATES + 1, view.rows);
  const { rows: neighbours, distances } = native.nearestWithin(view, count);
  // Distances come from dot products, so those of identical rows are rounding rather than zero.
  const rounding = 1e-6 * Math.sqrt(totalVariance(view));
  const classSizes = groupBy(target.values, (value) => value);
  // A tight class is not a set of replicates: a cluster must leave out much of its class.
  const largestFor = (row: number): number =>
    (target.task === 'classify' ? (classSizes.get(target.values[row]) as number[]).length : view.rows) / 2;
  const nearest = (row: number, size: number): Uint32Array => neighbours.subarray(row * count, row * count + size);
  const clustersAt = (gap: number, pick: Choice): number[] => {
    const clusters = range(view.rows).map((row) => {
      const size = sizeBehind(distances.subarray(row * count, (row + 1) * count), largestFor(row), rounding, gap, pick);
      return size ? nearest(row, size).toSorted() : Uint32Array.of(row);
    });
    const keys = clusters.map((cluster) => cluster.join());
    return clusters.map((cluster, row) => (cluster.every((other) => keys[other] === keys[row]) ? cluster[0] : row));
  };
  const [lone, loose] = [clustersAt(LONE_GAP, 'largest'), clustersAt(USUAL_GAP, 'clearest')];
  const clusters = groupBy(range(view.rows), (row) => loose[row]);
  const sizes = loose.map((key) => (clusters.get(key) as number[]).length);
  const usualSize = quantile(sizes, 0.5);
  const faint: Replicates['faint'] = (mayVary) => sharedNeighbours(view.rows, nearest, largestFor, mayVary);
  if (usualSize < 2) return { keys: lone, faint };

  // Most rows have replicates, so the rest probably do too, behind a gap too narrow to see.
  const partner = (row: number): number =>
    nearest(row, usualSize).find(
      (other) => other !== row && sizes[other] < usualSize && nearest(other, usualSize).includes(row),
    ) ?? row;
  const links = range(view.rows)
    .filter((row) => sizes[row] < usualSize)
    .map((row): [number, number] => [row, partner(row)]);
  return { keys: mergeGroups(lone, loose, links), faint };
}
