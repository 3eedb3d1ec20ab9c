import { type Matrix, stackRows, takeRows } from '../kernels/matrix.js';
import { native } from '../native/addon.js';

/** Numbers with named columns. Spectra also have an ascending axis. */
export interface Table extends Matrix {
  kind: 'table';
  names: string[];
  axis?: number[];
}

/** A path, or the bytes of an image file. */
export type PhotoSource = string | Uint8Array;

export interface Photos {
  kind: 'photos';
  rows: number;
  sources: PhotoSource[];
}

/** One input's values for some samples, as plain data. */
export type Frame = Table | Photos;

export function tableOf(data: Float64Array, names: string[], axis?: number[]): Table {
  return { kind: 'table', data, rows: data.length / names.length, cols: names.length, names, axis };
}

export function photosOf(sources: PhotoSource[]): Photos {
  return { kind: 'photos', rows: sources.length, sources };
}

/** Row -1 gives an empty row. */
export function takeFrame<F extends Frame>(frame: F, rows: readonly number[]): F {
  return (frame.kind === 'table' ? takeRows(frame, rows) : photosOf(rows.map((row) => frame.sources[row] ?? ''))) as F;
}

export function stackFrames(parts: readonly Frame[]): Frame {
  if (parts[0].kind === 'table') return stackRows(parts as Table[]);
  return photosOf((parts as Photos[]).flatMap((part) => part.sources));
}

export function pickColumns(table: Table, columns: readonly number[]): Table {
  if (columns.length === table.cols && columns.every((column, place) => column === place)) return table;
  const { names, axis } = table;
  const data = native.pickColumns(table, Uint32Array.from(columns));
  return tableOf(
    data,
    columns.map((column) => names[column]),
    axis && columns.map((column) => axis[column]),
  );
}

export function pickNamed(table: Table, names: readonly string[]): Table {
  const places = new Map(table.names.map((name, column) => [name, column]));
  return pickColumns(
    table,
    names.map((name) => places.get(name) ?? -1),
  );
}

/** The same frame in memory that workers read without a copy. */
export function shared<F extends Frame>(frame: F): F {
  if (frame.kind === 'photos') {
    return photosOf(frame.sources.map((source) => (typeof source === 'string' ? source : sharedBytes(source)))) as F;
  }
  return { ...frame, data: new Float64Array(sharedBytes(frame.data).buffer) };
}

export function sharedBytes(view: ArrayBufferView): Uint8Array {
  const bytes = new Uint8Array(new SharedArrayBuffer(view.byteLength));
  bytes.set(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  return bytes;
}
