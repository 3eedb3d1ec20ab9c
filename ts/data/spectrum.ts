// One spectrum, from memory or from a file, on its way to an input's axis.
import { isList, toVector, type Vector } from '../kernels/matrix.js';
import { reflectance } from '../kernels/spectra.js';
import { fail, within } from '../support/errors.js';
import { range } from '../support/lists.js';
import { type Bands, locateBands } from './axis.js';
import { CsvFile } from './csv.js';
import type { Reference, SpectrumSpec } from './inputs.js';
import { findSpectralColumns, unitIn } from './spectral-columns.js';

const MOST_BANDS = 100_000;

/** Values with their axis, bare values in the training data's column order, or the path of a file. */
export type SpectrumSource = { axis?: Vector; values: Vector; unit?: string } | Vector | string;

export interface Spectrum extends Bands {
  values: Float64Array;
}

export function readSpectrum(source: SpectrumSource): Spectrum {
  if (source === '') fail('MISSING_INPUT', 'no spectrum file is named');
  if (typeof source === 'string') return readSpectrumFile(source);
  const { axis, values, unit } = (isList(source) ? { values: source } : source) as Exclude<
    SpectrumSource,
    Vector | string
  >;
  const numbers = toVector(values, "a spectrum's values");
  const header = axis ? Array.from(toVector(axis, "a spectrum's axis")) : range(numbers.length);
  if (header.length !== numbers.length)
    fail('BAD_SPECTRUM', `the axis has ${header.length} bands and there are ${numbers.length} values`);
  return { header, values: numbers, unit };
}

/** Two columns (band, value) with or without a header, or a table of one spectrum. */
function readSpectrumFile(path: string): Spectrum {
  const file = new CsvFile(path);
  const twoColumns = file.header.length === 2;
  const [columns] = findSpectralColumns(file.header, new Set());
  const batch = file.firstRows(twoColumns ? MOST_BANDS : 2, { numbers: twoColumns ? [0, 1] : columns?.places });
  if (twoColumns ? batch.lines.length === MOST_BANDS : !columns || batch.lines.length !== 1) {
    fail(
      'BAD_SPECTRUM',
      `${path} must hold one spectrum of under ${MOST_BANDS} bands: two columns (band, value), or one row under wavelength headers`,
    );
  }
  for (const fault of batch.faults)
    fail('BAD_CELL', `${path} line ${batch.lines[fault.row]}: ${file.describeFault(fault)}`);
  if (!twoColumns) return { header: columns.header, unit: columns.unit, values: batch.numbers };
  const top = file.header.map((cell) => Number(cell.replace(',', '.') || Number.NaN));
  const pairs = [...(top.every(Number.isFinite) ? top : []), ...batch.numbers];
  return {
    header: pairs.filter((_, place) => place % 2 === 0),
    values: Float64Array.from(pairs.filter((_, place) => place % 2 === 1)),
    unit: unitIn(file.header[0]),
  };
}

/** A new array with the spectrum's value at each band of `spec`. */
export function onAxis(spec: SpectrumSpec, source: SpectrumSource): Float64Array {
  const spectrum = readSpectrum(source);
  const places = within(typeof source === 'string' ? source : '', () => locateBands(spec, spectrum));
  const values = new Float64Array(places.length);
  for (let band = 0; band < places.length; band++) {
    values[band] = spectrum.values[places[band]];
    if (!Number.isFinite(values[band])) fail('BAD_SPECTRUM', `the value at band ${spec.axis[band]} is not a number`);
  }
  return values;
}

export type References = Partial<Record<Reference, SpectrumSource>>;

export const REFERENCES: readonly Reference[] = ['white', 'dark'];

/** Spectra must be calibrated exactly as the training ones were, or they would be on another scale. */
export function checkReferences(spec: SpectrumSpec, given: readonly Reference[]): void {
  const extra = given.find((name) => !spec.references.includes(name));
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

/** Turns counts into reflectance in place. References change rarely from row to row, so the last of each is kept. */
export function calibrator(spec: SpectrumSpec): (values: Float64Array, references: References) => void {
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
    if (white === undefined) return;
    reflectance(values, read('white', white), dark === undefined ? undefined : read('dark', dark), { out: values });
    const invalid = spec.axis.filter((_, band) => Number.isNaN(values[band]));
    if (invalid.length === 0) return;
    const where =
      invalid.length > 1 ? `${invalid.length} bands from ${invalid[0]} to ${invalid.at(-1)}` : `band ${invalid[0]}`;
    fail(
      'BAD_SPECTRUM',
      `white is not clearly above dark at ${where}; check the references, or train without those bands with --range`,
    );
  };
}
