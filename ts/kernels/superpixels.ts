import { native } from '../native/addon.js';
import { type MatrixLike, toMatrix, wholeNumber } from './matrix.js';

/** Row by row, with a pixel's channels side by side. */
export interface ChannelImage {
  data: Float32Array;
  width: number;
  height: number;
  channels: number;
  /** A byte for each pixel: 0 leaves it out, whatever its values. */
  mask?: Uint8Array;
}

export interface SlicOptions {
  /** The side of a typical superpixel, in pixels. */
  side: number;
  /** The distance in the image's values, as given, that counts as much as one `side` in space. */
  compactness: number;
}

export interface Superpixels {
  /** From 1 to `count`, in the order first met; 0 where masked. */
  labels: Uint32Array;
  count: number;
}

/** SLIC superpixels, each connected through its pixels' edges. */
export function slic(image: ChannelImage, { side, compactness }: SlicOptions): Superpixels {
  for (const name of ['width', 'height', 'channels'] as const) wholeNumber(image[name], name);
  return native.slic(image, wholeNumber(side, 'side'), compactness);
}

/** `count` rows that span `x`, or all if it has fewer: the two farthest apart, then each farthest from those before. */
export function kennardStone(x: MatrixLike, count: number): number[] {
  return native.kennardStone(toMatrix(x, 'x'), wholeNumber(count, 'count'));
}
