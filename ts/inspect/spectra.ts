import { describeAxis, isIndex } from '../data/axis.js';
import type { TableOptions } from '../data/options.js';
import { readSpectraFile, readSpectrumFile, type Spectrum } from '../data/spectrum-file.js';
import { splitPart } from '../support/files.js';
import { quantile, range, sameItems } from '../support/lists.js';
import { counted } from '../support/text.js';
import type { Inspection, SpectraFound } from './inspection.js';

/** This many equal values at an end are padding, or a saturated detector. */
const REPEATS = 3;
/** An end value this many times further from its neighbour than the next few are from theirs is a filler. */
const STRAY = 10;
const UNEVEN = 1.1;
/** The most that each quantity usually reaches, in percent where it may be given so. */
const USUAL_TOP: Record<string, number> = { absorbance: 10, reflectance: 200, transmittance: 200 };

function short(value: number): number {
  return Number(value.toPrecision(4));
}

/** The first of `count` spectra, as `inspect` shows it. */
export function surveyed(spectrum: Spectrum, count: number): SpectraFound & Pick<Inspection, 'notes' | 'warnings'> {
  const { header, values, unit, quantity } = spectrum;
  const order = range(header.length).sort((a, b) => header[a] - header[b]);
  const [axis, first] = [order.map((place) => header[place]), order.map((place) => values[place])];
  const steps = axis.slice(1).map((band, place) => band - axis[place]);
  const [least = Number.NaN, most = Number.NaN] = [quantile(steps, 0), quantile(steps, 1)];
  const numbers = first.filter(Number.isFinite);
  const spacing = most > UNEVEN * least ? `unevenly spaced, ${short(least)} to ${short(most)}` : short(most);
  const notes = [
    `${counted(count, 'spectrum', 'spectra')} of ${describeAxis(axis, unit)}, ${spacing} apart${header[0] > header[1] ? ', stored in descending order' : ''}`,
    `values: ${quantity ?? 'of a kind that is not stated'}, from ${short(quantile(numbers, 0) ?? Number.NaN)} to ${short(quantile(numbers, 1) ?? Number.NaN)}${count > 1 ? ' in the first' : ''}`,
  ];
  if (!unit && !isIndex(header)) notes.push('the unit of the axis is not stated; --unit gives it');

  const warnings = [...endWarnings(first, 'low'), ...endWarnings(first.toReversed(), 'high')];
  if (isIndex(header))
    warnings.push('the bands are numbered, so they cannot be matched or resampled; --axis gives wavelengths');
  if (least === 0) warnings.push(`band ${axis[steps.indexOf(0)]} appears twice`);
  if (numbers.length < first.length) warnings.push(`${counted(first.length - numbers.length, 'band')} with no number`);
  if (quantity === 'raw counts')
    warnings.push('these are raw counts, not a finished spectrum; they need a white reference, as from --white');
  if (quantile(numbers, 0.5) > USUAL_TOP[quantity ?? ''])
    warnings.push(`the values are too large for ${quantity}, and may be raw counts`);
  return { count, unit: unit ?? null, axis, first, quantity: quantity ?? null, notes, warnings };
}

/** `inward` are the values from that end on. */
function endWarnings(inward: number[], end: string): string[] {
  const run = inward.findIndex((value) => value !== inward[0]);
  if (run < 0) return end === 'low' ? ['every value is the same'] : [];
  if (run >= REPEATS) return [`the ${run} bands at the ${end} end are all ${short(inward[0])}: padding, or saturation`];
  const steps = inward.slice(1, 8).map((value, place) => Math.abs(value - inward[place]));
  const isStray = steps.length > 5 && steps[0] > STRAY * Math.max(...steps.slice(1));
  return isStray ? [`the band at the ${end} end is ${short(inward[0])}, far from its neighbours`] : [];
}

export function inspectSpectra(path: string, { unit }: TableOptions): Inspection {
  const [file, part] = splitPart(path);
  const { format, spectra: all } = readSpectraFile(file);
  const spectra = part === undefined ? all : [readSpectrumFile(path)];
  const [first] = spectra;
  const found = surveyed({ ...first, unit: first.unit ?? unit }, spectra.length);
  if (first.choice) found.notes.push(`used ${first.choice}`);
  if (spectra.some(({ header }) => !sameItems(header, first.header))) found.warnings.push('its spectra differ in axis');
  return { kind: 'spectra', format, ...found };
}
