import { z } from 'zod';
import { isList, type MatrixLike, rowOf, stackRows, toMatrix, toVector, type Vector } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { checked } from '../support/checked.js';
import { fail, within } from '../support/errors.js';
import { range } from '../support/lists.js';
import { type AxisOptions, spectrumSpec } from './axis.js';
import { encodeCell, featuresSpec } from './categories.js';
import { cubeBands, cubeMean } from './cube/cube.js';
import { type CubeSource, isLabelImage, type Origin } from './cube/source.js';
import { Dataset } from './dataset.js';
import { type PhotoSource, photosOf, pickColumns, tableOf } from './frame.js';
import { type GradeRule, gradingOf } from './grading.js';
import { type Input, inputTable, USUAL_NAME } from './inputs.js';
import { axisOptions, targetOptions } from './options.js';
import { withoutPadding } from './padding.js';
import { byRowNumber } from './places.js';
import type { Column } from './samples.js';
import { calibrator, REFERENCES, type References } from './spectrum.js';
import type { Task } from './target.js';

type Cells = ArrayLike<string | number | boolean | null | undefined>;

export interface SpectraInput extends References {
  axis?: Vector;
  values: MatrixLike;
  unit?: 'nm' | 'cm-1';
}

export interface FeaturesInput {
  names?: string[];
  /** Rows may hold text, such as a breed, in some columns. */
  values: MatrixLike | readonly (readonly (string | number)[])[];
}

export interface DatasetSource extends AxisOptions {
  /** Spectra have an `axis` or the name `spectrum`; photos are paths or Buffers; `cube` is paths; any other matrix is features. */
  inputs: Record<string, SpectraInput | FeaturesInput | MatrixLike | readonly PhotoSource[] | Cubes>;
  target?: Cells;
  id?: Cells;
  /** Rows with one value stay in one fold. `'none'` turns off the search for groups. */
  group?: Cells | 'none';
  /** Rows with one value are scans of one specimen, and give one result. */
  specimen?: Cells;
  /** Makes ordered grades of a numeric target. */
  cut?: number[];
  /** The same, saying on which side of each cut an equal value falls. */
  gradeRule?: GradeRule;
  task?: Task;
  /** The classes, in their order. */
  classes?: (string | number)[];
}

const cells = z.custom<Cells>(isList, 'expected an array');

const sourceSchema = z.strictObject({
  inputs: z.record(
    z.string(),
    z.custom<DatasetSource['inputs'][string]>(
      (value) => typeof value === 'object' && value !== null,
      'expected spectra, photos or a matrix',
    ),
  ),
  target: cells.optional(),
  id: cells.optional(),
  specimen: cells.optional(),
  group: z.union([z.literal('none'), cells], 'expected an array, or "none"').optional(),
  ...axisOptions,
  ...targetOptions,
});

/** Numbers are copied; photo Buffers are not. */
export function createDataset(given: DatasetSource): Dataset {
  const source = checked(sourceSchema, given, 'INVALID_OPTION', 'dataset');
  const notes: string[] = [];
  const inputs = Object.entries(source.inputs).map(([name, values]) =>
    within(`input "${name}"`, () =>
      name === 'cube' && areCubes(values)
        ? cubeInput(values, source)
        : readInput(name, values as MatrixLike, source, notes),
    ),
  );
  const size =
    inputs[0]?.frame.rows ?? fail('MISSING_INPUT', 'dataset.inputs is empty; give it spectra, photos or features');
  if (size === 0) fail('TOO_FEW_ROWS', `input "${inputs[0].spec.name}" has no rows`);
  const checkSize = (what: string, count: number): void => {
    if (count !== size)
      fail('INVALID_INPUT', `${what} has ${count} rows where input "${inputs[0].spec.name}" has ${size}`);
  };
  for (const { spec, frame } of inputs) checkSize(`input "${spec.name}"`, frame.rows);

  const column = (name: string, values: Cells | undefined): Column[] => {
    if (values === undefined || values === 'none') return [];
    checkSize(name, values.length);
    const texts = Array.from(values, (value) => (Number.isNaN(value) ? '' : String(value ?? '').trim()));
    return [{ name, placeOf: byRowNumber, texts, numbers: texts.map((text) => Number(text || Number.NaN)) }];
  };
  const ids = column('id', source.id)[0]?.texts ?? range(size).map((row) => String(row + 1));
  const samples = {
    ids,
    placeOf: byRowNumber,
    faults: ids.map(() => undefined),
    inputs,
    columns: [
      ...column('target', source.target),
      ...column('group', source.group),
      ...column('specimen', source.specimen),
    ],
  };
  const group = source.group && [source.group === 'none' ? 'none' : 'group'];
  const target = source.target && 'target';
  const dataset = new Dataset(
    samples,
    { target, group, specimen: source.specimen && ['specimen'], grading: gradingOf({ ...source, target }) },
    source,
  );
  dataset.notes.push(...notes);
  return dataset;
}

type Cubes = readonly (string | Omit<CubeSource, 'labels'>)[];

function areCubes(given: unknown): given is Cubes {
  return Array.isArray(given) && given.length > 0 && given.every((cube) => typeof (cube?.path ?? cube) === 'string');
}

function cubeInput(given: Cubes, options: AxisOptions & { target?: Cells }): Input {
  const origins = given.map((cube, row) => {
    const cell = String(options.target?.[row]);
    return {
      cube: { ...(typeof cube === 'string' ? { path: cube } : cube), labels: isLabelImage(cell) ? cell : undefined },
    };
  });
  const [{ cube: first }] = origins as Origin[];
  const references = REFERENCES.filter((reference) => first[reference] !== undefined);
  const spec = {
    ...spectrumSpec(USUAL_NAME.spectrum, cubeBands(first), references, options),
    background: first.background ?? 'auto',
  };
  return { spec, frame: { ...stackRows(origins.map(({ cube }) => inputTable(spec, cubeMean(cube, spec)))), origins } };
}

function readInput(
  name: string,
  given: Exclude<DatasetSource['inputs'][string], Cubes>,
  options: AxisOptions,
  notes: string[],
): Input {
  const isPhoto = (value: unknown): boolean =>
    typeof value === 'string' || (name === USUAL_NAME.photo ? value instanceof Uint8Array : Buffer.isBuffer(value));
  if (Array.isArray(given) && (name === USUAL_NAME.photo || isPhoto(given[0]))) {
    const stray = given.findIndex((value) => !isPhoto(value));
    if (stray >= 0) fail('BAD_PHOTO', `row ${stray + 1} is neither a path nor a Buffer`);
    return { spec: { kind: 'photo', name }, frame: photosOf([...given]) };
  }
  const input = (!isList(given) && 'values' in given ? given : { values: given }) as SpectraInput & {
    names?: string[];
    shape?: number[];
  };
  const labels = input.axis ?? input.names;
  const matrix = toMatrix(
    input.shape ? { data: input.values as Vector, shape: input.shape } : input.values,
    'values',
    labels?.length,
  );
  if (labels && labels.length !== matrix.cols)
    fail(
      'INVALID_INPUT',
      `the rows have ${matrix.cols} values and the ${input.axis ? 'axis' : 'names'} ${labels.length}`,
    );
  const whole = tableOf(matrix.data.slice(), range(matrix.cols).map(String));

  if (!input.axis && name !== USUAL_NAME.spectrum) {
    const columns = input.names ?? whole.names;
    if (new Set(columns).size < columns.length) fail('INVALID_INPUT', 'two columns have the same name');
    const rows: unknown[][] = Array.isArray(input.values) && Array.isArray(input.values[0]) ? input.values : [];
    const isText = (column: number): boolean =>
      rows.length > 0 &&
      rows.every((row) => typeof row[column] === 'string') &&
      rows.some((row) => Number.isNaN(Number(row[column])));
    const spec = featuresSpec(
      name,
      [...columns],
      columns.map((_, column) => (isText(column) ? rows.map((row) => row[column] as string) : null)),
    );
    const data = spec.categories
      ? Float64Array.from(rows.flatMap((row) => row.map((cell, column) => encodeCell(spec, column, cell))))
      : whole.data;
    return finite({ spec, frame: inputTable(spec, data) }, columns);
  }
  const header = input.axis ? Array.from(toVector(input.axis, 'axis')) : range(matrix.cols);
  const full = spectrumSpec(
    name,
    { header, unit: input.unit },
    REFERENCES.filter((reference) => input[reference] !== undefined),
    options,
  );
  const trimmed = withoutPadding(full, pickColumns(whole, full.positions));
  if (trimmed) notes.push(trimmed.note);
  const spec = trimmed?.spec ?? full;
  const frame = inputTable(spec, pickColumns(whole, spec.positions).data);
  finite({ spec, frame }, spec.axis);
  const calibrate = calibrator(spec);
  for (const row of spec.references.length > 0 ? range(frame.rows) : [])
    rowOf(frame, row).set(calibrate(rowOf(frame, row), input));
  return { spec, frame };
}

function finite(input: Input & { frame: { kind: 'table' } }, columns: readonly (string | number)[]): Input {
  for (const row of native.nonFiniteRows(input.frame)) {
    const column = rowOf(input.frame, row).findIndex((value) => !Number.isFinite(value));
    fail('BAD_CELL', `row ${row + 1}, column ${columns[column]} is not a number`);
  }
  return input;
}
