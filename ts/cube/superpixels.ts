// A cube in strips, each cut into superpixels on its leading principal components.
import { spreadLines } from '../data/cube/calibration.js';
import type { Cube } from '../data/cube/cube.js';
import type { SpectrumSpec } from '../data/inputs.js';
import { applyLinear, pca, projectionOf } from '../kernels/linear.js';
import { slic } from '../kernels/superpixels.js';
import { native } from '../native/addon.js';
import { argmax, quantile, range } from '../support/lists.js';

const STRIP_LINES = 120;
const STRIP_PIXELS = 200_000;
const FEWEST_ACROSS = 4;
const SCORE_IMAGES = 5;
const SURVEYED_PAIRS = 600;

export interface SuperpixelSettings {
  side: number;
  compactness: number;
  form: 'superpixel' | 'pixel';
  texture: boolean;
}

export interface Strip {
  first: number;
  count: number;
}

export interface Segmented {
  lines: Uint32Array;
  /** For each pixel: its superpixel from 1, or 0 where it is masked, and why. */
  labels: Uint32Array;
  states: Uint8Array;
  count: number;
  brightness: Float32Array;
}

export function linesOf({ first, count }: Strip): Uint32Array {
  return Uint32Array.from(range(count), (line) => first + line);
}

/** They depend on the cube's size alone, so that a map is the same at any thread count. */
export function stripsOf({ header: { layout } }: Cube): Strip[] {
  const height = Math.max(24, Math.min(STRIP_LINES, STRIP_PIXELS / layout.samples));
  const count = Math.max(1, Math.round(layout.lines / height));
  const edge = (strip: number): number => Math.round((strip * layout.lines) / count);
  return range(count).map((strip) => ({ first: edge(strip), count: edge(strip + 1) - edge(strip) }));
}

/**
 * The cube's first five components, each over the usual difference between neighbouring pixels along it. So a border
 * is whatever stands out from the noise, in any unit and however faint.
 */
export function scoreDirections({ header, scan }: Cube): Float32Array {
  const [{ samples }, lines, cols] = [header.layout, spreadLines(header), scan.places.length];
  const { states } = native.cubeImages(scan, lines, new Float32Array());
  const starts = range(states.length - 1).filter(
    (at) => at % 2 === 0 && (at + 1) % samples > 0 && states[at] + states[at + 1] === 0,
  );
  const stride = Math.ceil(starts.length / SURVEYED_PAIRS);
  const pairs = starts
    .filter((_, index) => index % stride === 0)
    .map((at) => lines[Math.floor(at / samples)] * samples + (at % samples));
  const spectra = {
    data: native.cubePixels(scan, Uint32Array.from(pairs.flatMap((at) => [at, at + 1]))).values,
    rows: 2 * pairs.length,
    cols,
  };
  const found = pairs.length > 0 ? pca(spectra, Math.min(SCORE_IMAGES, cols)) : undefined;
  if (!found?.components.length) return new Float32Array(cols);
  const count = found.components.length / cols;
  const scores = applyLinear(projectionOf(found), spectra).data;
  const noises = range(count).map((component) => {
    const steps = range(pairs.length).map((pair) =>
      Math.abs(scores[2 * pair * count + component] - scores[(2 * pair + 1) * count + component]),
    );
    return Math.max(quantile(steps, 0.5), 1e-3 * Math.sqrt(found.variances[0]));
  });
  return Float32Array.from(found.components, (weight, at) => weight / noises[Math.floor(at / cols)]);
}

export function segmentStrip(
  { header, scan }: Cube,
  strip: Strip,
  directions: Float32Array,
  settings: SuperpixelSettings,
): Segmented {
  const [lines, { count }] = [linesOf(strip), strip];
  const { states, brightness, scores } = native.cubeImages(scan, lines, directions);
  const image = {
    data: scores,
    width: header.layout.samples,
    height: count,
    channels: directions.length / scan.places.length,
    mask: states.map((state) => Number(state === 0)),
  };
  // A tiny cube must not become one superpixel.
  const side = Math.min(settings.side, Math.max(2, Math.floor(Math.sqrt(image.width * count) / FEWEST_ACROSS)));
  return { lines, states, brightness, ...slic(image, { ...settings, side }) };
}

/** Each superpixel's texture at the cube's bands nearest to `textureAxis`. */
export function texturesOf(
  { scan, placement }: Cube,
  spec: SpectrumSpec,
  { lines, labels, count, brightness }: Segmented,
  textureAxis: number[],
): Float32Array {
  if (textureAxis.length === 0) return new Float32Array();
  const own = placement.bands ?? spec.axis;
  const nearest = Uint32Array.from(textureAxis, (band) => argmax(own.map((other) => -Math.abs(other - band))));
  return native.cubeTextures(scan, lines, labels, count, brightness, nearest);
}
