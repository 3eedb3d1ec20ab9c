// A model's answer for every pixel of a cube, a strip at a time.

import { SURVEYED_VALUES } from '../data/cube/calibration.js';
import { type Cube, describeStates, meanOf, openCube } from '../data/cube/cube.js';
import type { CubeSource } from '../data/cube/source.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import { scaleFindings } from '../data/scale.js';
import { weightedSum } from '../model/combine.js';
import type { OpenModel } from '../model/fitted.js';
import { linearFormOf } from '../model/linear-form.js';
import type { Scored } from '../model/scoring.js';
import type { MappedStrip } from '../native/binding.js';
import { mapInOrder } from '../runtime/streams.js';
import { attempt, fail } from '../support/errors.js';
import { listed } from '../support/text.js';
import { type Segmenting, segmentingOf } from './strips.js';
import { type Strip, scoreDirections, stripsOf } from './superpixels.js';

/** Each takes up to about 100 MB, so more workers than this would break the bound on memory. */
const MOST_STRIPS_AT_ONCE = 6;

export interface Prepared {
  cube: Cube;
  segmenting?: Segmenting & { directions: Float32Array };
}

/** A worker's task. */
export function prepareCube({
  source,
  spec,
  segmenting,
}: {
  source: CubeSource;
  spec: SpectrumSpec;
  segmenting?: Segmenting;
}): Prepared {
  const cube = openCube(source, spec);
  const mean = inputTable(spec, meanOf(cube, spec, SURVEYED_VALUES).values);
  // A map has no status to carry a doubt, so that stops it too.
  const { fault, doubt = fault?.message } = scaleFindings([{ spec, frame: mean }]).get(0) ?? {};
  if (doubt)
    fail('BAD_CUBE', `${cube.header.path}: ${doubt}${source.white ? '' : '; a raw scan needs --white and --dark'}`);
  return { cube, segmenting: segmenting && { ...segmenting, directions: scoreDirections(cube) } };
}

function pixelInput({ content: { inputs } }: OpenModel): SpectrumSpec {
  const [spec] = inputs;
  if (inputs.length === 1 && spec.kind === 'spectrum') return spec;
  return fail(
    'MISSING_INPUT',
    `a cube can be mapped by a model of spectra alone, and this one needs ${listed(inputs.map(({ name, kind }) => `"${name}" (${kind})`))}`,
  );
}

export interface Mapping {
  cube: Cube;
  /** From the top down. `only` can pass over some. */
  strips(only?: (strip: Strip) => boolean): AsyncIterable<Strip & MappedStrip>;
}

/** A pixel's class needs only its scores, so its probabilities are certain to be summed only if they are asked for. */
export async function startMapping(
  model: OpenModel,
  source: CubeSource,
  withProbabilities: boolean = false,
): Promise<Mapping> {
  const { content, workers, file, checksum } = model;
  const spec = pixelInput(model);
  const prepared = await workers.run('prepareCube', { source, spec, segmenting: segmentingOf(content) });
  const form = prepared.cube.placement.bands ? undefined : await linearFormOf(content, spec);
  const folded = form && {
    ...form,
    sharpness: withProbabilities && content.classes > 0 ? content.members[0].sharpness : undefined,
  };
  const task = { ...prepared, spec, folded, model: { file, checksum, classes: content.classes } };
  const strips: Mapping['strips'] = (only = () => true) =>
    mapInOrder(stripsOf(prepared.cube).filter(only), Math.min(workers.threads, MOST_STRIPS_AT_ONCE), async (strip) => ({
      ...strip,
      ...(await workers.run('mapStrip', { ...task, strip })),
    }));
  return { cube: prepared.cube, strips };
}

/** What the strips seen so far add up to. */
export class Totals {
  counts: number[] = [];
  sizes: number[] = [];
  #totals: Float64Array[] = [];

  add({ counts, sizes, totals }: MappedStrip): void {
    this.counts = Array.from(counts, (count, state) => count + (this.counts[state] ?? 0));
    this.sizes = Array.from(sizes, (size, place) => size + (this.sizes[place] ?? 0));
    this.#totals = [weightedSum([...this.#totals, totals], () => 1)];
  }

  /** The pixels' mean class probabilities, or their mean number. */
  meanAnswer({ header }: Cube): Float64Array {
    if (this.counts[0] === 0)
      fail('BAD_CUBE', `no pixel of ${header.path} could be scored (${describeStates(this.counts)})`);
    return weightedSum(this.#totals, () => 1 / this.counts[0]);
  }
}

/** A model that learned from pixels answers for a cube with the mean of its pixels' answers. */
export async function scoreCubes(
  model: OpenModel,
  sources: (CubeSource | undefined)[],
  scored: Scored,
): Promise<Scored> {
  for (const [row, source] of sources.entries()) {
    if (!source && !segmentingOf(model.content)) continue;
    const result = await attempt(async () => {
      if (!source) fail('MISSING_INPUT', 'the model reads superpixels, so it needs a cube rather than one spectrum');
      const [{ cube, strips }, totals] = [await startMapping(model, source, true), new Totals()];
      for await (const strip of strips()) totals.add(strip);
      return totals.meanAnswer(cube);
    });
    if ('fault' in result) scored.faults.set(row, result.fault);
    else {
      scored.answers.set(result.value, row * result.value.length);
      scored.faults.delete(row);
    }
  }
  return scored;
}
