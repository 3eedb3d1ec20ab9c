// `map`: a picture, a raster that ENVI tools open, and each class's share of the area.
import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import { z } from 'zod';
import type { Background, PIXEL_STATES } from '../data/cube/source.js';
import { cubeOptions } from '../data/options.js';
import type { OpenModel } from '../model/fitted.js';
import { mapAsync } from '../runtime/streams.js';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { checkOutput, writeWhole } from '../support/files.js';
import { type OnProgress, progressOption, startStage } from '../support/progress.js';
import { startMapping, Totals } from './mapping.js';
import { drawMap, Preview } from './picture.js';
import { isOurRaster, rasterHeader, rasterValues } from './raster.js';

export interface MapOptions {
  /** A .png file. The raster goes beside it, as .hdr and .img. Without it, the result holds the values. */
  out?: string;
  white?: string;
  dark?: string;
  background?: Background;
  onProgress?: OnProgress;
}

export interface CubeMap {
  width: number;
  height: number;
  /** How many pixels have an answer, and how many are masked for each reason. */
  scored: number;
  masked: Record<Exclude<(typeof PIXEL_STATES)[number], 'kept'>, number>;
  /** For classes: each one's share of the scored pixels, and its value in the raster, where 0 is masked. */
  shares?: Record<string, number>;
  codes?: Record<string, number>;
  /** For numbers, over the scored pixels. In the raster a masked pixel is NaN. */
  mean?: number;
  range?: [number, number];
  files?: { picture: string; header: string; raster: string };
  /** The raster, line by line. */
  values?: Uint8Array | Float32Array;
}

const mapOptions = z.strictObject({
  out: z
    .string()
    .regex(/\.png$/i, 'expected the name of a .png file')
    .optional(),
  ...cubeOptions,
  onProgress: progressOption,
});

/** Classes that are small whole numbers keep them, as the values of the label image that they came from. */
function codesOf({ content: { outcome, roles } }: OpenModel): number[] {
  const own = outcome.classes.map((label) =>
    roles.labels?.includes(label) ? roles.labels.indexOf(label) + 1 : Number(label),
  );
  const fit =
    own.every((code) => Number.isInteger(code) && code >= 1 && code <= 255) && new Set(own).size === own.length;
  return fit ? own : own.map((_, place) => place + 1);
}

/** Masked pixels are NaN, and fail both comparisons. */
function widened(values: Float32Array, least: number, most: number): [number, number] {
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (values[pixel] < least) least = values[pixel];
    if (values[pixel] > most) most = values[pixel];
  }
  return [least, most];
}

export async function mapCube(model: OpenModel, path: string, options: MapOptions): Promise<CubeMap> {
  const { out, onProgress, ...reading } = checked(mapOptions, options, 'INVALID_OPTION', 'options');
  const { cube, strips } = await startMapping(model, {
    path: checked(z.string().min(1), path, 'INVALID_OPTION', 'cube'),
    ...reading,
  });
  const { samples: width, lines: height } = cube.header.layout;
  const { outcome } = model.content;
  const files = out === undefined ? undefined : outputFiles(out, [path, reading.white, reading.dark]);
  const [codes, totals, preview] = [codesOf(model), new Totals(), new Preview(width, height)];
  let [least, most] = [Infinity, -Infinity];
  const advance = startStage(onProgress, 'mapping', height);

  async function* parts(): AsyncGenerator<Uint8Array | Float32Array> {
    for await (const strip of strips()) {
      totals.add(strip);
      preview.add(strip);
      if (codes.length === 0) [least, most] = widened(strip.values, least, most);
      yield rasterValues(strip.values, codes);
      advance(strip.count);
    }
    totals.meanAnswer(cube);
  }
  let values: CubeMap['values'];
  if (files)
    await writeWhole(
      files.raster,
      mapAsync(parts(), (part) => new Uint8Array(part.buffer)),
    );
  else {
    values = new (codes.length > 0 ? Uint8Array : Float32Array)(width * height);
    let offset = 0;
    for await (const part of parts()) {
      values.set(part, offset);
      offset += part.length;
    }
  }

  const [scored, invalid, saturated, background, glare] = totals.counts;
  const byClass = (of: number[]): Record<string, number> =>
    Object.fromEntries(outcome.classes.map((label, place) => [label, of[place]]));
  const summary: Partial<CubeMap> =
    codes.length > 0
      ? { shares: byClass(totals.sizes.map((size) => size / scored)), codes: byClass(codes) }
      : { mean: totals.meanAnswer(cube)[0], range: [least, most] };
  const map = { width, height, scored, masked: { invalid, saturated, background, glare }, ...summary };
  if (!files) return { ...map, values };
  await writeWhole(files.header, [rasterHeader(cube.header, outcome, codes)]);
  await writeWhole(files.picture, [await drawMap(preview, outcome, map)]);
  return { ...map, files };
}

/** `scan.png` beside the cube `scan.hdr` is a natural name, so the raster then takes another. */
function outputFiles(picture: string, inputs: (string | undefined)[]): NonNullable<CubeMap['files']> {
  const { dir, name } = parse(picture);
  const isFree = (stem: string): boolean =>
    ['.hdr', '.img'].every((extension) => !existsSync(stem + extension)) || isOurRaster(`${stem}.hdr`);
  const stems = [join(dir, name), join(dir, `${name}-map`)];
  const stem =
    stems.find(isFree) ??
    fail('WRITE_FAILED', `the raster would overwrite ${stems[0]}.hdr or ${stems[1]}.hdr; name another picture`);
  const files = { picture, header: `${stem}.hdr`, raster: `${stem}.img` };
  for (const file of Object.values(files)) checkOutput(file, inputs);
  return files;
}
