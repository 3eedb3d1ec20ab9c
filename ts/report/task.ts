// A worker's part of a report: what needs photos, networks or seconds of arithmetic.
import type { Frame, Table } from '../data/frame.js';
import { loadSharp } from '../data/photo/sharp.js';
import { featuresOf } from '../explain/game.js';
import { applyLinear, pca, projectionOf } from '../kernels/linear.js';
import { type Matrix, rowOf } from '../kernels/matrix.js';
import type { Pixels, Subject } from '../kernels/photos.js';
import { decodeModel } from '../model/file.js';
import { gives, inputOf, NodeValues } from '../model/node-values.js';
import { planScoring } from '../model/scoring.js';
import { shielded } from '../native/exit-guard.js';
import type { Values } from '../steps/step.js';
import { argmax, range, sum } from '../support/lists.js';
import { seeded } from '../support/random.js';

const PICTURE_SIDE = 280;
/** The ends of the cividis colour scale. */
const [DARK, LIGHT] = [
  [0, 34, 78],
  [254, 232, 56],
];
const UMAP_COMPONENTS = 30;
const UMAP_NEIGHBOURS = 15;

export interface Rows {
  file: Uint8Array;
  frames: Map<string, Frame>;
}

/** What the model's heaviest member reads. */
export async function modelFeatures({ file, frames }: Rows): Promise<Table> {
  const { nodes, members } = planScoring(decodeModel(file, 'the model').content);
  return featuresOf(members[argmax(members.map(({ weight }) => weight))], NodeValues.ofInputs(nodes, frames));
}

function withBackdropFaded({ rgb, mask, width, height }: Subject): Pixels {
  return { rgb: rgb.map((value, at) => (mask?.[Math.floor(at / 3)] === 0 ? 225 + value / 10 : value)), width, height };
}

function inColor({ data, size }: { data: Float32Array; size: number }): Pixels {
  const pixels = size * size;
  const rgb = new Uint8ClampedArray(3 * pixels).map((_, at) => {
    const [pixel, plane] = [Math.floor(at / 3), at % 3];
    if (data.length > pixels) return 255 * data[plane * pixels + pixel];
    return DARK[plane] + data[pixel] * (LIGHT[plane] - DARK[plane]);
  });
  return { rgb: new Uint8Array(rgb.buffer), width: size, height: size };
}

async function dataUrl({ rgb, width, height }: Pixels): Promise<string> {
  const image = loadSharp()(rgb, { raw: { width, height, channels: 3 } });
  const jpeg = await image.resize(PICTURE_SIDE, PICTURE_SIDE, { fit: 'inside' }).jpeg({ quality: 85 }).toBuffer();
  return `data:image/jpeg;base64,${jpeg.toString('base64')}`;
}

export interface Strip {
  input: string;
  /** The step that made the pictures. */
  step: string;
  kind: 'subjects' | 'images';
  urls: string[];
}

/** Each row as the model sees it: for each input, its first subjects and its first images. */
export async function pictures({ file, frames }: Rows): Promise<Strip[]> {
  const { content } = decodeModel(file, 'the model');
  const values = NodeValues.ofInputs(content.nodes, frames);
  const strips: Strip[] = [];
  const masked = new Set<string>();
  for (const [node, own] of content.nodes.entries()) {
    const kind = (['subjects', 'images'] as const).find((kind) => gives(own, kind));
    const { name: input } = inputOf(content, node);
    if (!kind || 'input' in own || strips.some((strip) => strip.input === input && strip.kind === kind)) continue;
    const lazy = await values.at<Values[typeof kind]>(node);
    const urls: string[] = [];
    for (const row of range(lazy.rows)) {
      const pixels = async (): Promise<Pixels> => {
        if (lazy.kind === 'images') return inColor(await lazy.load(row));
        const subject = await lazy.load(row);
        if (subject.mask?.includes(0)) masked.add(input);
        return withBackdropFaded(subject);
      };
      urls.push(await shielded(async () => dataUrl(await pixels())));
    }
    strips.push({ input, step: own.step, kind, urls });
  }
  // With no backdrop to fade, the subjects would only repeat the images.
  const hasImages = (input: string): boolean =>
    strips.some((other) => other.input === input && other.kind === 'images');
  return strips.filter(({ input, kind }) => kind === 'images' || masked.has(input) || !hasImages(input));
}

export interface Projections {
  pca: number[][];
  /** Of the variance, in the two components. */
  shares: number[];
  umap: number[][];
}

/** Nothing where the rows are too few, or vary in under two directions. */
export async function project({ table, seed }: { table: Matrix; seed: number }): Promise<Projections | undefined> {
  if (table.rows < 8) return undefined;
  const { mean, variances, components } = pca(table, Math.min(UMAP_COMPONENTS, table.cols));
  const count = components.length / table.cols;
  if (count < 2) return undefined;
  const scores = applyLinear(projectionOf({ mean, components }), table);
  const points = range(scores.rows).map((row) => [...rowOf(scores, row)]);
  const { UMAP } = await import('umap-js');
  const umap = new UMAP({ nNeighbors: Math.min(UMAP_NEIGHBOURS, table.rows - 1), nEpochs: 200, random: seeded(seed) });
  return {
    pca: points.map((point) => point.slice(0, 2)),
    shares: [...variances.slice(0, 2)].map((variance) => variance / sum(variances)),
    umap: umap.fit(points),
  };
}
