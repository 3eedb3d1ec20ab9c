// Spectra on another scale than the training ones: percent for fractions, or reflectance for absorbance.
import { type Matrix, rowOf, takeRows } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { type Fault, fail } from '../support/errors.js';
import { extent, range } from '../support/lists.js';
import { counted } from '../support/text.js';
import type { Input, Quantity, Scale, SpectrumSpec } from './inputs.js';
import type { PlaceOf } from './places.js';
import type { Samples } from './samples.js';

const PROBES = 64;
/** Lamps, distances and packing change the size of a spectrum by less than this factor. */
const OTHER_SIZE = 4;
/** How far below any training spectrum's a negative correlation must be to mean that peaks have become troughs. */
const UPSIDE_DOWN = 0.5;
/** A converted spectrum is like the training ones within this factor of their sizes, and this margin of their likeness. */
const FITS = { size: 1.5, likeness: 0.1 };
/** Two scales lie this far apart, with no spectrum in a gap of that size. Classes of food differ far less. */
const TWO_SCALES = { apart: 50, gap: 20 };
/** Spectra of one kind correlate this well, and their mirror images as badly; this share of the rows must. */
const MIRRORED = { likeness: 0.8, share: 0.9 };

/** No reflectance is far above 1. */
function absorbanceOf(ratio: number): number {
  return ratio < 2 ? -Math.log10(ratio) : Number.NaN;
}

/** What the given values would be, what the model's are, and how to get those from these. */
const CONVERSIONS: [given: string, trained: string, convert: (value: number) => number][] = [
  ['percent', 'fractions', (value) => value / 100],
  ['fractions', 'percent', (value) => value * 100],
  ['reflectance or transmittance', 'absorbance', absorbanceOf],
  ['percent reflectance or transmittance', 'absorbance', (value) => absorbanceOf(value / 100)],
  ['absorbance', 'reflectance or transmittance', (value) => 10 ** -value],
  ['absorbance', 'percent reflectance or transmittance', (value) => 10 ** (2 - value)],
];

export function checkQuantity({ name, quantity: trained }: SpectrumSpec, given: Quantity | undefined): void {
  // Programs label any ratio to a reference as either.
  const isRatio = (quantity: Quantity): boolean => quantity === 'transmittance' || quantity === 'reflectance';
  if (trained && given && trained !== given && !(isRatio(trained) && isRatio(given)))
    fail('BAD_SPECTRUM', `it holds ${given}, and the spectra of "${name}" are ${trained}; export it as ${trained}`);
}

/** Clear of the ends, where noise can outweigh the rest. */
function probesOf(bands: number): Uint32Array {
  const probes = new Uint32Array(Math.min(PROBES, bands));
  for (let probe = 0; probe < probes.length; probe++) probes[probe] = ((probe + 0.5) * bands) / probes.length;
  return probes;
}

interface Measures {
  sizes: Float64Array;
  likenesses: Float64Array;
}

/** Likeness is to the middle row, if there is no profile. */
function measured(spectra: Matrix, profile: number[] = probed(rowOf(spectra, spectra.rows >> 1))): Measures {
  const both = native.sizeAndLikeness(spectra, probesOf(spectra.cols), new Float64Array(profile));
  return { sizes: both.subarray(0, spectra.rows), likenesses: both.subarray(spectra.rows) };
}

function probed(spectrum: Float64Array): number[] {
  return Array.from(probesOf(spectrum.length), (band) => spectrum[band]);
}

/** For each row, how many bands at its ends are padding. */
function paddingOf(spectra: Matrix): Uint32Array {
  const ends = native.padding(spectra, false);
  for (let row = 0; row < spectra.rows; row++) ends[row] += ends[spectra.rows + row];
  return ends.subarray(0, spectra.rows);
}

/** The mean at the probes of the rows that have a size, each divided by it. */
function profileOf({ data, cols }: Matrix, sizes: Float64Array, count: number): number[] {
  const probes = probesOf(cols);
  const sums = new Float64Array(probes.length);
  for (let row = 0; row < sizes.length; row++) {
    const factor = 1 / sizes[row];
    if (sizes[row] > 0)
      for (let probe = 0; probe < probes.length; probe++) sums[probe] += factor * data[row * cols + probes[probe]];
  }
  return Array.from(sums, (sum) => sum / count);
}

function scaleOf(spectra: Matrix, sizes: Float64Array): Scale | undefined {
  const [least, most] = extent(sizes);
  if (!(most > 0 && most < Infinity)) return undefined;
  const positive = least > 0 ? sizes : sizes.filter((size) => size > 0);
  const profile = profileOf(spectra, sizes, positive.length);
  return {
    sizes: extent(positive),
    profile,
    leastLikeness: extent(measured(spectra, profile).likenesses)[0],
    zeroEnds: paddingOf(spectra).some((bands, row) => bands > 0 && sizes[row] > 0),
  };
}

/** Fails if several rows are far larger than several others, or their mirror images. One such row is an outlier. */
function checkOneScale(name: string, spectra: Matrix, { sizes, likenesses }: Measures, placeOf: PlaceOf): void {
  const [least, most] = extent(sizes);
  if (most <= TWO_SCALES.gap * least && extent(likenesses)[0] >= -MIRRORED.likeness) return;
  const order = range(sizes.length)
    .filter((row) => sizes[row] > 0)
    .sort((a, b) => sizes[a] - sizes[b]);
  if (order.length < 4) return;
  const middle = (rows: number[]): number => rows[rows.length >> 1];
  const refuse = (some: number[], relation: string, others: number[], remedy: string): never =>
    fail(
      'BAD_SPECTRUM',
      `${counted(some.length, 'spectrum', 'spectra')} of "${name}", as in ${placeOf(middle(some))}, are ${relation} the other ${others.length}, as in ${placeOf(middle(others))}; ${remedy}`,
    );
  const gap = order.findIndex((row, at) => at >= 2 && sizes[row] > TWO_SCALES.gap * sizes[order[at - 1]]);
  const [small, large] = [order.slice(0, gap), order.slice(gap)];
  const times = sizes[middle(large)] / sizes[middle(small)];
  if (large.length > 1 && times > TWO_SCALES.apart)
    refuse(
      large,
      `about ${Number(times.toPrecision(1))} times`,
      small,
      'put all on one scale: percent, fractions, absorbance or raw counts',
    );

  const [fewer, more] = [1, -1]
    .map((side) => order.filter((row) => side * likenesses[row] > MIRRORED.likeness))
    .sort((a, b) => a.length - b.length);
  if (fewer.length < 2 || fewer.length + more.length < MIRRORED.share * order.length) return;
  // Classes may slope in opposite ways too, but a conversion does not then put one among the other.
  const rest = takeRows(spectra, more);
  const scale = scaleOf(rest, measured(rest).sizes);
  const converts = (row: number): unknown =>
    scale && conversionOf(rowOf(spectra, row), scale, { size: 1, likeness: 0 });
  if (2 * fewer.filter(converts).length >= fewer.length)
    refuse(fewer, 'mirror images of', more, 'convert all to absorbance, or all to reflectance');
}

/** The same samples, whose inputs remember the scale of their spectra. */
export function withScales(samples: Samples, forTraining: boolean): Samples {
  const inputs = samples.inputs.map(({ spec, frame }): Input => {
    if (spec.kind !== 'spectrum' || frame.kind !== 'table') return { spec, frame };
    const measures = measured(frame);
    if (forTraining && !spec.perPixel) checkOneScale(spec.name, frame, measures, samples.placeOf);
    return { spec: { ...spec, scale: scaleOf(frame, measures.sizes) }, frame };
  });
  return { ...samples, inputs };
}

/** A fault where a known conversion explains the difference, and otherwise a doubt. */
export interface ScaleFinding {
  fault?: Fault;
  doubt?: string;
}

/** How many times the nearest training spectrum a size is. */
function timesNearest(size: number, { sizes }: Scale): number {
  return size / Math.min(Math.max(size, sizes[0]), sizes[1]);
}

function isUpsideDown(likeness: number, { leastLikeness }: Scale): boolean {
  return likeness < Math.min(0, leastLikeness - UPSIDE_DOWN);
}

function suspectRows({ sizes, likenesses }: Measures, scale: Scale): number[] {
  const rows: number[] = [];
  for (let row = 0; row < sizes.length; row++) {
    const times = timesNearest(sizes[row], scale);
    if (isUpsideDown(likenesses[row], scale) || !(times <= FITS.size && times >= 1 / FITS.size)) rows.push(row);
  }
  return rows;
}

/** By row, for the rows whose spectra are not on the scale of the training ones. */
export function scaleFindings(inputs: readonly Input[]): Map<number, ScaleFinding> {
  const findings = new Map<number, ScaleFinding>();
  for (const { spec, frame } of inputs) {
    if (spec.kind !== 'spectrum' || !spec.scale || frame.kind !== 'table') continue;
    const { scale } = spec;
    const padding = scale.zeroEnds ? [] : paddingOf(frame);
    for (const row of extent(padding)[1] > 0 ? range(frame.rows).filter((row) => padding[row] > 0) : [])
      findings.set(row, {
        ...findings.get(row),
        doubt: `"${spec.name}" is padded with zeros or repeats where training had values`,
      });
    const measures = measured(frame, scale.profile);
    for (const row of suspectRows(measures, scale)) {
      const times = timesNearest(measures.sizes[row], scale);
      const otherSize = times > OTHER_SIZE || times < 1 / OTHER_SIZE;
      const upsideDown = isUpsideDown(measures.likenesses[row], scale);
      const conversion = conversionOf(rowOf(frame, row), scale);
      const size = `is ${Number(times.toPrecision(2))} times the nearest training spectrum in size`;
      const sign = conversion ?? (otherSize ? size : upsideDown && 'has troughs where the training spectra have peaks');
      if (!sign) continue;
      const isSure = conversion && (otherSize || upsideDown);
      const finding: ScaleFinding = isSure
        ? { fault: { code: 'BAD_SPECTRUM', message: `"${spec.name}" is on another scale: it ${sign}; convert it` } }
        : { doubt: `"${spec.name}" may be on another scale: it ${sign}` };
      findings.set(row, { ...findings.get(row), ...finding });
    }
  }
  return findings;
}

function conversionOf(spectrum: Float64Array, scale: Scale, fits: typeof FITS = FITS): string | undefined {
  const values = probed(spectrum);
  const data = Float64Array.from(CONVERSIONS.flatMap(([, , convert]) => values.map(convert)));
  const { sizes, likenesses } = measured({ data, rows: CONVERSIONS.length, cols: values.length }, scale.profile);
  const fitting = CONVERSIONS.filter(
    (_, row) =>
      sizes[row] >= scale.sizes[0] / fits.size &&
      sizes[row] <= scale.sizes[1] * fits.size &&
      likenesses[row] >= scale.leastLikeness - fits.likeness,
  );
  // Near 0.4, absorbance and reflectance are each other's mirror image, and only that they differ is sure.
  const [given, trained] = fitting.length > 1 ? ['absorbance or reflectance', 'the other'] : (fitting[0] ?? []);
  return given && `looks like ${given}, and the model was trained on ${trained}`;
}
