// A cube made ready for an input: its bands matched, its references read and its masks found.
import { native } from '../../native/addon.js';
import type { CubeScan } from '../../native/binding.js';
import { fail, within } from '../../support/errors.js';
import { sum } from '../../support/lists.js';
import { counted } from '../../support/text.js';
import { type Bands, locateBands, type Placement, regridded } from '../axis.js';
import { sharedBytes } from '../frame.js';
import type { SpectrumSpec } from '../inputs.js';
import { checkReferences, REFERENCES } from '../spectrum.js';
import { calibrationOf, spreadLines } from './calibration.js';
import { type CubeHeader, readCubeHeader } from './header.js';
import { findLimits, NO_LIMITS } from './masks.js';
import { type CubeSource, PIXEL_STATES } from './source.js';

/** The mean of a larger cube is that of evenly spread lines which hold this many values. */
const MEAN_VALUES = 64e6;
const MANY_MASKED = 0.2;

/** Plain data, which workers read without a copy. */
export interface Cube {
  header: CubeHeader;
  scan: CubeScan;
  /** From the scan's bands to the input's. */
  placement: Placement;
}

function bandsAt({ wavelengths, unit }: CubeHeader, usable: number[]): Bands {
  return { header: usable.map((band) => wavelengths[band]), unit };
}

/** Those that are neither listed as bad, nor repeated, empty or impossible to calibrate. */
export function cubeBands(source: CubeSource): Bands & { choice?: string } {
  const header = readCubeHeader(source.path);
  const { usable } = calibrationOf(header, source);
  const choice = `${usable.length} of the ${header.layout.bands} bands; the others are listed as bad, repeated, empty or without light`;
  return { ...bandsAt(header, usable), ...(usable.length < header.layout.bands && { choice }) };
}

/** Only the bands that the input uses are read, so a fault in any other masks nothing. */
export function openCube(source: CubeSource, spec: SpectrumSpec): Cube {
  if (source.path === '') fail('MISSING_INPUT', 'no cube is named');
  const header = readCubeHeader(source.path);
  checkReferences(
    spec,
    REFERENCES.filter((name) => source[name] !== undefined),
    true,
  );
  const { usable, darks, gains, ceiling } = calibrationOf(header, source);
  const unlit = header.usable.length - usable.length;
  const place =
    unlit > 0
      ? `${header.path}, in which ${counted(unlit, 'band is', 'bands are')} empty, or saturated or dark in the white reference`
      : header.path;
  const placement = within(place, () => locateBands(spec, bandsAt(header, usable)));
  const picked = (data: Float64Array): Float32Array => {
    const values = Float32Array.from(
      native.pickColumns({ data, cols: usable.length }, Uint32Array.from(placement.places)),
    );
    return new Float32Array(sharedBytes(values).buffer);
  };
  const places = Uint32Array.from(placement.places, (place) => usable[place]);
  const unmasked = { layout: header.layout, places, ceiling, darks: picked(darks), gains: picked(gains), ...NO_LIMITS };
  // A model of point spectra has seen no backdrop, so what is as bright as its spectra is not taken for one.
  const [least, most] = (spec.background === undefined && spec.scale?.sizes) || [Infinity, 0];
  const background = source.background ?? spec.background ?? 'auto';
  const limits = findLimits(
    unmasked,
    spreadLines(header),
    background,
    (level) => level > 0.8 * least && level < 1.1 * most,
  );
  return { header, placement, scan: { ...unmasked, ...limits } };
}

export function describeStates(counts: number[]): string {
  const total = sum(counts);
  const shares = PIXEL_STATES.map((name, state) =>
    counts[state] > 0 ? `${Number(((100 * counts[state]) / total).toPrecision(3))}% ${name}` : '',
  );
  return shares.filter(Boolean).join(', ');
}

/** The mean spectrum of the pixels that are not masked, and how many pixels are in each state. */
export function meanOf(
  { header, scan, placement }: Cube,
  spec: SpectrumSpec,
  most: number = MEAN_VALUES,
): { values: Float64Array; counts: number[] } {
  const { values, counts } = native.cubeMean(scan, spreadLines(header, most));
  if (counts[0] === 0)
    fail(
      'BAD_CUBE',
      `every pixel of ${header.path} is masked (${describeStates(counts)}); check its references and --background`,
    );
  return { values: regridded(spec, placement, values), counts };
}

/** A cube as one spectrum. A backdrop is expected; many pixels masked for another reason are worth a note. */
export function cubeMean(source: CubeSource, spec: SpectrumSpec, note?: (text: string) => void): Float64Array {
  const { values, counts } = meanOf(openCube(source, spec), spec);
  const [kept, invalid, saturated, , glare] = counts;
  if (invalid + saturated + glare > MANY_MASKED * kept)
    note?.(`${source.path} has many masked pixels: ${describeStates(counts)}`);
  return values;
}

/** Each wanted pixel's state, and the spectra of those that are not masked. */
export function pixelsOf(
  { scan, placement }: Cube,
  spec: SpectrumSpec,
  wanted: Uint32Array,
): { states: Uint8Array; values: Float64Array } {
  const { states, values } = native.cubePixels(scan, wanted);
  return { states, values: regridded(spec, placement, values) };
}
