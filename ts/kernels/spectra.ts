import { native } from '../native/addon.js';
import { fail } from '../support/errors.js';
import { range } from '../support/lists.js';
import { type Matrix, type MatrixLike, toMatrix, toVector, type Vector, wholeNumber } from './matrix.js';
import { type ArrayType, unwritten } from './memory.js';

export interface OutputOption<Values = Float64Array> {
  /** Receives the result instead of a new array. */
  out?: Values;
}

function output<Values extends Float64Array | Float32Array>(
  out: Values | undefined,
  Type: ArrayType<Values>,
  length: number,
): Values {
  if (out === undefined) return unwritten(Type, length);
  if (out instanceof Type && out.length === length) return out;
  return fail('INVALID_INPUT', `out must be a ${Type.name} of ${length} values`);
}

function checkApart(out: ArrayBufferView, input: ArrayBufferView): void {
  if (out.buffer === input.buffer) fail('INVALID_INPUT', 'out must not share its buffer with the input');
}

/** Runs a kernel that changes each value where it lies. `out` may be the input's own array. */
function rewritten(
  { data: input, rows, cols }: Matrix,
  out: Float64Array | undefined,
  kernel: (source: Float64Array | undefined, out: Float64Array) => void,
): Matrix {
  const data = output(out, Float64Array, input.length);
  const overlaps = out !== undefined && out.buffer === input.buffer;
  if (overlaps && data !== input) data.set(input);
  kernel(overlaps ? undefined : input, data);
  return { data, rows, cols };
}

/** `(sample - dark) / (white - dark)`, and NaN in bands where white is not clearly above dark. */
export function reflectance(spectra: MatrixLike, white: Vector, dark?: Vector, { out }: OutputOption = {}): Matrix {
  const references = [white, dark ?? new Float64Array(white.length)].map((values) =>
    toVector(values, 'a reference').slice(),
  );
  const x = toMatrix(spectra, 'spectra');
  if (white.length !== x.cols)
    fail('INVALID_INPUT', `the spectra have ${x.cols} bands and the white reference ${white.length}`);
  return rewritten(x, out, (source, data) => native.reflectance(source, data, references[0], references[1]));
}

export interface SavgolOptions extends OutputOption {
  window?: number;
  order?: number;
  derivative?: number;
  /** Ascending; the band numbers by default. Derivatives are per unit of it. */
  axis?: Vector;
}

export function savgol(
  spectra: MatrixLike,
  { window = 9, order = 2, derivative = 0, axis, out }: SavgolOptions = {},
): Matrix {
  const x = toMatrix(spectra, 'spectra');
  const data = output(out, Float64Array, x.data.length);
  checkApart(data, x.data);
  const bands = toVector(axis ?? range(x.cols), 'axis').slice();
  native.savgol(
    x,
    bands,
    wholeNumber(window, 'window'),
    wholeNumber(order, 'order'),
    wholeNumber(derivative, 'derivative'),
    data,
  );
  return { data, rows: x.rows, cols: x.cols };
}

/** Standard normal variate. A flat spectrum becomes NaN. */
export function snv(spectra: MatrixLike, { out }: OutputOption = {}): Matrix {
  const x = toMatrix(spectra, 'spectra');
  return rewritten(x, out, (source, data) => native.snv(source, data, x.cols));
}

/** Multiplicative scatter correction against `reference`, usually the training mean. A flat spectrum becomes NaN. */
export function msc(spectra: MatrixLike, reference: Vector, { out }: OutputOption = {}): Matrix {
  const target = toVector(reference, 'reference').slice();
  const x = toMatrix(spectra, 'spectra');
  if (target.length !== x.cols)
    fail('INVALID_INPUT', `the spectra have ${x.cols} bands and the reference ${target.length}`);
  return rewritten(x, out, (source, data) => native.msc(source, data, target));
}

/** Each spectrum at unit length. One of all zeros becomes NaN. */
export function l2(spectra: MatrixLike, { out }: OutputOption = {}): Matrix {
  const x = toMatrix(spectra, 'spectra');
  return rewritten(x, out, (source, data) => native.l2(source, data, x.cols));
}

/** `-log10`, and NaN where a value is not above 0. */
export function absorbance(spectra: MatrixLike, { out }: OutputOption = {}): Matrix {
  return rewritten(toMatrix(spectra, 'spectra'), out, native.absorbance);
}

/** From the ascending axis `from` to the bands `to`, by a cubic through the nearest bands, or a line where steps are uneven. */
export function resample(spectra: MatrixLike, from: Vector, to: Vector): Matrix {
  const x = toMatrix(spectra, 'spectra');
  return { data: native.resample(x, toVector(from, 'from'), toVector(to, 'to')), rows: x.rows, cols: to.length };
}

export const FIELD_KINDS = ['gasf', 'gadf', 'mtf', 'recurrence'] as const;

export interface FieldOptions extends OutputOption<Float32Array> {
  kind: (typeof FIELD_KINDS)[number];
  size?: number;
  /** Quantile bins of `mtf`. */
  bins?: number;
  /** Makes `recurrence` binary: 1 where two bands differ by less than this share of the spectrum's range. */
  threshold?: number;
  /** Maps the range that the field can take onto 0..1. */
  unitRange?: boolean;
}

export interface Fields {
  /** `count` images of `size` x `size`, row by row. That of a flat spectrum is NaN. */
  data: Float32Array;
  count: number;
  size: number;
}

export function field(
  spectra: MatrixLike,
  { kind, size = 224, bins = 8, threshold, unitRange = false, out }: FieldOptions,
): Fields {
  const x = toMatrix(spectra, 'spectra');
  const data = output(out, Float32Array, x.rows * wholeNumber(size, 'size', 8192) ** 2);
  checkApart(data, x.data);
  native.field(x, { kind, size, bins: wholeNumber(bins, 'bins', 256), threshold, unitRange }, data);
  return { data, count: x.rows, size };
}

export interface ScreenResult {
  /** Each row's squared Mahalanobis distance on the leading principal components. */
  distances: Float64Array;
  components: number;
  limit: number;
  outliers: number[];
}

export function mahalanobisScreen(
  spectra: MatrixLike,
  { variance = 0.99, quantile = 0.975 }: { variance?: number; quantile?: number } = {},
): ScreenResult {
  const screen = native.mahalanobisScreen(toMatrix(spectra, 'spectra'), variance, quantile);
  return { ...screen, outliers: range(screen.distances.length).filter((row) => screen.distances[row] > screen.limit) };
}
