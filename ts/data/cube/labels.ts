// A label image: each pixel's value is its class, and 0 is unlabelled.
import { native } from '../../native/addon.js';
import { fail, messageOf } from '../../support/errors.js';
import { readBytes } from '../../support/files.js';
import { range } from '../../support/lists.js';
import { listed } from '../../support/text.js';
import { isCubeFile } from '../file-kind.js';
import { loadSharp } from '../photo/sharp.js';
import { type CubeHeader, readCubeHeader } from './header.js';
import { NO_LIMITS } from './masks.js';
import { withIndicesAsGreys } from './palette.js';

const MOST_CLASSES = 100;

export interface Labels {
  /** For each pixel, its place in `names` from 1, or 0. */
  pixels: Uint8Array;
  /** A grey image's values, a colour one's colours as `#rrggbb`, or a classification raster's names. */
  names: string[];
  /** Their colours, where the values are places in a palette. */
  colors?: string[];
}

interface Raster {
  width: number;
  height: number;
  read(): Promise<{ valueAt(pixel: number): number; nameOf(value: number): string; palette?: number[] }>;
}

const hex = (color: number): string => `#${color.toString(16).padStart(6, '0')}`;

function enviRaster(path: string): Raster {
  const { layout, classNames } = readCubeHeader(path);
  if (layout.bands > 1) fail('BAD_TARGET', `the label image ${path} has ${layout.bands} bands, and must have 1`);
  const plain = {
    places: Uint32Array.of(0),
    darks: Float32Array.of(0),
    gains: Float32Array.of(1),
    ceiling: Number.NaN,
  };
  const read: Raster['read'] = async () => {
    const { states, brightness } = native.cubeImages(
      { layout, ...plain, ...NO_LIMITS },
      Uint32Array.from(range(layout.lines)),
      new Float32Array(),
    );
    return {
      valueAt: (pixel) => (states[pixel] === 0 ? brightness[pixel] : 0),
      nameOf: (value) => classNames?.[value] || String(value),
    };
  };
  return { width: layout.samples, height: layout.lines, read };
}

async function imageRaster(path: string): Promise<Raster> {
  const bytes = await readBytes(path);
  const indexed = withIndicesAsGreys(bytes);
  const image = loadSharp()(indexed?.png ?? bytes, { ignoreIcc: true });
  const undecodable = (error: unknown): never =>
    fail('BAD_TARGET', `the label image ${path} cannot be decoded (${messageOf(error)}); save it as PNG`);
  const {
    width,
    height,
    format,
    depth,
    bitsPerSample = 8,
    isPalette,
    channels: stored,
    hasAlpha,
  } = await image.metadata().catch(undecodable);
  if (format === 'jpeg')
    fail('BAD_TARGET', `the label image ${path} is a JPEG, which changes its values; paint it again as PNG`);
  const read: Raster['read'] = async () => {
    const [isWide, isGrey] = [depth !== 'uchar', stored - Number(hasAlpha) === 1];
    const space = isGrey ? (isWide ? 'grey16' : 'b-w') : 'srgb';
    const { data, info } = await image
      .toColourspace(space)
      .raw({ depth: isWide && isGrey ? 'ushort' : 'uchar' })
      .toBuffer({ resolveWithObject: true })
      .catch(undecodable);
    const values = isWide && isGrey ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2) : data;
    const { channels } = info;
    // Decoding stretches grey of under 8 bits over 0 to 255.
    const stretch = isGrey && !isPalette && bitsPerSample < 8 ? 255 / (2 ** bitsPerSample - 1) : 1;
    const valueAt = (pixel: number): number => {
      const at = pixel * channels;
      if (channels % 2 === 0 && values[at + channels - 1] === 0) return 0;
      const isColour = channels > 2 && (values[at] !== values[at + 1] || values[at] !== values[at + 2]);
      return isColour ? -((values[at] << 16) | (values[at + 1] << 8) | values[at + 2]) : values[at] / stretch;
    };
    return { valueAt, nameOf: (value) => (value < 0 ? hex(-value) : String(value)), palette: indexed?.palette };
  };
  return { width, height, read };
}

/** `given` names the values 1, 2, 3 and so on. The image's size is checked before it is decoded. */
export async function readLabels(
  path: string,
  { layout, path: cube }: CubeHeader,
  given: string[] = [],
): Promise<Labels> {
  const { width, height, read } = isCubeFile(path) ? enviRaster(path) : await imageRaster(path);
  if (width !== layout.samples || height !== layout.lines)
    fail(
      'BAD_TARGET',
      `the label image ${path} is ${width} x ${height} px, and ${cube} is ${layout.samples} x ${layout.lines}; they must be the same size`,
    );
  const { valueAt, nameOf, palette } = await read();
  const [pixels, places] = [new Uint8Array(width * height), new Map([[0, 0]])];
  for (let pixel = 0, last = 0, place = 0; pixel < pixels.length; pixel++) {
    const value = valueAt(pixel);
    if (value !== last) [last, place] = [value, places.get(value) ?? places.set(value, places.size).size - 1];
    if (place > MOST_CLASSES)
      fail(
        'BAD_TARGET',
        `the label image ${path} has over ${MOST_CLASSES} different values; paint it without soft edges, and do not resize it`,
      );
    pixels[pixel] = place;
  }
  const values = [...places.keys()].slice(1);
  const color = values.find((value) => value < 0 && !given.includes(nameOf(value)));
  if (color && given.length > 0)
    fail(
      'BAD_TARGET',
      `the classes ${listed(given)} name the values 1, 2 and so on, and ${path} is painted in colours such as ${nameOf(color)}; save it in grey or with a palette`,
    );
  const names = values.map((value) => given[value - 1] ?? nameOf(value));
  return { pixels, names, colors: palette && values.map((value) => hex(palette[value])) };
}
