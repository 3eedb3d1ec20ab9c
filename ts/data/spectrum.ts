// One spectrum, from memory or from a file, on its way to an input's axis.
import { isList, toArray, toVector, type Vector } from '../kernels/matrix.js';
import { reflectance } from '../kernels/spectra.js';
import { native } from '../native/addon.js';
import { fail, within } from '../support/errors.js';
import { range, sameItems } from '../support/lists.js';
import { type Bands, locateBands, type Placement, regridded } from './axis.js';
import type { Reference, SpectrumSpec } from './inputs.js';
import { checkQuantity } from './scale.js';
import { readSpectrumBytes, readSpectrumFile, type Spectrum } from './spectrum-file.js';

/** From here, a call into Rust checks a spectrum sooner than a loop does. */
const MANY_BANDS = 200;

/** Values with their axis, bare values in the training data's column order, or a file's path or Buffer. */
export type SpectrumSource = { axis?: Vector; values: Vector; unit?: string } | Vector | string;

// Each gives the same array while it can, so that `placed` need not compare it.
let lastNumbers: number[] = [];
let lastHeader: number[] = [];

function bandNumbers(count: number): number[] {
  if (lastNumbers.length !== count) lastNumbers = range(count);
  return lastNumbers;
}

function headerOf(axis: Vector): number[] {
  let band = isList(axis) && axis.length === lastHeader.length ? 0 : -1;
  while (band >= 0 && band < axis.length && axis[band] === lastHeader[band]) band++;
  if (band !== axis.length) lastHeader = toArray(toVector(axis, "a spectrum's axis"));
  return lastHeader;
}

export function readSpectrum(source: SpectrumSource): Spectrum {
  if (source === '') fail('MISSING_INPUT', 'no spectrum file is named');
  if (typeof source === 'string') return readSpectrumFile(source);
  if (Buffer.isBuffer(source)) return readSpectrumBytes(source);
  const { axis, values, unit } = (isList(source) ? { values: source } : source) as Exclude<
    SpectrumSource,
    Vector | string
  >;
  const numbers = toVector(values, "a spectrum's values");
  const header = axis ? headerOf(axis) : bandNumbers(numbers.length);
  if (header.length !== numbers.length)
    fail('BAD_SPECTRUM', `the axis has ${header.length} bands and there are ${numbers.length} values`);
  return { header, values: numbers, unit };
}

/** Spectra that come one at a time mostly share an axis. */
const lastPlacements = new WeakMap<SpectrumSpec, Bands & { placement: Placement; takesAll: boolean }>();

/** The spectrum's value at each band of `spec`, or NaN; perhaps in its own array. `unit` is for a spectrum that states none. */
export function placed(spec: SpectrumSpec, spectrum: Spectrum, unit?: string): Float64Array {
  checkQuantity(spec, spectrum.quantity);
  const given = { header: spectrum.header, unit: spectrum.unit ?? unit };
  let last = lastPlacements.get(spec);
  if (!last || last.unit !== given.unit || !sameItems(last.header, given.header)) {
    const placement = locateBands(spec, given);
    last = { ...given, placement, takesAll: sameItems(placement.places, range(given.header.length)) };
    lastPlacements.set(spec, last);
  }
  if (last.takesAll) return regridded(spec, last.placement, spectrum.values);
  const { places } = last.placement;
  const values = new Float64Array(places.length);
  for (let band = 0; band < places.length; band++) values[band] = spectrum.values[places[band]];
  return regridded(spec, last.placement, values);
}

export function checkNumbers(spec: SpectrumSpec, values: Float64Array): Float64Array {
  if (values.length > MANY_BANDS && native.allFinite(values)) return values;
  for (let band = 0; band < values.length; band++)
    if (!Number.isFinite(values[band])) fail('BAD_SPECTRUM', `the value at band ${spec.axis[band]} is not a number`);
  return values;
}

export function onAxis(spec: SpectrumSpec, source: SpectrumSource): Float64Array {
  const spectrum = readSpectrum(source);
  if (typeof source !== 'string') return checkNumbers(spec, placed(spec, spectrum));
  return within(source, () => checkNumbers(spec, placed(spec, spectrum)));
}

export type References = Partial<Record<Reference, SpectrumSource>>;

export const REFERENCES: readonly Reference[] = ['white', 'dark'];

/**
 * Spectra must be calibrated exactly as the training ones were, or they would be on another scale. A raw cube may
 * bring references to a model of finished spectra.
 */
export function checkReferences(spec: SpectrumSpec, given: readonly Reference[], isCube: boolean = false): void {
  const extra = !isCube && given.find((name) => !spec.references.includes(name));
  if (extra)
    fail(
      'INVALID_INPUT',
      `"${spec.name}" was trained without a ${extra} reference and is given one; leave it out, or train with it`,
    );
  const missing = [...spec.references, ...(given.includes('dark') ? ['white' as const] : [])].find(
    (name) => !given.includes(name),
  );
  if (missing)
    fail(
      'MISSING_INPUT',
      `"${spec.name}" needs its ${missing} reference; give it with --${missing}, or in a column or field named "${missing}"`,
    );
}

/** Turns counts into reflectance. Without references, the values stay as they are. */
export type Calibrate = (values: Float64Array, references: References) => Float64Array;

/** References change rarely from row to row, so the last of each is kept. */
export function calibrator(spec: SpectrumSpec): Calibrate {
  const last = new Map<Reference, [SpectrumSource, Float64Array]>();
  const read = (name: Reference, source: SpectrumSource): Float64Array => {
    if (last.get(name)?.[0] !== source)
      last.set(name, [source, within(`the ${name} reference`, () => onAxis(spec, source))]);
    return (last.get(name) as [SpectrumSource, Float64Array])[1];
  };
  return (values, references) => {
    checkReferences(
      spec,
      REFERENCES.filter((name) => references[name] !== undefined),
    );
    const { white, dark } = references;
    if (white === undefined) return values;
    const { data } = reflectance(values, read('white', white), dark === undefined ? undefined : read('dark', dark));
    const invalid = spec.axis.filter((_, band) => Number.isNaN(data[band]));
    if (invalid.length === 0) return data;
    const where =
      invalid.length > 1 ? `${invalid.length} bands from ${invalid[0]} to ${invalid.at(-1)}` : `band ${invalid[0]}`;
    return fail(
      'BAD_SPECTRUM',
      `white is not clearly above dark at ${where}; check the references, or train without those bands with --range`,
    );
  };
}
