// A worker's part of mapping: the answers for one strip of a cube.
import { type Cube, pixelsOf } from '../data/cube/cube.js';
import { type Patches, PIXEL_STATES } from '../data/cube/source.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import { type Matrix, stackRows } from '../kernels/matrix.js';
import { expectLargeArrays, free } from '../kernels/memory.js';
import { groupMeans, probabilities } from '../model/combine.js';
import type { Scorer } from '../model/fitted.js';
import type { LinearForm } from '../model/linear-form.js';
import { score } from '../model/scoring.js';
import { native } from '../native/addon.js';
import type { MappedStrip } from '../native/binding.js';
import type { ForestSelection } from '../steps/forest-rfe.js';
import { chunks, range } from '../support/lists.js';
import {
  linesOf,
  type Segmented,
  type Strip,
  type SuperpixelSettings,
  segmentStrip,
  texturesOf,
} from './superpixels.js';

/** Spectra are scored about this many values at a time, which the processor's cache holds. */
const BATCH_VALUES = 1 << 16;
const READ_VALUES = 1 << 18;
/** With many classes, a whole strip's scores would take hundreds of MB. */
const HELD_SCORES = 1 << 20;
/** A larger superpixel's vote is taken among about this many of its pixels, evenly spread. */
const VOTERS = 25;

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
  /** For a model that folds into one product, which is then taken as each line is read. With a sharpness, `totals` are probabilities. */
  folded?: LinearForm & { sharpness?: number };
}

export async function mapStrip({ model, spec, cube, strip, segmenting, folded }: StripTask): Promise<MappedStrip> {
  const [{ samples }, bands, width] = [cube.header.layout, spec.axis.length, model.classes || 1];
  const size = strip.count * samples;
  expectLargeArrays();
  const mapped: MappedStrip = {
    values: new Float32Array(size).fill(Number.NaN),
    counts: new Uint32Array(PIXEL_STATES.length),
    sizes: new Uint32Array(model.classes),
    totals: new Float64Array(width),
  };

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
  if (folded) {
    const { weights, offsets, snv, sharpness } = folded;
    for (const lines of chunks(range(strip.count), Math.ceil(HELD_SCORES / (samples * width)))) {
      const own = linesOf({ first: strip.first + lines[0], count: lines.length });
      const { states, values: scores } = native.cubeScores(cube.scan, own, Float32Array.from(weights), offsets, snv);
      const answers = sharpness === undefined ? scores : probabilities(scores, width, sharpness);
      native.cubeRecord(mapped, lines[0] * samples, states, answers);
      free(scores.buffer);
    }
    return mapped;
  }

  const segmented = segmenting && segmentStrip(cube, strip, segmenting.directions, segmenting);
  const textures = segmented && texturesOf(cube, spec, segmented, segmenting.textureAxis);
  const voters = segmented && segmenting.form === 'superpixel' ? votersOf(segmented) : undefined;
  const ballots: Matrix[] = [];
  for (const lines of chunks(range(strip.count), Math.ceil(READ_VALUES / (samples * bands)))) {
    const start = lines[0] * samples;
    const all = new Uint32Array(lines.length * samples).map((_, pixel) => start + pixel);
    const wanted = voters ? all.filter((pixel) => voters[pixel]) : all;
    const { states, values: spectra } = pixelsOf(
      cube,
      spec,
      wanted.map((pixel) => strip.first * samples + pixel),
    );
    const of =
      segmented && wanted.filter((_, place) => states[place] === 0).map((pixel) => segmented.labels[pixel] - 1);
    const answers = await answersOf(spectra, of && textures && { of, textures, axis: segmenting.textureAxis });
    if (voters) ballots.push({ data: answers, rows: wanted.length, cols: width });
    else native.cubeRecord(mapped, start, states, answers);
  }
  if (segmented && voters) {
    // The mean of log probabilities is that of the scores, which is the vote that training calibrated.
    const scores = stackRows(ballots).data.map((answer) =>
      model.classes > 0 ? Math.log(Math.max(answer, Number.MIN_VALUE)) : answer,
    );
    const of = segmented.labels.filter((_, pixel) => voters[pixel]).map((label) => label - 1);
    const means = groupMeans(scores, of, segmented.count, width);
    const answers = model.classes > 0 ? probabilities(means, width, 1) : means;
    native.cubeRecord(mapped, 0, segmented.states, answers, segmented.labels);
  }
  return mapped;
}

function votersOf({ labels, count }: Segmented): Uint8Array {
  const [sizes, credits, voters] = [
    new Uint32Array(count + 1),
    new Float64Array(count + 1),
    new Uint8Array(labels.length),
  ];
  for (const label of labels) sizes[label]++;
  for (let pixel = 0; pixel < labels.length; pixel++) {
    const label = labels[pixel];
    credits[label] += VOTERS;
    if (label === 0 || credits[label] < sizes[label]) continue;
    credits[label] -= sizes[label];
    voters[pixel] = 1;
  }
  return voters;
}
