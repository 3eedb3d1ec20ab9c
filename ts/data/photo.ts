import type sharp from 'sharp';
import type { Pixels, Rectangle } from '../kernels/photos.js';
import { fail, messageOf } from '../support/errors.js';
import { readBytes } from '../support/files.js';
import { load } from '../support/package.js';
import type { PhotoSource } from './frame.js';

type Pipeline = ReturnType<typeof sharp>;

export interface Size {
  width: number;
  height: number;
}

let library: typeof sharp | undefined;

export function loadSharp(): typeof sharp {
  if (!library) {
    library = load('sharp') as typeof sharp;
    // Parallelism is one photo per worker, and no photo is read twice.
    library.concurrency(1);
    library.cache(false);
  }
  return library;
}

/** For each EXIF orientation, what makes the stored pixels upright: swapping the axes, then mirroring each. */
const UPRIGHT: Record<number, [swap: boolean, mirrorX: boolean, mirrorY: boolean]> = {
  2: [false, true, false],
  3: [false, true, true],
  4: [false, false, true],
  5: [true, false, false],
  6: [true, true, false],
  7: [true, true, true],
  8: [true, false, true],
};

/** An image file, from which parts can be decoded: upright, in sRGB, with transparency as black. */
export class Photo {
  readonly name: string;
  /** Upright. */
  readonly size: Size;
  readonly #bytes: Uint8Array;
  readonly #orientation: number;

  private constructor(name: string, bytes: Uint8Array, size: Size, orientation: number) {
    this.name = name;
    this.size = size;
    this.#bytes = bytes;
    this.#orientation = orientation;
  }

  static async open(source: PhotoSource): Promise<Photo> {
    if (source.length === 0) fail('MISSING_INPUT', 'no photo is given');
    const name = typeof source === 'string' ? source : 'the photo';
    const bytes = typeof source === 'string' ? await readBytes(source) : source;
    if (/^ftyphei[cx]/.test(Buffer.from(bytes.subarray(4, 12)).toString('latin1'))) {
      fail('BAD_PHOTO', `${name} is HEIC, which this release cannot read; export it as JPEG`);
    }
    const { autoOrient, orientation = 1 } = await decoding(name, () => loadSharp()(bytes).metadata());
    return new Photo(name, bytes, autoOrient, orientation);
  }

  get longSide(): number {
    return Math.max(this.size.width, this.size.height);
  }

  sizeAt(longSide: number): Size {
    const scaled = (side: number): number => Math.max(1, Math.round((side * longSide) / this.longSide));
    return { width: scaled(this.size.width), height: scaled(this.size.height) };
  }

  /** The whole frame, small, by the quickest route. */
  preview(longSide: number): Promise<Pixels> {
    return this.#pixels(
      loadSharp()(this.#bytes, { autoOrient: true }).resize({
        ...this.sizeAt(longSide),
        fit: 'fill',
        kernel: 'linear',
      }),
    );
  }

  /** A rectangle of the frame resampled to `frame`. Rows below it are never decoded. */
  async region(frame: Size, rectangle: Rectangle): Promise<Pixels> {
    // Cut in the stored orientation, since sharp would decode the whole photo to turn it first.
    const [swap, mirrorX, mirrorY] = UPRIGHT[this.#orientation] ?? [false, false, false];
    const { width, height } = rectangle;
    const left = mirrorX ? frame.width - rectangle.left - width : rectangle.left;
    const top = mirrorY ? frame.height - rectangle.top - height : rectangle.top;
    let pipeline = loadSharp()(this.#bytes);
    if (frame.width !== this.size.width || frame.height !== this.size.height) {
      const stored = swap ? { width: frame.height, height: frame.width } : frame;
      pipeline = pipeline.resize({ ...stored, fit: 'fill', fastShrinkOnLoad: false });
    }
    const cut = await this.#pixels(
      pipeline.extract(swap ? { left: top, top: left, width: height, height: width } : { left, top, width, height }),
    );
    if (!(swap || mirrorX || mirrorY)) return cut;
    const raw = loadSharp()(cut.rgb, { raw: { width: cut.width, height: cut.height, channels: 3 } });
    // sharp mirrors before it turns, and a quarter turn of an upside-down image swaps its axes.
    return this.#pixels(swap ? raw.flip(!mirrorX).flop(mirrorY).rotate(90) : raw.flop(mirrorX).flip(mirrorY));
  }

  async #pixels(pipeline: Pipeline): Promise<Pixels> {
    const { data, info } = await decoding(this.name, () =>
      pipeline.flatten().toColourspace('srgb').raw().toBuffer({ resolveWithObject: true }),
    );
    return { rgb: data, width: info.width, height: info.height };
  }
}

async function decoding<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    return fail(
      'BAD_PHOTO',
      `${name} cannot be decoded (${messageOf(error).split('\n')[0]}); replace it with a whole JPEG, PNG, TIFF or WebP file`,
    );
  }
}
