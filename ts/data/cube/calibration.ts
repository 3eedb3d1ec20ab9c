// What turns a cube's stored values into reflectance, for each sensor column and band.
import { statSync } from 'node:fs';
import { reflectance } from '../../kernels/spectra.js';
import { native } from '../../native/addon.js';
import { fail } from '../../support/errors.js';
import { range } from '../../support/lists.js';
import { describeAxis } from '../axis.js';
import { isCubeFile } from '../file-kind.js';
import { readSpectrumFile } from '../spectrum-file.js';
import { type CubeHeader, readCubeHeader } from './header.js';
import type { CubeSource } from './source.js';

/** The tops of 8, 10, 12, 14 and 15 bits, and then of 10 or more that are shifted to fill 16. */
const SENSOR_TOPS = [255, 1023, 4095, 16383, 32767, 65472, 65520, 65532, 65535];
/** A band that fails in more of the columns than this is left out. In fewer, those columns are masked. */
const MOST_FAILED = 0.1;
export const SURVEYED_VALUES = 16e6;

export interface Calibration {
  /** The stored bands that can be calibrated, by ascending wavelength. */
  usable: number[];
  /** For every sample, for each of those. A gain is NaN where white is saturated or not clearly above dark. */
  darks: Float64Array;
  gains: Float64Array;
  ceiling: number;
}

/** Evenly spread, from the first to the last. */
export function spreadLines(
  { layout: { lines, samples, bands } }: CubeHeader,
  values: number = SURVEYED_VALUES,
): Uint32Array {
  const count = Math.min(lines, Math.max(16, Math.floor(values / (samples * Math.max(bands, 50)))));
  return Uint32Array.from(range(count), (index) => Math.round((index * (lines - 1)) / Math.max(1, count - 1)));
}

interface Reference {
  /** For each of the cube's samples, or for all alike, the mean along the scan at its usable bands. */
  means: Float64Array;
  peak: number;
  scale: number;
}

/** Most tables name the same references in every row. */
const lastRead = new Map<string, { version: string; reference: WeakRef<Reference> }>();

/** Refuses one that does not fit at once, and gives the function that reads it. */
function reference(name: string, path: string, cube: CubeHeader): () => Reference {
  if (path === '') fail('MISSING_INPUT', `no ${name} reference is named`);
  const { usable, wavelengths, layout } = cube;
  const header = isCubeFile(path) ? readCubeHeader(path) : undefined;
  const spectrum = header ? undefined : readSpectrumFile(path);
  const [own, samples] = [header?.wavelengths ?? (spectrum?.header as number[]), header?.layout.samples ?? 1];
  const spacing = (wavelengths[usable[usable.length - 1]] - wavelengths[usable[0]]) / usable.length;
  const isNumbered = [own, wavelengths].some((bands) => bands[0] === 0);
  const sameBands = isNumbered || own.every((band, place) => Math.abs(band - wavelengths[place]) <= spacing / 2);
  if (own.length !== layout.bands || !sameBands || ![1, layout.samples].includes(samples))
    fail(
      'BAD_CUBE',
      `the ${name} reference ${path} does not fit ${cube.path}: it has ${samples} samples of ${describeAxis(own)}, and the cube has ${layout.samples} of ${describeAxis(wavelengths)}`,
    );
  return () => {
    if (!header)
      return { means: Float64Array.from(usable, (band) => spectrum?.values[band] as number), peak: 0, scale: 1 };
    const version = JSON.stringify([header.layout, header.scale, statSync(header.layout.dataPath).mtimeMs, usable]);
    const kept = lastRead.get(name)?.version === version ? lastRead.get(name)?.reference.deref() : undefined;
    // In a dark reference a zero is a reading.
    const stored = { ...header.layout, ignore: header.layout.ignore || Number.NaN };
    const lines = Uint32Array.from(range(stored.lines));
    const read = kept ?? { ...native.cubeColumnMeans(stored, lines, Uint32Array.from(usable)), scale: header.scale };
    lastRead.set(name, { version, reference: new WeakRef(read) });
    return read;
  };
}

/** The places of the bands that have a number in enough of the columns that have any. */
function soundBands(cells: Float64Array, bands: number, mostFailed: number): number[] {
  const failed = new Uint32Array(bands);
  let columns = 0;
  for (let start = 0; start < cells.length; start += bands) {
    const column = cells.subarray(start, start + bands);
    if (column.every(Number.isNaN)) continue;
    columns++;
    for (let band = 0; band < bands; band++) if (Number.isNaN(column[band])) failed[band]++;
  }
  return range(columns > 0 ? bands : 0).filter((band) => failed[band] <= mostFailed * columns);
}

export function calibrationOf(cube: CubeHeader, source: CubeSource): Calibration {
  const { layout, usable, scale, path } = cube;
  if (usable.length < 2) fail('BAD_CUBE', `${path} has under 2 usable bands, so it holds no spectra`);
  if (source.white === undefined && source.dark !== undefined)
    fail(
      'MISSING_INPUT',
      `${path} has a dark reference and no white one; give it with --white, or in a column named "white"`,
    );
  const [white, dark] = (['white', 'dark'] as const)
    .map((name) => (source[name] === undefined ? undefined : reference(name, source[name], cube)))
    .map((read) => read?.());
  const survey = native.cubeColumnMeans(layout, spreadLines(cube), Uint32Array.from(usable));
  const peak = Math.max(survey.peak, white?.peak ?? 0);
  const ceiling = cube.ceiling ?? SENSOR_TOPS.find((top) => top >= peak) ?? Number.NaN;

  const cells = Math.max(white?.means.length ?? usable.length, dark?.means.length ?? 0);
  const [whites, darks, gains] = [new Float64Array(cells), new Float64Array(cells), new Float64Array(cells)];
  for (let cell = 0; cell < cells; cell++) {
    darks[cell] = dark ? (dark.means[cell % dark.means.length] * scale) / dark.scale : 0;
    const level = white?.means[cell % white.means.length] as number;
    whites[cell] = white ? (level === ceiling ? Number.NaN : (level * scale) / white.scale) : scale;
    // The reflectance of one count above dark is the gain.
    gains[cell] = darks[cell] + 1;
  }
  reflectance(gains, whites, darks, { out: gains });
  const withData = new Set(soundBands(survey.means, usable.length, 0.5));
  const sound = soundBands(gains, usable.length, MOST_FAILED).filter((band) => withData.has(band));
  if (withData.size < 2) fail('BAD_CUBE', `${path} holds no data: its values are all missing`);
  if (2 * sound.length < withData.size)
    fail(
      'BAD_CUBE',
      `${source.white} is saturated or not clearly above dark in most bands; check that the references are not swapped`,
    );
  const [keptDarks, keptGains] = [darks, gains].map((data) =>
    native.pickColumns({ data, cols: usable.length }, Uint32Array.from(sound)),
  );
  return { usable: sound.map((band) => usable[band]), darks: keptDarks, gains: keptGains, ceiling };
}
