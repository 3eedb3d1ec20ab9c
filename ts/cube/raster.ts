// A map as an ENVI file: a classification, or one band of numbers.
import { existsSync, readFileSync } from 'node:fs';
import type { CubeHeader } from '../data/cube/header.js';
import type { Outcome } from '../data/target.js';
import { range } from '../support/lists.js';
import { classColor } from './colors.js';

const START = 'ENVI\ndescription = {A map by spectrograde}\n';

export function isOurRaster(header: string): boolean {
  return existsSync(header) && readFileSync(header, 'utf8').startsWith(START);
}

/** `codes` is empty for numbers. */
export function rasterValues(values: Float32Array, codes: number[]): Uint8Array | Float32Array {
  if (codes.length === 0) return values;
  const coded = new Uint8Array(values.length);
  for (let pixel = 0; pixel < values.length; pixel++)
    if (!Number.isNaN(values[pixel])) coded[pixel] = codes[values[pixel] | 0];
  return coded;
}

export function rasterHeader(
  { layout, georeference }: CubeHeader,
  { name, classes }: Outcome,
  codes: number[],
): string {
  // A header has no way to quote these.
  const plain = (text: string): string => text.replace(/[,{}\p{Cc}]+/gu, ' ');
  const places = range(Math.max(0, ...codes)).map((code) => codes.indexOf(code + 1));
  const names = places.map((place) => (place < 0 ? 'Unused' : plain(classes[place])));
  const colors = places.flatMap((place) => (place < 0 ? [0, 0, 0] : classColor(place)));
  const own =
    codes.length > 0
      ? [
          'file type = ENVI Classification',
          'data type = 1',
          `classes = ${places.length + 1}`,
          `class names = {Unclassified, ${names.join(', ')}}`,
          `class lookup = {0, 0, 0, ${colors.join(', ')}}`,
        ]
      : ['file type = ENVI Standard', 'data type = 4', 'data ignore value = nan'];
  const shape = [
    `samples = ${layout.samples}`,
    `lines = ${layout.lines}`,
    'bands = 1',
    'header offset = 0',
    'interleave = bsq',
    'byte order = 0',
  ];
  return `${START}${[...shape, ...own, `band names = {${plain(name)}}`, ...georeference].join('\n')}\n`;
}
