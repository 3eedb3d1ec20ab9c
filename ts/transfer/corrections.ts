// Ways to make one instrument's spectra look like another's. Each is a banded linear map.
import type { Matrix } from '../kernels/matrix.js';
import { weightedSum } from '../model/combine.js';
import { native } from '../native/addon.js';
import type { Correction } from '../steps/transfer.js';

export const METHODS = ['offset', 'slope-bias', 'pds'] as const;

/** With fewer standards, cross-validation cannot tell a fit for each band from luck. */
export const FEWEST_FOR_WINDOWS = 5;
/** The share of the axis on each side that a pooled window learns from. */
const POOLED = 0.1;

export interface Method {
  method: (typeof METHODS)[number];
  /** How many bands each one is made from. Without it, there is one slope for all. */
  window?: number;
  /** How many bands on each side it also learns from. */
  pool?: number;
  ridge?: number;
  /** Whether a filter for what it leaves comes after it. */
  filtered?: boolean;
}

/** The simplest first. */
export function methodsFor(bands: number, standards: number): Method[] {
  const windows = [Math.ceil(POOLED * bands), 0].flatMap((pool) =>
    [5, 15].flatMap((window) => [1e-2, 1e-4, 1e-6].map((ridge) => ({ method: 'pds' as const, window, pool, ridge }))),
  );
  const eachBand: Method[] = [{ method: 'slope-bias', window: 1, pool: 0, ridge: 1e-6 }, ...windows];
  return [
    { method: 'offset' },
    { method: 'slope-bias' },
    ...eachBand.filter(({ window = 1 }) => standards >= FEWEST_FOR_WINDOWS && window <= bands),
  ];
}

function centred(rows: Matrix): Float64Array {
  return native.standardize(rows, native.columnScale(rows).means, new Float64Array(rows.cols).fill(1));
}

export function slopeOf(given: Matrix, wanted: Matrix): number {
  const [x, y] = [centred(given), centred(wanted)];
  let [spread, shared] = [0, 0];
  for (let cell = 0; cell < x.length; cell++) {
    spread += x[cell] * x[cell];
    shared += x[cell] * y[cell];
  }
  return spread > 0 ? shared / spread : 1;
}

/** Windows are fitted to what one slope leaves, so that their penalty pulls towards it and not towards zero. */
export function fitCorrection(
  { method, window, pool = 0, ridge = 0 }: Method,
  given: Matrix,
  wanted: Matrix,
): Correction {
  const { cols } = given;
  const [slope, reach] = [method === 'offset' ? 1 : slopeOf(given, wanted), (window ?? 1) >> 1];
  const rest = window ? weightedSum([wanted.data, given.data], (place) => (place ? -slope : 1)) : undefined;
  const weights = rest ? native.bandedFit(given, { data: rest, cols }, reach, pool, ridge) : new Float64Array(cols);
  for (let band = 0; band < cols; band++) weights[reach * cols + band] += slope;
  const moved = native.applyBanded({ data: native.columnScale(given).means, cols }, weights, new Float64Array(cols));
  return { weights, offsets: native.columnScale(wanted).means.map((mean, band) => mean - moved[band]) };
}

export function describeMethod({ method, window, pool, ridge, filtered }: Method): string {
  if (filtered) return `${describeMethod({ method, window, pool, ridge })}, filtered`;
  if (method === 'offset') return 'an offset';
  if (method === 'slope-bias') return window ? 'a slope and bias for each band' : 'slope and bias';
  return `PDS (${window} bands${pool ? ', pooled' : ''}, ridge ${ridge?.toExponential()})`;
}
