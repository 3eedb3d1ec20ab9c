import { native } from '../native/addon.js';
import { fail } from '../support/errors.js';
import { range, sameItems } from '../support/lists.js';
import type { Quantity, Reference, SpectrumSpec } from './inputs.js';

/** Two bands are the same when they differ by less than this share of the spacing, as rounded headers do. */
const SAME_BAND = 0.1;
/** No spectrometer for food reaches this many nm, so an axis that does is in cm-1. */
const MOST_NANOMETRES = 3400;
/** A step this many times those around it is a hole in the axis, which no curve can bridge. */
const HOLE = 4;
/** A grid with fewer steps than this over the model's range has lost the spectrum's shape. */
const FEWEST_STEPS = 8;
/** An axis this many times as wide as the model's is another instrument's. */
const FAR_WIDER = 1.5;
const NUMBER = String.raw`\s*\d+(?:\.\d+)?\s*`;

export const SPAN_PATTERN: RegExp = new RegExp(`^${NUMBER}:${NUMBER}$`);
export const RANGES_PATTERN: RegExp = new RegExp(`^${NUMBER}:${NUMBER}(?:,${NUMBER}:${NUMBER})*$`);

/** The numbers that head some spectra. */
export interface Bands {
  header: number[];
  unit?: string;
  quantity?: Quantity;
}

export function isIndex(header: readonly number[]): boolean {
  return (header[0] === 0 || header[0] === 1) && header.every((value, place) => value === header[0] + place);
}

export function describeAxis(axis: readonly number[], unit?: string): string {
  if (isIndex(axis)) return `${axis.length} numbered bands`;
  const [low, high] = endsOf(axis).map(rounded);
  return `${axis.length} bands from ${low} to ${high}${unit ? ` ${unit}` : ''}`;
}

function endsOf(axis: readonly number[]): [low: number, high: number] {
  return [axis.reduce((a, b) => Math.min(a, b), Infinity), axis.reduce((a, b) => Math.max(a, b), -Infinity)];
}

function rounded(band: number): number {
  return Number(band.toPrecision(7));
}

/** The distance from a band of an ascending axis to the nearest other. */
function spacingAt(axis: readonly number[], place: number): number {
  return Math.min(axis[place] - (axis[place - 1] ?? -Infinity), (axis[place + 1] ?? Infinity) - axis[place]);
}

/** The places of the bands within `ranges`, such as `900:1350,1400:1600`. */
export function bandsWithin(axis: readonly number[], ranges: string): number[] {
  const spans = ranges.split(',').map((span) =>
    span
      .split(':')
      .map(Number)
      .sort((a, b) => a - b),
  );
  const empty = spans.find(([low, high]) => !axis.some((band) => band >= low && band <= high));
  if (empty) fail('AXIS_MISMATCH', `the range ${empty.join(':')} holds none of the ${describeAxis(axis)}`);
  return range(axis.length).filter((place) => spans.some(([low, high]) => axis[place] >= low && axis[place] <= high));
}

export interface AxisOptions {
  /** `FIRST:LAST`: an evenly spaced axis in place of the headers. */
  axis?: string;
  unit?: string;
  range?: string;
}

export function spectrumSpec(
  name: string,
  { header, unit, quantity }: Bands,
  references: Reference[],
  options: AxisOptions,
): SpectrumSpec {
  const [first, last] = options.axis?.split(':').map(Number) ?? [];
  const bands = options.axis
    ? header.map((_, place) => Number((first + (place * (last - first)) / (header.length - 1)).toPrecision(12)))
    : header;
  if (bands.length < 2 || !bands.every(Number.isFinite))
    fail('AXIS_MISMATCH', 'an axis needs at least 2 bands, each a finite number');
  const positions = (options.range ? bandsWithin(bands, options.range) : range(bands.length)).sort(
    (a, b) => bands[a] - bands[b],
  );
  const axis = positions.map((place) => bands[place]);
  const twice = axis.find((band, place) => band === axis[place - 1]);
  if (twice !== undefined) fail('AXIS_MISMATCH', `band ${twice} appears twice; remove one of them`);
  return { kind: 'spectrum', name, axis, unit: options.unit ?? unit, header, positions, references, quantity };
}

/** The same input with only the bands from place `first` to before place `end`. */
export function narrowed(spec: SpectrumSpec, first: number, end: number): SpectrumSpec {
  return { ...spec, axis: spec.axis.slice(first, end), positions: spec.positions.slice(first, end) };
}

/** Fails if options given in scoring describe another axis than the one that the model was trained on. */
export function checkAxisOptions(spec: SpectrumSpec, { axis, unit }: AxisOptions): void {
  if (!axis) return;
  const given = spectrumSpec(spec.name, spec, [], { axis });
  const bandAt = new Map(given.positions.map((place, band) => [place, given.axis[band]]));
  const tolerance = (SAME_BAND * (spec.axis[spec.axis.length - 1] - spec.axis[0])) / spec.axis.length;
  const sameBands = spec.positions.every(
    (place, band) => Math.abs((bandAt.get(place) as number) - spec.axis[band]) <= tolerance,
  );
  if (sameBands && (!unit || !spec.unit || unit === spec.unit)) return;
  const described = `--axis ${axis}${unit ? ` --unit ${unit}` : ''}`;
  fail(
    'AXIS_MISMATCH',
    `"${spec.name}" was trained on ${describeAxis(spec.axis, spec.unit)}, which ${described} contradicts; head the columns with their wavelengths instead`,
  );
}

function unitOf(axis: readonly number[], stated: string | undefined): string | undefined {
  return stated ?? (axis.some((band) => band > MOST_NANOMETRES) ? 'cm-1' : undefined);
}

/** The given bands in the unit of `spec`. Where only one side's unit is known, they are converted if nothing else fits. */
function inUnitOf(spec: SpectrumSpec, { header, unit }: Bands): number[] {
  const [[low, high], [first, last]] = [endsOf(spec.axis), endsOf(header)];
  const [own, other] = [unitOf(spec.axis, spec.unit), unitOf(header, unit)];
  // Bands in µm are read as nm where their unit is stated, and as they stand where it is not.
  if (!own && other === 'nm' && first > high && first / 1000 < high && last / 1000 > low)
    return header.map((band) => Number((band / 1000).toPrecision(12)));
  const onlyFitsConverted = (first > high || last < low) && 1e7 / last < high && 1e7 / first > low;
  const converts = own && other ? own !== other : (own ?? other) && onlyFitsConverted;
  return converts ? header.map((band) => 1e7 / band) : header;
}

/** The places of the first band of `spec` that `given` covers, and of the one after the last. */
export function coveredBands(spec: SpectrumSpec, given: Bands): [first: number, end: number] {
  const { axis } = spec;
  const [low, high] = endsOf(inUnitOf(spec, given));
  const slack = (place: number): number => SAME_BAND * spacingAt(axis, place);
  return [
    axis.filter((band, place) => band + slack(place) < low).length,
    axis.filter((band, place) => band - slack(place) <= high).length,
  ];
}

/** How to bring spectra to an input's axis. */
export interface Placement {
  /** The given columns to read, in order. */
  places: number[];
  /** Their bands in the input's unit, if they are not the input's own and so must be resampled. */
  bands?: number[];
}

/** Numbered bands, and a bare array's, must be the training data's columns. */
export function locateBands(spec: SpectrumSpec, given: Bands): Placement {
  const { header, unit } = given;
  const { axis } = spec;
  const mismatch = (reason: string): never =>
    fail(
      'AXIS_MISMATCH',
      `"${spec.name}" was trained on ${describeAxis(axis, spec.unit)} and is given ${describeAxis(header, unit)}: ${reason}`,
    );
  if (sameItems(header, spec.header) && (!unit || !spec.unit || unit === spec.unit)) return { places: spec.positions };
  if (
    isIndex(header) ||
    (isIndex(spec.header) && spec.positions.every((place, band) => spec.header[place] === axis[band]))
  ) {
    return header.length === spec.header.length
      ? { places: spec.positions }
      : mismatch(`without wavelengths to match, exactly ${spec.header.length} values are needed`);
  }
  if (header.length < 2 || !header.every(Number.isFinite)) mismatch('it takes 2 or more bands, each a finite number');
  const converted = inUnitOf(spec, given);
  const inUnit = converted === header ? '' : "converted to the model's unit, ";
  const ascending = range(header.length).sort((a, b) => converted[a] - converted[b]);
  const bands = ascending.map((place) => converted[place]);
  const stepAt = (upper: number): number => bands[upper] - bands[upper - 1] || Infinity;

  let upper = 1;
  const uppers = axis.map((band) => {
    while (upper + 1 < bands.length && bands[upper] < band) upper++;
    return upper;
  });
  const nearest = uppers.map((upper, place) => (2 * axis[place] > bands[upper - 1] + bands[upper] ? upper : upper - 1));
  const isOwn = (place: number): boolean =>
    Math.abs(bands[nearest[place]] - axis[place]) <= SAME_BAND * spacingAt(axis, place);
  const others = range(axis.length).filter((place) => !isOwn(place));
  // Mid-infrared wavenumbers and near-infrared wavelengths are the same numbers.
  const [own, other] = [unitOf(axis, spec.unit), unitOf(header, unit)];
  const isFarWider = bands[bands.length - 1] - bands[0] > FAR_WIDER * (axis[axis.length - 1] - axis[0]);
  if (others.length > 0 && isFarWider && converted === header && (own ?? other) === 'cm-1' && own !== other)
    mismatch(`one is in cm-1, and the other could be in nm; ${own ? 'give its unit' : 'train again'} with --unit`);
  for (const place of others) {
    const [band, upper, spacing] = [axis[place], uppers[place], spacingAt(axis, place)];
    const step = bands[upper] - bands[upper - 1];
    const isHole = step > HOLE * Math.max(spacing, Math.min(stepAt(upper - 1), stepAt(upper + 1)));
    const isCoarse = step > HOLE * spacing && step > (axis[axis.length - 1] - axis[0]) / FEWEST_STEPS;
    const beyond = Math.max(bands[0] - band, band - bands[bands.length - 1]);
    if (beyond > (1 + SAME_BAND) * (isHole || isCoarse ? spacing : Math.max(spacing, step)))
      mismatch(
        `${inUnit}they do not reach ${rounded(band)}; measure the whole range, or train with a narrower --range`,
      );
    if (isHole || isCoarse)
      mismatch(`there is no band between ${rounded(bands[upper - 1])} and ${rounded(bands[upper])} to resample from`);
  }
  const around = (place: number): number[] =>
    bands[nearest[place]] === axis[place] ? [nearest[place]] : [uppers[place] - 1, uppers[place]];
  const used = others.length > 0 ? [...new Set(range(axis.length).flatMap(around))].sort((a, b) => a - b) : nearest;
  const twice = used.find((at) => bands[at] === bands[at - 1] || bands[at] === bands[at + 1]);
  if (twice !== undefined) mismatch(`band ${header[ascending[twice]]} appears twice; remove one of them`);
  return {
    places: used.map((at) => ascending[at]),
    bands: others.length > 0 ? used.map((at) => bands[at]) : undefined,
  };
}

/** `data` has rows of the columns that the placement reads. */
export function regridded(spec: SpectrumSpec, { bands }: Placement, data: Float64Array): Float64Array {
  if (!bands) return data;
  return native.resample({ data, cols: bands.length }, Float64Array.from(bands), Float64Array.from(spec.axis));
}
