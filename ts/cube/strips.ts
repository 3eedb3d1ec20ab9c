// A worker's part of mapping: the answers for one strip of a cube.
import { type Cube, pixelsOf } from '../data/cube/cube.js';
import { type Patches, PIXEL_STATES } from '../data/cube/source.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import type { Scorer } from '../model/fitted.js';
import { score } from '../model/scoring.js';
import type { ForestSelection } from '../steps/forest-rfe.js';
import { chunks, range } from '../support/lists.js';
import { describeStrip, type Strip, type SuperpixelSettings, segmentStrip } from './superpixels.js';

/** Spectra are scored about this many values at a time, which the processor's cache holds. */
const BATCH_VALUES = 1 << 16;
const READ_VALUES = 1 << 20;
const INVALID = PIXEL_STATES.indexOf('invalid');

/** What a model needs of superpixels, if it has them. */
export interface Segmenting extends SuperpixelSettings {
  textureAxis: number[];
}

export function segmentingOf({ nodes }: Scorer): Segmenting | undefined {
  const statesOf = <State>(name: string): State[] =>
    nodes.flatMap((node) => ('step' in node && node.step === name ? [node.state as State] : []));
  const textureAxis = statesOf<ForestSelection>('forest-rfe').flatMap(({ textureBands }) => textureBands);
  return statesOf<SuperpixelSettings>('superpixels').map((settings) => ({ ...settings, textureAxis }))[0];
}

export interface StripTask {
  model: { file: Uint8Array; checksum: string; classes: number };
  spec: SpectrumSpec;
  cube: Cube;
  strip: Strip;
  segmenting?: Segmenting & { directions: Float32Array };
}

export interface MappedStrip {
  /** For each pixel, its class's place or its number; NaN where it is masked. */
  values: Float32Array;
  /** For classes, the probability of that one. */
  confidences: Float32Array;
  /** How many pixels are in each state. */
  counts: number[];
  /** The answers of the pixels that have one, summed. */
  totals: Float64Array;
}

export async function mapStrip({ model, spec, cube, strip, segmenting }: StripTask): Promise<MappedStrip> {
  const [{ samples }, bands, width] = [cube.header.layout, spec.axis.length, model.classes || 1];
  const size = strip.count * samples;
  const [values, confidences, totals] = [
    new Float32Array(size).fill(Number.NaN),
    new Float32Array(size),
    new Float64Array(width),
  ];
  const counts = PIXEL_STATES.map(() => 0);

  /** A row that cannot be scored, such as a flat spectrum, comes back as NaN. */
  const answersOf = async (spectra: Float64Array, patches?: Patches): Promise<Float64Array> => {
    const [rows, batch] = [spectra.length / bands, Math.ceil(BATCH_VALUES / Math.min(bands, 256))];
    const all = new Float64Array(rows * width);
    for (let start = 0; start < rows; start += batch) {
      const table = inputTable(spec, spectra.subarray(start * bands, (start + batch) * bands));
      const own = patches && { ...patches, of: patches.of.subarray(start, start + batch) };
      const { answers, faults } = await score({ ...model, frames: new Map([[spec.name, { ...table, patches: own }]]) });
      for (const row of faults.keys()) answers[row * width] = Number.NaN;
      all.set(answers, start * width);
    }
    return all;
  };
  const record = (pixel: number, state: number, answers: Float64Array, row: number): void => {
    const start = row * width;
    const isScored = state === 0 && !Number.isNaN(answers[start]);
    counts[isScored ? 0 : state || INVALID]++;
    if (!isScored) return;
    let best = 0;
    for (let place = 0; place < width; place++) {
      totals[place] += answers[start + place];
      if (answers[start + place] > answers[start + best]) best = place;
    }
    values[pixel] = model.classes > 0 ? best : answers[start];
    confidences[pixel] = answers[start + best];
  };

  const segmented = segmenting && segmentStrip(cube, strip, segmenting.directions, segmenting);
  const described = segmented && describeStrip(cube, spec, segmented, segmenting.textureAxis);
  const patchesAt = (of: Uint32Array): Patches | undefined =>
    described && { of, textures: described.textures, axis: segmenting.textureAxis };
  if (described && segmenting.form === 'superpixel') {
    const answers = await answersOf(described.means, patchesAt(Uint32Array.from(range(segmented.count))));
    for (let pixel = 0; pixel < size; pixel++)
      record(pixel, segmented.states[pixel], answers, segmented.labels[pixel] - 1);
    return { values, confidences, counts, totals };
  }
  for (const lines of chunks(range(strip.count), Math.ceil(READ_VALUES / (samples * bands)))) {
    const [start, count] = [lines[0] * samples, lines.length * samples];
    const wanted = new Uint32Array(count).map((_, pixel) => strip.first * samples + start + pixel);
    const { states, values: spectra } = pixelsOf(cube, spec, wanted);
    const of = segmented?.labels
      .subarray(start, start + count)
      .filter(Boolean)
      .map((label) => label - 1);
    const answers = await answersOf(spectra, of && patchesAt(of));
    for (let pixel = 0, row = 0; pixel < count; pixel++)
      record(start + pixel, states[pixel], answers, states[pixel] === 0 ? row++ : -1);
  }
  return { values, confidences, counts, totals };
}
