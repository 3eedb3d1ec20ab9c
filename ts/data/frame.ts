import { type Matrix, sideBySide, stackRows, takeRows } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { sameItems } from '../support/lists.js';
import type { Origin, Patches } from './cube/source.js';
import type { SpectrumSpec } from './inputs.js';

/** Numbers with named columns. Spectra also have an ascending axis. */
export interface Table extends Matrix {
  kind: 'table';
  names: string[];
  axis?: number[];
  /** For a text column, the texts that its values are the places of; -1 is a text unseen in training. */
  categories?: (string[] | null)[];
  /** For rows that come from cubes. */
  origins?: (Origin | undefined)[];
  /** When the rows are single pixels, the input that they were read for. */
  pixels?: SpectrumSpec;
  patches?: Patches;
}

/** A path, or the bytes of an image file. */
export type PhotoSource = string | Uint8Array;

export interface Photos {
  kind: 'photos';
  rows: number;
  sources: PhotoSource[];
  /** For messages: the paths that bytes were read from, on another machine. */
  names?: (string | undefined)[];
}

/** One input's values for some samples, as plain data. */
export type Frame = Table | Photos;

export function tableOf(data: Float64Array, names: string[], axis?: number[]): Table {
  return { kind: 'table', data, rows: data.length / names.length, cols: names.length, names, axis };
}

export function photosOf(sources: PhotoSource[]): Photos {
  return { kind: 'photos', rows: sources.length, sources };
}

/** What a table knows of these rows besides their values. */
export function attachmentsOf(
  { origins, patches }: Table,
  rows: readonly number[],
): Pick<Table, 'origins' | 'patches'> {
  return {
    ...(origins && { origins: rows.map((row) => origins[row]) }),
    ...(patches && { patches: { ...patches, of: Uint32Array.from(rows, (row) => patches.of[row]) } }),
  };
}

/** Row -1 gives an empty row. */
export function takeFrame<F extends Frame>(frame: F, rows: readonly number[]): F {
  if (frame.kind === 'photos') return photosOf(rows.map((row) => frame.sources[row] ?? '')) as F;
  return { ...takeRows(frame, rows), ...attachmentsOf(frame, rows) } as F;
}

export function stackFrames(parts: readonly Frame[]): Frame {
  if (parts[0].kind === 'photos') return photosOf((parts as Photos[]).flatMap((part) => part.sources));
  const tables = parts as Table[];
  if (!tables.some(({ origins }) => origins)) return stackRows(tables);
  return {
    ...stackRows(tables),
    origins: tables.flatMap(({ origins, rows }) => origins ?? Array.from({ length: rows }, () => undefined)),
  };
}

export function pickColumns(table: Table, columns: readonly number[]): Table {
  if (columns.length === table.cols && columns.every((column, place) => column === place)) return table;
  const pick = <Item>(items: Item[]): Item[] => columns.map((column) => items[column]);
  const picked = tableOf(
    native.pickColumns(table, Uint32Array.from(columns)),
    pick(table.names),
    table.axis && pick(table.axis),
  );
  return table.categories ? { ...picked, categories: pick(table.categories) } : picked;
}

export function joinTables(tables: readonly Table[]): Table {
  if (tables.length === 1) return tables[0];
  const categories = tables.flatMap((table) => table.categories ?? table.names.map(() => null));
  return {
    ...tableOf(
      sideBySide(tables).data,
      tables.flatMap(({ names }) => names),
    ),
    categories,
  };
}

export function pickNamed(table: Table, names: readonly string[]): Table {
  if (sameItems(table.names, names)) return table;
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
