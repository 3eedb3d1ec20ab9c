// Samples given one at a time, or as a Dataset, brought to the inputs that a model needs.
import { isList, type Vector } from '../kernels/matrix.js';
import { type Fault, fail, faultOf, within } from '../support/errors.js';
import { sameItems } from '../support/lists.js';
import { folded, listed } from '../support/text.js';
import { locateBands, type Placement, regridded } from './axis.js';
import { encodeCell } from './categories.js';
import { cubeMean } from './cube/cube.js';
import type { Background, CubeSource, Origin } from './cube/source.js';
import type { Dataset } from './dataset.js';
import { isCubeFile } from './file-kind.js';
import { type PhotoSource, pickColumns, type Table } from './frame.js';
import {
  type FeaturesSpec,
  findInput,
  type Input,
  type InputSpec,
  inputTable,
  type SpectrumSpec,
  USUAL_NAME,
} from './inputs.js';
import type { Samples } from './samples.js';
import { checkQuantity } from './scale.js';
import { calibrator, checkReferences, onAxis, type References, type SpectrumSource } from './spectrum.js';

/** Features in the model's order, or by name. */
export type FeatureValues = ArrayLike<number | string> | Record<string, number | string>;

/** A value for each of the model's inputs, under the input's name. */
export interface Sample extends References {
  id?: string | number;
  spectrum?: SpectrumSource;
  photo?: PhotoSource;
  /** The path of an ENVI cube, in place of `spectrum`. */
  cube?: string;
  background?: Background;
  sensor?: FeatureValues;
  [input: string]: unknown;
}

/** A sample's values, as a model's inputs need them. */
export interface CapturedSample {
  id: string;
  values: (Float64Array | PhotoSource)[];
  /** For each input that is the mean of a cube. */
  origins?: (Origin | undefined)[];
  fault?: Fault;
  /** Whether its values have yet to be checked for being numbers. */
  isUnchecked?: boolean;
}

/** The values of a model's only input, if the sample holds them just as they are needed. */
export type Shortcut = (sample: Sample) => Float64Array | undefined;

/** The values may be the caller's own arrays, and so must be packed before the caller runs again. */
export function borrowSample(
  specs: InputSpec[],
  sample: Sample,
  position: number,
  shortcut?: Shortcut,
): CapturedSample {
  const captured: CapturedSample = { id: `${position}`, values: [] };
  try {
    const id = sample?.id ?? (typeof sample?.photo === 'string' ? sample.photo : sample?.cube);
    if (id !== undefined && id !== null) captured.id = String(id);
    const ready = shortcut?.(sample);
    if (ready) return { id: captured.id, values: [ready], isUnchecked: true };
    captured.values = specs.map((spec, index) => {
      const cube = cubeIn(spec, specs, sample);
      if (!cube) return inputOf(spec, specs, sample);
      captured.origins ??= specs.map(() => undefined);
      captured.origins[index] = { cube };
      return cubeMean(cube, spec as SpectrumSpec);
    });
    return captured;
  } catch (error) {
    return { id: captured.id, values: [], fault: faultOf(error) };
  }
}

/** With its own copy of the values, so that the caller may reuse its arrays. */
export function captureSample(specs: InputSpec[], sample: Sample, position: number): CapturedSample {
  const borrowed = borrowSample(specs, sample, position);
  const values = borrowed.values.map((value) => (value instanceof Float64Array ? new Float64Array(value) : value));
  return { ...borrowed, values };
}

function givenFor(spec: InputSpec, specs: InputSpec[], sample: Sample): unknown {
  const usual = USUAL_NAME[spec.kind];
  const otherwise = spec.kind === 'spectrum' ? sample?.cube : undefined;
  return sample?.[spec.name] ?? (findInput(specs, usual) === spec ? (sample?.[usual] ?? otherwise) : undefined);
}

export function cubePathIn(spec: InputSpec, specs: InputSpec[], sample: Sample): string | undefined {
  const path = spec.kind === 'spectrum' && givenFor(spec, specs, sample);
  return typeof path === 'string' && (path === sample.cube || isCubeFile(path)) ? path : undefined;
}

function cubeIn(spec: InputSpec, specs: InputSpec[], sample: Sample): CubeSource | undefined {
  const path = cubePathIn(spec, specs, sample);
  if (path === undefined) return undefined;
  const [white, dark] = [sample.white, sample.dark].map((reference) =>
    typeof (reference ?? '') === 'string'
      ? ((reference ?? undefined) as string | undefined)
      : fail('INVALID_INPUT', "a cube's references must be paths"),
  );
  return { path, white, dark, background: sample.background };
}

function inputOf(spec: InputSpec, specs: InputSpec[], sample: Sample): Float64Array | PhotoSource {
  const value = givenFor(spec, specs, sample);
  if (value === undefined || value === null)
    fail('MISSING_INPUT', `the sample has no "${spec.name}"; the model needs ${listed(specs.map(({ name }) => name))}`);
  if (spec.kind === 'features') return within(`"${spec.name}"`, () => featureValues(spec, value as FeatureValues));
  if (spec.kind === 'photo') {
    if (value instanceof Uint8Array) return new Uint8Array(value);
    return typeof value === 'string' ? value : fail('BAD_PHOTO', `"${spec.name}" must be a path or a Buffer`);
  }
  const values = onAxis(spec, value as SpectrumSource);
  const own = value as References;
  const references = { white: own.white ?? sample.white ?? undefined, dark: own.dark ?? sample.dark ?? undefined };
  const isPlain = references.white === undefined && references.dark === undefined && spec.references.length === 0;
  if (isPlain) return values;
  const { axis, unit } = value as Exclude<SpectrumSource, Vector | string>;
  // Bare references were measured on the sample's instrument, and so lie on its axis.
  const beside = (reference?: SpectrumSource): SpectrumSource | undefined =>
    axis && isList(reference) && !Buffer.isBuffer(reference) && reference.length === axis.length
      ? { axis, unit, values: reference as Vector }
      : reference;
  return calibrator(spec)(values, { white: beside(references.white), dark: beside(references.dark) });
}

function featureValues(spec: FeaturesSpec, given: FeatureValues): Float64Array {
  const { columns } = spec;
  if (typeof given !== 'object') fail('BAD_CELL', `expected an array or an object of ${listed(columns)}`);
  const cells: ArrayLike<unknown> = isList(given) ? given : columns.map((column) => cellNamed(given, column));
  const values = Float64Array.from(cells, (cell, column) => encodeCell(spec, column, cell));
  if (values.length !== columns.length)
    fail('INVALID_INPUT', `expected ${columns.length} values (${listed(columns)}), and there are ${values.length}`);
  const bad = values.findIndex((value) => !Number.isFinite(value));
  if (bad < 0) return values;
  const cell = typeof cells[bad] === 'string' ? `the text "${cells[bad].slice(0, 40)}"` : String(cells[bad]);
  const names = isList(given) ? '' : `; the sample has ${listed(Object.keys(given)) || 'no field'}`;
  const problem = cells[bad] === undefined ? `missing${names}` : `${cell}, not a number`;
  return fail('BAD_CELL', `"${columns[bad]}" is ${problem}`);
}

/** In any case, as in a table. */
function cellNamed(cells: Record<string, unknown>, column: string): unknown {
  const name = column in cells ? column : Object.keys(cells).find((name) => folded(name) === folded(column));
  return name === undefined ? undefined : cells[name];
}

export function conformDataset(specs: InputSpec[], { samples }: Dataset): Samples {
  const inputs = specs.map((spec): Input => {
    const alike = samples.inputs.filter((input) => input.spec.kind === spec.kind);
    const sameColumns = alike.filter((input) => sameItems(columnsOf(input.spec), columnsOf(spec)));
    const sole = specs.filter(({ kind }) => kind === spec.kind).length === 1 ? alike : [];
    const found = [alike.filter((input) => input.spec.name === spec.name), sameColumns, sole].find(
      (inputs) => inputs.length === 1,
    )?.[0];
    if (!found)
      fail(
        'MISSING_INPUT',
        `the model needs the ${spec.kind} input "${spec.name}", and the dataset has ${listed(samples.inputs.map((input) => `"${input.spec.name}"`))}`,
      );
    if (spec.kind === 'photo') return { spec, frame: found.frame };
    const placement = placementIn(found.spec, spec);
    const { data, cols, categories } = pickColumns(found.frame as Table, placement.places);
    const { origins, pixels } = found.frame as Table;
    if (spec.kind === 'spectrum')
      return {
        spec,
        frame: { ...inputTable(spec, regridded(spec, placement, data)), ...(origins && !pixels && { origins }) },
      };
    // Each dataset numbers its texts in its own way.
    return {
      spec,
      frame: inputTable(
        spec,
        data.map((value, cell) => encodeCell(spec, cell % cols, categories?.[cell % cols]?.[value] ?? value)),
      ),
    };
  });
  return { ...samples, inputs };
}

function columnsOf(spec: InputSpec): (string | number)[] {
  return spec.kind === 'photo' ? [] : spec.kind === 'spectrum' ? spec.axis : spec.columns;
}

function placementIn(given: InputSpec, needed: InputSpec): Placement {
  if (given.kind === 'spectrum' && needed.kind === 'spectrum') {
    checkReferences(needed, given.references, given.background !== undefined);
    checkQuantity(needed, given.quantity);
    // A dataset's bands are already sorted, so the training table's column order says nothing about them.
    const sorted = { ...needed, header: needed.axis, positions: needed.axis.map((_, place) => place) };
    const laidOutAsTraining =
      given.positions.length === given.header.length && given.positions.every((place, band) => place === band);
    return locateBands(laidOutAsTraining && !sameItems(given.axis, needed.axis) ? needed : sorted, {
      header: given.axis,
      unit: given.unit,
    });
  }
  const places = new Map(columnsOf(given).map((column, place) => [folded(String(column)), place]));
  const found = columnsOf(needed).map(
    (column) =>
      places.get(folded(String(column))) ??
      fail('MISSING_COLUMN', `the dataset's input "${given.name}" has no column "${column}"`),
  );
  return { places: found };
}
