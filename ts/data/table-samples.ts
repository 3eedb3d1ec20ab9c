// The rows of one table, as samples with the inputs that are asked of it.
import { rowOf } from '../kernels/matrix.js';
import { type Fault, fail, faultAt, faultOf, within } from '../support/errors.js';
import { range } from '../support/lists.js';
import { listed } from '../support/text.js';
import { describeAxis, locateBands, type Placement, regridded } from './axis.js';
import { encodeCell } from './categories.js';
import { cubeMean } from './cube/cube.js';
import { type CubeSource, isLabelImage, type Origin } from './cube/source.js';
import { type Frame, photosOf, pickColumns, tableOf } from './frame.js';
import { type FeaturesSpec, type InputSpec, inputTable, type Reference, type SpectrumSpec } from './inputs.js';
import { type Layout, pathIn } from './layout.js';
import type { CheckedTableOptions } from './options.js';
import type { Samples } from './samples.js';
import {
  type Calibrate,
  calibrator,
  checkNumbers,
  checkReferences,
  placed,
  REFERENCES,
  type References,
  readSpectrum,
} from './spectrum.js';

/** Where a table keeps an input: in columns of numbers, or in the files that one column names. */
export interface Binding {
  spec: InputSpec;
  numbers: number[];
  /** For features with text among them, instead of `numbers`. */
  mixed?: number[];
  pathColumn?: number;
  /** For spectra in columns. */
  placement?: Placement;
}

export interface TablePlan {
  layout: Layout;
  bindings: Binding[];
  /** Columns to read besides the inputs and the roles. */
  notes: number[];
}

export function referencesOf({ paths }: Layout, options: CheckedTableOptions): Reference[] {
  return REFERENCES.filter((name) => options[name] !== undefined || paths[name] !== undefined);
}

/** Fails, saying what the table lacks, if it cannot supply the input. */
export function bind(spec: InputSpec, layout: Layout, options: CheckedTableOptions): Binding {
  const { file, paths, spectra } = layout;
  const lacks = (what: string): never =>
    fail('MISSING_COLUMN', `the input "${spec.name}" needs ${what}; ${file.describeColumns()}`);
  if (spec.kind === 'photo')
    return { spec, numbers: [], pathColumn: paths.photo ?? lacks('a column "photo" of paths') };
  if (spec.kind === 'features') {
    const missing = spec.columns.filter((column) => file.find(column) === undefined);
    if (missing.length > 0) lacks(`the columns ${listed(missing)}`);
    const places = spec.columns.map((column) => file.find(column) as number);
    return spec.categories ? { spec, numbers: [], mixed: places } : { spec, numbers: places };
  }
  const [run] = spectra;
  const placement = run && within(file.path, () => locateBands(spec, { ...run, unit: run.unit ?? options.unit }));
  const binding: Binding = run
    ? { spec, numbers: placement.places.map((place) => run.places[place]), placement }
    : {
        spec,
        numbers: [],
        pathColumn: paths.spectrum ?? lacks('columns headed by wavelengths, or a column "spectrum" or "cube" of paths'),
      };
  within(file.path, () => checkReferences(spec, referencesOf(layout, options), layout.hasCubes && !run));
  return binding;
}

function textColumn(cells: string[], column: number, width: number): string[] {
  const texts = new Array<string>(cells.length / width);
  for (let row = 0; row < texts.length; row++) texts[row] = cells[row * width + column];
  return texts;
}

/** Apart from `textColumn`, since one function for both would box every number. */
function numberColumn(cells: Float64Array, column: number, width: number): number[] {
  const numbers = new Array<number>(cells.length / width);
  for (let row = 0; row < numbers.length; row++) numbers[row] = cells[row * width + column];
  return numbers;
}

/** `firstRow` numbers the rows of a table that has no ids. */
export function* tableSamples(
  plan: TablePlan,
  options: CheckedTableOptions,
  batchRows: number,
  firstRow: number = 1,
): Generator<Samples> {
  const { layout, bindings, notes } = plan;
  const { file, id, roles } = layout;
  const numbers = bindings.flatMap((binding) => binding.numbers);
  const pathColumns = [...bindings.map((binding) => binding.pathColumn), layout.paths.white, layout.paths.dark];
  const mixedColumns = bindings.flatMap(({ mixed = [] }) => mixed);
  const texts = [id, ...roles.values(), ...pathColumns, ...mixedColumns].filter((place) => place !== undefined);
  const textColumns = [...texts, ...notes];
  const calibrators = bindings.map(({ spec }) => (spec.kind === 'spectrum' ? calibrator(spec) : undefined));
  const referenceNames = referencesOf(layout, options);
  let nextRow = firstRow;
  for (const text of file.notes) options.note?.(text);
  for (const { spec, placement } of bindings) {
    const [run] = layout.spectra;
    if (placement?.bands)
      options.note?.(
        `resampled the ${describeAxis(run.header, run.unit)} of ${file.path} to the axis of "${spec.name}"`,
      );
  }

  for (const batch of file.batches(batchRows, { numbers, texts, notes }, options.note)) {
    const rows = range(batch.lines.length);
    const textsOf = (place: number): string[] =>
      textColumn(batch.texts, textColumns.indexOf(place), textColumns.length);
    const numbersOf = (place: number): number[] =>
      numberColumn(batch.textNumbers, textColumns.indexOf(place), textColumns.length);
    const pathsOf = (place: number): string[] => textsOf(place).map((cell) => pathIn(layout, cell));
    const placeOf = file.placesOf(batch.lines);
    const faults: (Fault | undefined)[] = new Array(rows.length).fill(undefined);
    for (const fault of batch.faults) {
      faults[fault.row] = faultAt(placeOf(fault.row), {
        code: fault.column === undefined ? 'BAD_TABLE' : 'BAD_CELL',
        message: file.describeFault(fault),
      });
    }

    const finishSpectra = (spec: SpectrumSpec, index: number, data: Float64Array, files?: string[]): Frame => {
      const [table, calibrate] = [inputTable(spec, data), calibrators[index] as Calibrate];
      const cells = referenceNames.map((name) => (layout.paths[name] === undefined ? [] : pathsOf(layout.paths[name])));
      const target = roles.get(options.target ?? '');
      const targets = target === undefined || !files ? undefined : textsOf(target);
      const origins: Origin[] | undefined =
        files && layout.hasCubes ? new Array(rows.length).fill(undefined) : undefined;
      for (const row of files || referenceNames.length > 0 ? rows.filter((row) => !faults[row]) : []) {
        const references: References = Object.fromEntries(
          referenceNames.map((name, place) => [name, cells[place][row] || (options[name] ?? '')]),
        );
        try {
          if (files && origins) {
            const cell = targets?.[row] ?? '';
            const labels = isLabelImage(cell) ? pathIn(layout, cell) : undefined;
            const cube = { ...references, path: files[row], background: options.background, labels } as CubeSource;
            origins[row] = { cube };
            rowOf(table, row).set(cubeMean(cube, spec, options.note));
            continue;
          }
          if (files) {
            const spectrum = readSpectrum(files[row]);
            // The row keeps the values of a file with bad ones, so that training can see if they are all at the ends.
            within(files[row], () => {
              rowOf(table, row).set(placed(spec, spectrum, options.unit));
              checkNumbers(spec, rowOf(table, row));
            });
          }
          rowOf(table, row).set(calibrate(rowOf(table, row), references));
        } catch (error) {
          faults[row] = faultAt(placeOf(row), faultOf(error));
        }
      }
      return origins ? { ...table, origins } : table;
    };
    const encodeMixed = (spec: FeaturesSpec, mixed: number[]): Frame => {
      const data = new Float64Array(rows.length * mixed.length);
      for (const [column, place] of mixed.entries()) {
        for (const [row, cell] of (spec.categories?.[column] ? textsOf(place) : numbersOf(place)).entries()) {
          data[row * mixed.length + column] = encodeCell(spec, column, cell);
          if (Number.isNaN(data[row * mixed.length + column]))
            faults[row] ??= {
              code: 'BAD_CELL',
              message: `${placeOf(row)}: column "${file.header[place]}" is blank or not a number; correct it or remove the row`,
            };
        }
      }
      return inputTable(spec, data);
    };
    let offset = 0;
    const inputs = bindings.map(({ spec, numbers: own, mixed, pathColumn, placement }, index) => {
      if (mixed && spec.kind === 'features') return { spec, frame: encodeMixed(spec, mixed) };
      const files = pathColumn === undefined ? undefined : pathsOf(pathColumn);
      if (spec.kind === 'photo') return { spec, frame: photosOf(files ?? []) };
      if (files && spec.kind === 'spectrum')
        return { spec, frame: finishSpectra(spec, index, new Float64Array(rows.length * spec.axis.length), files) };
      const { data } = pickColumns(
        tableOf(
          batch.numbers,
          numbers.map(() => ''),
        ),
        own.map((_, column) => offset + column),
      );
      offset += own.length;
      if (spec.kind === 'features') return { spec, frame: inputTable(spec, data) };
      return { spec, frame: finishSpectra(spec, index, regridded(spec, placement as Placement, data)) };
    });

    const named = [...roles, ...notes.map((place): [string, number] => [file.header[place], place])];
    yield {
      ids: id === undefined ? rows.map((row) => String(nextRow + row)) : textsOf(id),
      placeOf,
      faults,
      inputs,
      columns: named.map(([name, place]) => ({
        name,
        placeOf,
        texts: textsOf(place),
        numbers: numbersOf(place),
      })),
    };
    nextRow += rows.length;
  }
}
