import { toArray } from '../kernels/matrix.js';
import { expectLargeArrays } from '../kernels/memory.js';
import { callNative, native, TableReader } from '../native/addon.js';
import type { PackedBatch, Sheet } from '../native/binding.js';
import { fail, messageOf, SpectrogradeError } from '../support/errors.js';
import { lastReading } from '../support/file-stamp.js';
import { splitPart } from '../support/files.js';
import { folded, listed } from '../support/text.js';
import { describeType, isFolder, readLimited, typeOfFile } from './file-kind.js';
import { axisColumn, hasSamplesInColumns, plainlyInRows } from './orientation.js';
import { onLines, type PlaceOf } from './places.js';

const MOST_WORKBOOK_MEGABYTES = 256;
const ROWS_TO_ORIENT = 200;
const LONGEST_NAME_SHOWN = 60;

export type TableBatch = Omit<PackedBatch, 'lines' | 'text' | 'textEnds' | 'textSources'> & {
  lines: number[];
  texts: string[];
};

function unpacked({ lines, text, textEnds, textSources, ...others }: PackedBatch): TableBatch {
  const texts = new Array<string>(textEnds.length);
  for (let cell = 0, start = 0; cell < texts.length; start = textEnds[cell++])
    texts[cell] = textSources[cell] < cell ? texts[textSources[cell]] : text.slice(start, textEnds[cell]);
  return { ...others, lines: toArray(lines), texts };
}

/** `inspect` opens a table twice, and unpacking a sheet is most of reading it. */
const lastSheet = lastReading<Sheet>();

type Reader = InstanceType<typeof TableReader>;

/** Column places. `texts` and `notes` come as text and as numbers; a bad cell in `notes` is never a fault. */
export interface Wanted {
  numbers?: readonly number[];
  texts?: readonly number[];
  notes?: readonly number[];
}

/** A table as the Rust reader gives it, a sample to a row. Delimited text is streamed, and open only while `batches` runs. */
export class CsvFile {
  readonly path: string;
  readonly header: string[];
  /** Of the axis, if a heading such as `Wavelength (nm)` stands before the bands. */
  readonly unit?: string;
  /** The choices that were made in reading it. */
  readonly notes: string[] = [];
  readonly #known: string[];
  /** The reader that found the header, closed. */
  #first: Reader;
  readonly #places: Map<string, number[]> = new Map();
  /** A path, or the text of a sheet or of a table that was turned. */
  #source: string | Uint8Array;
  #lineName = 'line';
  /** Columns left out before the table was turned. */
  #skipped = 0;

  /** `known` are column names, the id's first, that help to tell the header from a title and rows from columns. */
  constructor(path: string, known: string[] = ['id'], samples?: 'rows' | 'columns') {
    this.path = path;
    this.#known = known;
    expectLargeArrays();
    this.#source = this.#sourceOf(path);
    this.#first = this.#using(known, (reader) => reader);
    this.header = this.#first.header();
    // A row of labels, under a row number, is taken for the header.
    const first = axisColumn(
      /^\d{1,2}$/.test(this.header[0]) ? this.#using([], (reader) => reader.header()) : this.header,
    );
    const turned = samples
      ? samples === 'columns'
      : !plainlyInRows(this.header.slice(first), known.slice(1)) && this.#looksTurned(first);
    if (turned) {
      this.#source = this.#using([], (reader) => reader.transposed(first));
      this.#skipped = first;
      this.#lineName = 'column';
      this.notes.push(`${path} has a sample in each column`);
      this.#first = this.#using(known, (reader) => reader);
      this.header = this.#first.header();
      if (!samples) this.#checkAllAreSamples();
    }
    const corner = (turned ? this.header : this.header.slice(0, 1)).findIndex((name) => native.namesAxis(name));
    if (corner >= 0) this.unit = native.unitIn(this.header[corner]) ?? undefined;
    if (corner >= 0 && turned && !this.header.some((name) => folded(name) === 'id')) this.header[corner] = 'id';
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
    const names = this.header.map(
      (name) => `"${name.length > LONGEST_NAME_SHOWN ? `${name.slice(0, LONGEST_NAME_SHOWN)}...` : name}"`,
    );
    const remedy = this.header.some((name) => name.includes('\ufffd'))
      ? '; its header line is not UTF-8 text, so save the table as CSV UTF-8 or as xlsx'
      : '';
    return `${this.path} has ${listed(names, 8)}${remedy}`;
  }

  /** Where samples are in the file. */
  placesOf(lines: number[]): PlaceOf {
    return onLines(`${this.path} ${this.#lineName} `, lines, this.#skipped);
  }

  *batches(rows: number, wanted: Wanted, note?: (text: string) => void): Generator<TableBatch> {
    const [numbers, texts, notes] = [wanted.numbers, wanted.texts, wanted.notes].map((places) =>
      Uint32Array.from(places ?? []),
    );
    const reader = this.#named(() => this.#first.again(this.#source));
    try {
      for (;;) {
        const batch = unpacked(this.#named(() => reader.read(rows, numbers, texts, notes)));
        if (batch.skipped.length > 0) {
          const lines = `${this.path} ${this.#lineName} ${listed(batch.skipped.map((line) => line + this.#skipped))}`;
          note?.(`passed over ${lines}: a total, a row of units or a repeated header is not a sample`);
        }
        if (batch.lines.length === 0) return;
        yield batch;
      }
    } finally {
      reader.close();
    }
  }

  firstRows(rows: number, wanted: Wanted): TableBatch {
    for (const batch of this.batches(rows, wanted)) return batch;
    return {
      lines: [],
      numbers: new Float64Array(),
      texts: [],
      textNumbers: new Float64Array(),
      faults: [],
      skipped: [],
    };
  }

  /** What is wrong with a row, for a message that already names its line. */
  describeFault({ column, problem }: TableBatch['faults'][number]): string {
    return column === undefined ? `the row ${problem}` : `column "${this.header[column]}" ${problem}`;
  }

  /** With samples in columns a known name may head any row, so only the shape can find the top one. */
  #looksTurned(first: number): boolean {
    return this.#using([], (reader) => {
      const top = reader.header().slice(first);
      const { texts } = unpacked(
        reader.read(ROWS_TO_ORIENT, new Uint32Array(), new Uint32Array(), Uint32Array.of(first)),
      );
      return top.length > 0 && hasSamplesInColumns(top, [top[0], ...texts], this.#known.slice(1));
    });
  }

  #checkAllAreSamples(): void {
    const name = this.firstRows(ROWS_TO_ORIENT, { notes: [0] }).texts.find((name) => native.isAuxiliary(name));
    if (name)
      fail(
        'BAD_TABLE',
        `${this.path}: the column "${name}" could be a sample, or a reference, spread or axis; remove it, or pass --samples columns if it is a sample`,
      );
  }

  #sourceOf(path: string): string | Uint8Array {
    const [file, part] = splitPart(path);
    if (isFolder(file))
      fail('UNREADABLE_FILE', `${file} is a folder; "spectrograde table ${file}" makes a table of it`);
    const type = typeOfFile(file);
    if (type.format === 'xlsx') {
      const read = (): Sheet => {
        const workbook = readLimited(file, 'a workbook', MOST_WORKBOOK_MEGABYTES);
        return this.#named(() => native.readSheet(workbook, part));
      };
      const { name, text, others } = lastSheet(file, read, part);
      if (others.length > 0)
        this.notes.push(`read the sheet "${name}" of ${file}, not ${listed(others)}; write ${file}#SHEET for another`);
      this.#lineName = 'row';
      return text;
    }
    const remedy = type.kind === 'unknown' ? '' : '; "spectrograde table FOLDER" makes a table of spectra and photos';
    if (type.format !== 'text')
      fail('BAD_TABLE', `${file} is not a text table or workbook: it is ${describeType(type)}${remedy}`);
    return part === undefined ? file : fail('BAD_TABLE', `${file} is not a workbook, so it has no sheet "${part}"`);
  }

  #using<Result>(known: string[], work: (reader: Reader) => Result): Result {
    const reader = this.#named(() => new TableReader(this.#source, known));
    try {
      return this.#named(() => work(reader));
    } finally {
      reader.close();
    }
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
