// A worker's part of training on pixels: a random sample of one cube's.
import { meanOf, openCube, pixelsOf } from '../data/cube/cube.js';
import { readLabels } from '../data/cube/labels.js';
import { type CubeSource, INVALID, PIXEL_STATES } from '../data/cube/source.js';
import type { SpectrumSpec } from '../data/inputs.js';
import { takeRows } from '../kernels/matrix.js';
import { snv } from '../kernels/spectra.js';
import { native } from '../native/addon.js';
import { range, sum } from '../support/lists.js';
import { seeded } from '../support/random.js';

/** A small class gets about this many pixels, whatever its share. */
const LEAST_OF_A_CLASS = 90;
const LEAST_OF_A_CUBE = 20;
/** Pixels are drawn from whole tiles, at least this share of each, so that a superpixel has several to pick from and to vote. */
const [TILE, SHARE_OF_TILE] = [6, 0.25];

export interface PixelSample {
  width: number;
  height: number;
  /** Counted along the lines, ascending. */
  pixels: number[];
  spectra: Float64Array;
  /** From the label image, if there is one. */
  labels?: string[];
  classes: { name: string; color?: string }[];
  /** How many of the pixels drawn were in each state, and how many there were to draw from. */
  counts: number[];
  labelled: number;
}

export async function samplePixels(task: {
  source: CubeSource;
  spec: SpectrumSpec;
  quota: number;
  classes?: string[];
  seed: number;
}): Promise<PixelSample> {
  const { source, spec, quota, classes, seed } = task;
  const cube = openCube(source, spec);
  const { samples: width, lines: height } = cube.header.layout;
  const image = source.labels === undefined ? undefined : await readLabels(source.labels, cube.header, classes);
  const sizes = image ? [0, ...image.names].map(() => 0) : [0, width * height];
  for (const label of image?.pixels ?? []) sizes[label]++;
  const labelled = sum(sizes.slice(1));
  const { counts: surveyed } = meanOf(cube, spec);
  const share = quota / (image ? labelled : (labelled * surveyed[0]) / sum(surveyed));

  const least = Math.max(LEAST_OF_A_CUBE, Math.min(LEAST_OF_A_CLASS, quota));
  const chances = sizes.map((size) => Math.max(share, least / size));
  const [drawn, random] = [[] as number[], seeded(seed)];
  const offset = random();
  for (let pixel = 0; pixel < width * height; pixel++) {
    const label = image ? image.pixels[pixel] : 1;
    if (label === 0) continue;
    // Steps of the plastic number spread the tiles evenly over any region.
    const tile =
      (offset + 0.7548776662 * Math.floor((pixel % width) / TILE) + 0.569840291 * Math.floor(pixel / width / TILE)) % 1;
    const withinTile = Math.max(chances[label], SHARE_OF_TILE);
    if (tile * withinTile < chances[label] && random() < withinTile) drawn.push(pixel);
  }
  const { states, values } = pixelsOf(cube, spec, Uint32Array.from(drawn));
  const kept = drawn.filter((_, place) => states[place] === 0);
  const spectra = { data: values, rows: kept.length, cols: spec.axis.length };
  // A dead pixel reads the same in every band.
  const flat = new Set(native.nonFiniteRows(snv(spectra)));
  const rows = range(kept.length).filter((row) => !flat.has(row));
  const pixels = rows.map((row) => kept[row]);
  const counts = PIXEL_STATES.map((_, state) => states.filter((own) => own === state).length);
  counts[0] -= flat.size;
  counts[INVALID] += flat.size;
  return {
    width,
    height,
    pixels,
    spectra: takeRows(spectra, rows).data,
    labels: image && pixels.map((pixel) => image.names[image.pixels[pixel] - 1]),
    classes: image?.names.map((name, place) => ({ name, color: image.colors?.[place] })) ?? [],
    counts,
    labelled,
  };
}
