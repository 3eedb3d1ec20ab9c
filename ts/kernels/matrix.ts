import { fail } from '../support/errors.js';

/** Row-major; a row is a sample. */
export interface Matrix {
  data: Float64Array;
  rows: number;
  cols: number;
}

export type Vector = ArrayLike<number>;

/** Rows, values with a shape, an ml-matrix `Matrix`, or one row alone. */
export type MatrixLike =
  | readonly Vector[]
  | { data: Vector; rows: number; cols: number }
  | { data: Vector; shape: readonly number[] }
  | { rows: number; columns: number; to1DArray(): number[] }
  | Vector;

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** Anything in a plain array that is not a number becomes NaN, where JavaScript would make `null` or `''` a zero. */
export function toVector(values: Vector, what: string): Float64Array {
  if (values instanceof Float64Array) return values;
  if (!isList(values)) fail('INVALID_INPUT', `${what} must be an array of numbers`);
  const vector = new Float64Array(values.length);
  for (let index = 0; index < vector.length; index++)
    vector[index] = typeof values[index] === 'number' ? values[index] : Number.NaN;
  return vector;
}

/** `Array.from`, which is ten times slower. */
export function toArray(values: Vector): number[] {
  const numbers = new Array<number>(values.length);
  for (let index = 0; index < values.length; index++) numbers[index] = values[index];
  return numbers;
}

/** Shares memory with a Float64Array. A flat array is split into rows of `cols`, or else is one row. */
export function toMatrix(given: MatrixLike, what: string, cols?: number): Matrix {
  if (typeof given !== 'object' || given === null) fail('INVALID_INPUT', `${what} must be a matrix of numbers`);
  if ('to1DArray' in given) return shaped(given.to1DArray(), given.rows, given.columns, what);
  if ('shape' in given) return shaped(given.data ?? given, given.shape[0], given.shape[1], what);
  if ('data' in given) return shaped(given.data, given.rows, given.cols, what);
  if (!isList(given))
    fail('INVALID_INPUT', `${what} must be rows of numbers, { data, rows, cols }, { data, shape } or a Matrix`);
  if (!isList(given[0]))
    return shaped(given as Vector, Math.ceil(given.length / (cols ?? given.length)), cols ?? given.length, what);
  const rows = given as readonly Vector[];
  const width = rows[0].length;
  const data = new Float64Array(rows.length * width);
  for (const [index, row] of rows.entries()) {
    if (row?.length !== width)
      fail('INVALID_INPUT', `${what}: row ${index + 1} has ${row?.length ?? 0} values where row 1 has ${width}`);
    data.set(toVector(row, what), index * width);
  }
  return { data, rows: rows.length, cols: width };
}

function shaped(values: Vector, rows: number, cols: number, what: string): Matrix {
  const data = toVector(values, what);
  if (!(cols > 0)) fail('INVALID_INPUT', `${what} has no columns`);
  if (data.length !== rows * cols)
    fail('INVALID_INPUT', `${what}: ${data.length} values do not fill ${rows} rows of ${cols}`);
  return { data, rows, cols };
}

export function rowOf({ data, cols }: Matrix, row: number): Float64Array {
  return data.subarray(row * cols, (row + 1) * cols);
}

/** A copy, which for a few columns costs less than `rowOf`'s view. */
export function shortRowOf({ data, cols }: Matrix, row: number): number[] {
  const values = new Array<number>(cols);
  for (let column = 0; column < cols; column++) values[column] = data[row * cols + column];
  return values;
}

/** Row -1 gives a row of NaN. */
export function takeRows<M extends Matrix>(matrix: M, rows: readonly number[]): M {
  const { cols } = matrix;
  const data = new Float64Array(rows.length * cols);
  for (const [place, row] of rows.entries()) {
    if (row < 0) data.fill(Number.NaN, place * cols, (place + 1) * cols);
    else data.set(rowOf(matrix, row), place * cols);
  }
  return { ...matrix, data, rows: rows.length };
}

export function stackRows<M extends Matrix>(parts: readonly M[]): M {
  if (parts.length === 1) return parts[0];
  const rows = parts.reduce((count, part) => count + part.rows, 0);
  const data = new Float64Array(rows * parts[0].cols);
  let offset = 0;
  for (const part of parts) {
    data.set(part.data, offset);
    offset += part.data.length;
  }
  return { ...parts[0], data, rows };
}

export function sideBySide(parts: readonly Matrix[]): Matrix {
  if (parts.length === 1) return parts[0];
  const { rows } = parts[0];
  const cols = parts.reduce((count, part) => count + part.cols, 0);
  const data = new Float64Array(rows * cols);
  let offset = 0;
  for (const part of parts) {
    for (let row = 0; row < rows; row++) data.set(rowOf(part, row), row * cols + offset);
    offset += part.cols;
  }
  return { data, rows, cols };
}

/** The binding would turn a fraction or a negative number into some other count. */
export function wholeNumber(value: number, name: string, most: number = 2 ** 31): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  return fail('INVALID_INPUT', `${name} must be a whole number from 0 to ${most}, and is ${value}`);
}
