// A list of samples in memory, packed straight from the caller's arrays.
import { native } from '../native/addon.js';
import { type InputSpec, USUAL_NAME } from './inputs.js';
import { Packer } from './packer.js';
import { borrowSample, type Sample, type Shortcut } from './sample.js';
import type { Samples } from './samples.js';
import type { References } from './spectrum.js';

type Given = References & { axis?: unknown; unit?: unknown; values?: unknown };

function hasNoReferences({ white, dark }: References): boolean {
  return white === undefined && dark === undefined;
}

/** For samples of the same form as the `first`, if its values were `used` as they came. The long way takes longer than scoring. */
function shortcutFrom([spec, ...others]: InputSpec[], first: Sample, used: unknown): Shortcut | undefined {
  if (spec.kind !== 'spectrum' || others.length > 0 || !(used instanceof Float64Array)) return undefined;
  const [{ name }, { length }] = [spec, used];
  const field = name in first ? name : USUAL_NAME.spectrum;
  const { axis, unit } = (first[field] ?? {}) as Given;
  const shortcut: Shortcut = (sample) => {
    const given = sample?.[field] as Given | undefined;
    if (!given || (field !== name && sample[name] !== undefined)) return undefined;
    if (sample.cube !== undefined || !hasNoReferences(sample)) return undefined;
    const values = given instanceof Float64Array ? given : given.values;
    const isAlike = given.axis === axis && given.unit === unit && hasNoReferences(given);
    return isAlike && values instanceof Float64Array && values.length === length ? values : undefined;
  };
  return shortcut(first) === used ? shortcut : undefined;
}

/** Up to `rows` samples from `start`; fewer if they name files, and reading those takes `longestMs`. */
function packed(inputs: InputSpec[], all: readonly Sample[], start: number, rows: number, longestMs: number): Samples {
  const [packer, deadline] = [new Packer(inputs, rows), performance.now() + longestMs];
  const first = borrowSample(inputs, all[start], start + 1);
  // It holds for one batch, after which the caller runs again and may change an axis.
  const shortcut = shortcutFrom(inputs, all[start], first.values[0]);
  for (let sample = first, place = start + 1; packer.add(sample) < rows; ) {
    if (!sample.isUnchecked && performance.now() > deadline) break;
    sample = borrowSample(inputs, all[place], ++place, shortcut);
  }
  const samples = packer.pack();
  const [{ frame }] = samples.inputs;
  for (const row of shortcut && frame.kind === 'table' ? native.nonFiniteRows(frame) : [])
    samples.faults[row] = borrowSample(inputs, all[start + row], start + row + 1).fault;
  return samples;
}

export function* listedSamples(
  inputs: InputSpec[],
  all: readonly Sample[],
  batchRows: number,
  longestMs: number,
): Generator<Samples> {
  for (let next = 0; next < all.length; ) {
    const samples = packed(inputs, all, next, Math.min(batchRows, all.length - next), longestMs);
    next += samples.ids.length;
    yield samples;
  }
}
