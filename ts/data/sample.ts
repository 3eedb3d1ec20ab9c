// Samples given one at a time, or as a Dataset, brought to the inputs that a model needs.
import { isList } from '../kernels/matrix.js';
import { type Fault, fail, faultOf, within } from '../support/errors.js';
import { sameItems } from '../support/lists.js';
import { folded, listed } from '../support/text.js';
import { locateBands, type Placement, regridded } from './axis.js';
import { encodeCell } from './categories.js';
import { cubeMean } from './cube/cube.js';
import type { Background, CubeSource, Origin } from './cube/source.js';
import type { Dataset } from './dataset.js';
import { isCubeFile } from './file-kind.js';
import { type PhotoSource, photosOf, pickColumns, type Table } from './frame.js';
import {
  type FeaturesSpec,
  findInput,
  type Input,
  type InputSpec,
  inputTable,
  type SpectrumSpec,
  USUAL_NAME,
  widthOf,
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

/** A sample's own copy of its values, so that the caller may reuse its arrays. */
export interface CapturedSample {
  id: string;
  values: (Float64Array | PhotoSource)[];
  /** For each input that is the mean of a cube. */
  origins?: (Origin | undefined)[];
  fault?: Fault;
}

export function captureSample(specs: InputSpec[], sample: Sample, position: number): CapturedSample {
  let id = String(position);
  try {
    id = String(sample?.id ?? (typeof sample?.photo === 'string' ? sample.photo : (sample?.cube ?? position)));
    const cubes = specs.map((spec) => cubeIn(spec, specs, sample));
    const values = specs.map((spec, index) =>
      cubes[index] ? cubeMean(cubes[index], spec as SpectrumSpec) : captureInput(spec, specs, sample),
    );
    return cubes.some(Boolean) ? { id, values, origins: cubes.map((cube) => cube && { cube }) } : { id, values };
  } catch (error) {
    return { id, values: [], fault: faultOf(error) };
  }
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

function captureInput(spec: InputSpec, specs: InputSpec[], sample: Sample): Float64Array | PhotoSource {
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
  calibrator(spec)(values, {
    white: own.white ?? sample.white ?? undefined,
    dark: own.dark ?? sample.dark ?? undefined,
  });
  return values;
}

function featureValues(spec: FeaturesSpec, given: FeatureValues): Float64Array {
  const { columns } = spec;
  const cells: ArrayLike<unknown> = isList(given) ? given : columns.map((column) => given[column]);
  const values = Float64Array.from(cells, (cell, column) => encodeCell(spec, column, cell));
  if (values.length !== columns.length)
    fail('INVALID_INPUT', `expected ${columns.length} values (${listed(columns)}), and there are ${values.length}`);
  const bad = values.findIndex((value) => !Number.isFinite(value));
  return bad < 0 ? values : fail('BAD_CELL', `"${columns[bad]}" is missing or not a number`);
}

export function packSamples(specs: InputSpec[], captured: CapturedSample[]): Samples {
  const inputs = specs.map((spec, index): Input => {
    if (spec.kind === 'photo')
      return { spec, frame: photosOf(captured.map(({ values }) => (values[index] as PhotoSource) ?? '')) };
    const data = new Float64Array(captured.length * widthOf(spec));
    for (const [row, { values }] of captured.entries())
      data.set((values[index] as Float64Array) ?? [], row * widthOf(spec));
    const origins = captured.map((sample) => sample.origins?.[index]);
    return { spec, frame: { ...inputTable(spec, data), ...(origins.some(Boolean) && { origins }) } };
  });
  return {
    ids: captured.map(({ id }) => id),
    places: captured.map(() => ''),
    faults: captured.map(({ fault }) => fault),
    inputs,
    columns: [],
  };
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
