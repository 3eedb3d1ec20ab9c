// A worker's part of setting outlier limits.
import { pickNamed, type Table } from '../data/frame.js';
import { pca } from '../kernels/linear.js';
import { type Matrix, takeRows } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import type { Subspace } from '../native/binding.js';
import { applyStep, type Fitted } from '../steps/apply.js';
import { groupBy, quantile, range, sum } from '../support/lists.js';
import { spreadOver } from '../support/spread.js';
import type { Domain } from './domain.js';
import { studentT } from './student.js';

/** With one domain, each limit holds all but this share of the held-out rows, and this many normal deviations. */
const TAIL = { share: 0.0025, z: 3.09 };
/** So that the training row which sets a limit passes it, even with its last digits changed. */
const OWN_SLACK = 1.01;
const MOST_COMPONENTS = 15;
const ROWS_PER_COMPONENT = 2;
const MOST_FITTED_ROWS = 400;
/** Where columns share a unit, one that hardly varies is scaled as if it had this share of the usual deviation. */
const LEAST_DEVIATION = 0.1;
/** Of the size of their values: what rounding or resampling may change in each, however clean training was. */
const PRECISION = 1e-4;
/** In units of a column's variance. Less is rounding. */
const NEGLIGIBLE = 1e-6;
/** A few large groups, such as cubes, still show how their rows vary. */
const LEAST_FREEDOM = 9;
/** A faulty training row is this many times the usual distance, and this many deviations of its logarithm. */
const GROSS = { times: 100, deviations: 6, share: 0.05 };

export interface DomainTask {
  table: Table;
  /** From `table` to the one that is checked. */
  steps: Fitted[];
  names?: string[];
  hasOneUnit: boolean;
  /** For each row: its class, its group, and the fold that holds it out or else -1. */
  strata: number[];
  groups: number[];
  folds: number[];
  /** How many the model has, which share the false alarms. */
  domains: number;
}

function roundingOf(mean: Float64Array): number {
  return PRECISION * Math.sqrt(sum(mean.map((value) => value ** 2)) / mean.length);
}

export function fitSubspace(rows: Matrix, count: number, hasOneUnit: boolean): Subspace {
  const { means: mean, deviations: own } = native.columnScale(rows);
  const least = hasOneUnit ? Math.max(LEAST_DEVIATION * quantile(own, 0.5), 10 * roundingOf(mean)) : 0;
  const deviations = own.map((deviation) => Math.max(deviation, least));
  const { variances, components } = pca({ ...rows, data: native.standardize(rows, mean, deviations) }, count);
  const kept = variances.slice(0, count).filter((variance) => variance > NEGLIGIBLE * rows.cols);
  return {
    mean,
    gains: deviations.map((deviation) => 1 / deviation),
    components: components.slice(0, kept.length * rows.cols),
    variances: kept,
  };
}

/** The values of T2, and those of Q, each through `change`. */
function byStatistic(distances: Float64Array, change: (distance: number) => number): number[][] {
  return [0, 1].map((statistic) =>
    range(distances.length / 2).map((row) => change(Math.max(distances[2 * row + statistic], NEGLIGIBLE))),
  );
}

/**
 * The larger of the conformal quantile and a prediction bound on the upper half of the cube roots, which are nearly
 * normal (Wilson and Hilferty). On few rows the former is only the largest distance, which one in n + 1 exceeds.
 */
export function limitsOf(distances: Float64Array, groups: number, domains: number): number[] {
  const freedom = Math.max(groups - 1, LEAST_FREEDOM);
  // A normal tail shrinks about as exp(-z * z / 2).
  const reach = studentT(Math.sqrt(TAIL.z ** 2 + 2 * Math.log(domains)), freedom) * Math.sqrt(1 + 1 / (freedom + 1));
  return byStatistic(distances, Math.cbrt).map((roots) => {
    const middle = quantile(roots, 0.5);
    const deviation = Math.sqrt((2 * sum(roots.map((root) => Math.max(0, root - middle) ** 2))) / roots.length);
    const seen = quantile(roots, (1 - TAIL.share / domains) * (1 + 1 / roots.length));
    return Math.max(seen, middle + reach * deviation) ** 3;
  });
}

/** Rows so far out that a limit which held them would flag nothing. A class that is all so far out is only different. */
function grossRows(distances: Float64Array, strata: number[]): number[] {
  const beyond = byStatistic(distances, Math.log).map((logs) => {
    const middle = quantile(logs, 0.5);
    const reach = Math.max(Math.log(GROSS.times), GROSS.deviations * (quantile(logs, 0.84) - middle));
    return logs.map((log) => log - middle - reach);
  });
  const excess = (row: number): number => Math.max(beyond[0][row], beyond[1][row]);
  return [...groupBy(range(strata.length), (row) => strata[row]).values()]
    .flatMap((rows) => {
      const far = rows.filter((row) => excess(row) > 0);
      return 2 * far.length < rows.length ? far : [];
    })
    .sort((a, b) => excess(b) - excess(a))
    .slice(0, Math.ceil(GROSS.share * strata.length));
}

/** About `count` of the rows, or all, with no class crowded out. */
export function evenlyByClass(rows: number[], classOf: (row: number) => number, count: number): number[] {
  const classes = [...groupBy(rows, classOf).values()].sort((a, b) => a.length - b.length);
  let left = count;
  return classes.flatMap((own, place) => {
    const taken = spreadOver(own, Math.max(2, Math.floor(left / (classes.length - place))));
    left -= taken.length;
    return taken;
  });
}

/** `gross` are the rows that were left out of it. */
export async function fitDomain(task: DomainTask): Promise<Pick<Domain, 'subspace' | 'limits'> & { gross: number[] }> {
  const { steps, names, hasOneUnit, strata, groups, folds, domains } = task;
  let { table } = task;
  for (const step of steps) table = (await applyStep(step, table, new Map())) as Table;
  if (names) table = pickNamed(table, names);
  const count = Math.min(MOST_COMPONENTS, Math.floor(table.rows / ROWS_PER_COMPONENT), Math.ceil(table.cols / 2));
  const subspaceOf = (rows: number[]): Subspace =>
    fitSubspace(
      takeRows(
        table,
        evenlyByClass(rows, (row) => strata[row], MOST_FITTED_ROWS),
      ),
      count,
      hasOneUnit,
    );
  /** Rows that no fold holds out are measured by a fit that has them, so that at least they pass. */
  const heldOut = (rows: number[]): Float64Array => {
    const distances = new Float64Array(2 * table.rows);
    for (const [fold, test] of groupBy(rows, (row) => folds[row])) {
      const train = rows.filter((row) => folds[row] !== fold);
      const found = native.subspaceDistances(
        takeRows(table, test),
        subspaceOf(fold < 0 || train.length < 2 ? rows : train),
      );
      for (const [place, row] of test.entries()) distances.set(found.subarray(2 * place, 2 * place + 2), 2 * row);
    }
    return takeRows({ data: distances, rows: table.rows, cols: 2 }, rows).data;
  };

  const all = range(table.rows);
  const first = heldOut(all);
  const gross = grossRows(first, strata);
  const rows = all.filter((row) => !gross.includes(row));
  const limits = limitsOf(gross.length > 0 ? heldOut(rows) : first, new Set(groups).size, domains);
  const subspace = subspaceOf(rows);
  const rounding = hasOneUnit ? roundingOf(subspace.mean) : 0;
  const leastQ = sum(subspace.gains.map((gain) => NEGLIGIBLE + (gain * rounding) ** 2));
  // Components that are mostly noise fit their own rows, whose T2 is then far above that of held-out ones.
  const [own] = byStatistic(native.subspaceDistances(takeRows(table, rows), subspace), (distance) => distance);
  const leastT2 = Math.max(count, OWN_SLACK * quantile(own, 1 - TAIL.share / domains));
  return { subspace, limits: [Math.max(limits[0], leastT2), Math.max(limits[1], leastQ)], gross };
}
