import { fail } from '../support/errors.js';
import { range, sameItems } from '../support/lists.js';
import type { Reference, SpectrumSpec } from './inputs.js';

/** Two bands are the same when they differ by less than this share of the spacing, as rounded headers do. */
const SAME_BAND = 0.1;
const NUMBER = String.raw`\s*\d+(?:\.\d+)?\s*`;

export const SPAN_PATTERN: RegExp = new RegExp(`^${NUMBER}:${NUMBER}$`);
export const RANGES_PATTERN: RegExp = new RegExp(`^${NUMBER}:${NUMBER}(?:,${NUMBER}:${NUMBER})*$`);

/** The numbers that head some spectra. */
export interface Bands {
  header: number[];
  unit?: string;
}

export function isIndex(header: readonly number[]): boolean {
  return (header[0] === 0 || header[0] === 1) && header.every((value, place) => value === header[0] + place);
}

export function describeAxis(axis: readonly number[], unit?: string): string {
  if (isIndex(axis)) return `${axis.length} numbered bands`;
  const [low, high] = axis.reduce(
    ([low, high], band) => [Math.min(low, band), Math.max(high, band)],
    [Infinity, -Infinity],
  );
  return `${axis.length} bands from ${low} to ${high}${unit ? ` ${unit}` : ''}`;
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
  { header, unit }: Bands,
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
  return { kind: 'spectrum', name, axis, unit: options.unit ?? unit, header, positions, references };
}

/** Fails if options given in scoring describe another axis than the one that the model was trained on. */
export function checkAxisOptions(spec: SpectrumSpec, { axis, unit }: AxisOptions): void {
  const given = axis ? spectrumSpec(spec.name, spec, [], { axis }) : spec;
  const bandAt = new Map(given.positions.map((place, band) => [place, given.axis[band]]));
  const tolerance = (SAME_BAND * (spec.axis[spec.axis.length - 1] - spec.axis[0])) / spec.axis.length;
  const sameBands = spec.positions.every(
    (place, band) => Math.abs((bandAt.get(place) as number) - spec.axis[band]) <= tolerance,
  );
  if (sameBands && (!unit || !spec.unit || unit === spec.unit)) return;
  const described = [axis && `--axis ${axis}`, unit && `--unit ${unit}`].filter(Boolean).join(' ');
  fail(
    'AXIS_MISMATCH',
    `"${spec.name}" was trained on ${describeAxis(spec.axis, spec.unit)}, which ${described} contradicts; head the columns with their wavelengths instead`,
  );
}

/** Where in `given` each band of `spec` is. Numbered bands, and a bare array's, must be the training data's columns. */
export function locateBands(spec: SpectrumSpec, given: Bands): number[] {
  const { header, unit } = given;
  const mismatch = (reason: string): never =>
    fail(
      'AXIS_MISMATCH',
      `"${spec.name}" was trained on ${describeAxis(spec.axis, spec.unit)} and is given ${describeAxis(header, unit)}: ${reason}`,
    );
  if (unit && spec.unit && unit !== spec.unit) mismatch('convert the axis, or train a model in this unit');
  if (sameItems(header, spec.header)) return spec.positions;
  if (
    isIndex(header) ||
    (isIndex(spec.header) && spec.positions.every((place, band) => spec.header[place] === spec.axis[band]))
  ) {
    return header.length === spec.header.length
      ? spec.positions
      : mismatch(`without wavelengths to match, exactly ${spec.header.length} values are needed`);
  }
  const ascending = range(header.length).sort((a, b) => header[a] - header[b]);
  let next = 0;
  return spec.axis.map((band, place) => {
    const distance = (index: number): number => Math.abs(header[ascending[index]] - band);
    while (next + 1 < ascending.length && distance(next + 1) <= distance(next)) next++;
    const spacing = Math.min(band - (spec.axis[place - 1] ?? -Infinity), (spec.axis[place + 1] ?? Infinity) - band);
    if (!(distance(next) <= SAME_BAND * spacing))
      mismatch(`band ${band} is missing; export the spectra on the training axis, or train on this one`);
    if (header[ascending[next]] === header[ascending[next - 1]])
      mismatch(`band ${band} appears twice; remove one of them`);
    return ascending[next];
  });
}
