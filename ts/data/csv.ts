import { statSync } from 'node:fs';
import { callNative, TableReader } from '../native/addon.js';
import type { TableBatch } from '../native/binding.js';
import { fail, messageOf, SpectrogradeError } from '../support/errors.js';
import { unreadable } from '../support/files.js';
import { folded, listed } from '../support/text.js';

export type { TableBatch };

/** Column places. `texts` and `notes` come as text and as numbers; a bad cell in `notes` is never a fault. */
export interface Wanted {
  numbers?: readonly number[];
  texts?: readonly number[];
  notes?: readonly number[];
}

/** A delimited text file, read by the Rust reader. It is open only while `batches` runs. */
export class CsvFile {
  readonly path: string;
  readonly header: string[];
  readonly #known: string[];
  readonly #places: Map<string, number[]> = new Map();

  /** `known` are column names that help to tell the header from a title. */
  constructor(path: string, known: string[] = []) {
    this.path = path;
    this.#known = known;
    try {
      if (!statSync(path).isFile()) throw new Error('it is not a regular file');
    } catch (error) {
      unreadable(path, error);
    }
    const reader = this.#open();
    this.header = reader.header();
    reader.close();
    for (const [place, name] of this.header.entries()) {
      const places = this.#places.get(folded(name));
      if (places) places.push(place);
      else this.#places.set(folded(name), [place]);
    }
  }

  /** The column of this name: in any case, unless that leaves a choice. */
  find(name: string): number | undefined {
    const alike = this.#places.get(folded(name)) ?? [];
    const matches = alike.length > 1 ? alike.filter((place) => this.header[place] === name) : alike;
    if (alike.length > 0 && matches.length !== 1)
      fail('BAD_TABLE', `${this.path} has ${alike.length} columns named "${name}"; rename all but one`);
    return matches[0];
  }

  describeColumns(): string {
    return `${this.path} has ${listed(
      this.header.map((name) => `"${name}"`),
      8,
    )}`;
  }

  *batches(rows: number, wanted: Wanted): Generator<TableBatch> {
    const [numbers, texts, notes] = [wanted.numbers, wanted.texts, wanted.notes].map((places) =>
      Uint32Array.from(places ?? []),
    );
    const reader = this.#open();
    try {
      for (;;) {
        const batch = this.#named(() => reader.read(rows, numbers, texts, notes));
        if (batch.lines.length === 0) return;
        yield batch;
      }
    } finally {
      reader.close();
    }
  }

  firstRows(rows: number, wanted: Wanted): TableBatch {
    for (const batch of this.batches(rows, wanted)) return batch;
    return { lines: [], numbers: new Float64Array(), texts: [], textNumbers: new Float64Array(), faults: [] };
  }

  /** What is wrong with a row, for a message that already names its line. */
  describeFault({ column, problem }: TableBatch['faults'][number]): string {
    return column === undefined ? `the row ${problem}` : `column "${this.header[column]}" ${problem}`;
  }

  #open(): InstanceType<typeof TableReader> {
    return this.#named(() => new TableReader(this.path, this.#known));
  }

  #named<Result>(call: () => Result): Result {
    try {
      return callNative(call);
    } catch (error) {
      const code = (error as SpectrogradeError).code === 'INTERNAL' ? 'INTERNAL' : 'BAD_TABLE';
      throw new SpectrogradeError(code, `${this.path}: ${messageOf(error)}`);
    }
  }
}
