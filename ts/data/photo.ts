import type sharp from 'sharp';
import type { CreateRaw, SharpOptions } from 'sharp';
import { unwritten } from '../kernels/memory.js';
import type { Pixels, Rectangle } from '../kernels/photos.js';
import { native } from '../native/addon.js';
import { fail, messageOf } from '../support/errors.js';
import { load } from '../support/package.js';
import { describeType, readLimited, typeOfBytes } from './file-kind.js';
import type { PhotoSource } from './frame.js';

type Pipeline = ReturnType<typeof sharp>;

const MOST_MEGABYTES = 512;
/** From this many times smaller, sharp lets libjpeg decode at an eighth. */
const EIGHTH_FROM = 9;
/** Under a ninth of a phone photo's side. */
export const PREVIEW_SIDE = 440;
const MOST_PIXELS = 16_383 ** 2;

export interface Size {
  width: number;
  height: number;
}

export interface Stored {
  format: string;
  /** The EXIF orientation still to be applied. */
  orientation: number;
  space?: string;
  hasAlpha?: boolean;
  hasProfile?: boolean;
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

function pipelineOf(bytes: Uint8Array, options?: SharpOptions): Pipeline {
  return loadSharp()(bytes, { limitInputPixels: false, ...options });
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
  /** How the file stores it. */
  readonly stored: Stored;
  /** The file, or a HEIC's pixels. */
  readonly #bytes: Uint8Array;
  readonly #raw?: CreateRaw;
  /** Where a JPEG's blocks start, once a preview has skimmed them. */
  #marks?: Uint32Array;
  /** Upright, if a small photo has served as its own preview. */
  #whole?: Pixels;

  private constructor(name: string, size: Size, stored: Stored, bytes: Uint8Array, raw?: CreateRaw) {
    this.name = name;
    this.size = size;
    this.stored = stored;
    this.#bytes = bytes;
    this.#raw = raw;
  }

  static async open(
    source: PhotoSource,
    name: string = typeof source === 'string' ? source : 'the photo',
  ): Promise<Photo> {
    if (source.length === 0) fail('MISSING_INPUT', 'no photo is given');
    const bytes = typeof source === 'string' ? readLimited(source, 'a photo', MOST_MEGABYTES) : source;
    const type = typeOfBytes(bytes);
    const { format } = type;
    if (type.kind !== 'photo') fail('BAD_PHOTO', `${name} cannot be decoded as a photo: it is ${describeType(type)}`);
    if (format === 'HEIC') {
      const { data, ...size } = await decoding(name, async () => native.decodeHeic(bytes, MOST_PIXELS));
      const raw = { ...size, channels: (data.length / (size.width * size.height)) as 3 | 4 };
      const stored = { format, orientation: 1, hasAlpha: raw.channels === 4 };
      return new Photo(name, size, stored, data, raw);
    }
    const { autoOrient: size, orientation = 1, ...more } = await decoding(name, () => pipelineOf(bytes).metadata());
    if (size.width * size.height > MOST_PIXELS)
      fail('BAD_PHOTO', `${name} is ${size.width} x ${size.height} px, and a photo may have 268 million; shrink it`);
    const { space, hasAlpha, hasProfile, depth } = more;
    if (depth !== 'uchar' && depth !== 'ushort')
      fail(
        'BAD_PHOTO',
        `${name} has pixels of type ${depth}, which do not say what white is; save it with 8 or 16 bits`,
      );
    return new Photo(name, size, { format, orientation, space, hasAlpha, hasProfile }, bytes);
  }

  get longSide(): number {
    return Math.max(this.size.width, this.size.height);
  }

  sizeAt(longSide: number): Size {
    const scaled = (side: number): number => Math.max(1, Math.round((side * longSide) / this.longSide));
    return { width: scaled(this.size.width), height: scaled(this.size.height) };
  }

  /** The whole frame, small, by the quickest route. */
  async preview(longSide: number): Promise<Pixels> {
    const size = this.sizeAt(longSide);
    if (longSide === this.longSide) {
      this.#whole ??= await this.#pixels(pipelineOf(this.#bytes, { autoOrient: true, raw: this.#raw }));
      return this.#whole;
    }
    const isEighth = this.size.width >= EIGHTH_FROM * size.width && this.size.height >= EIGHTH_FROM * size.height;
    const outline = isEighth && this.stored.format === 'JPEG' ? native.jpegOutline(this.#bytes) : null;
    this.#marks = outline?.marks;
    const pipeline = pipelineOf(outline?.jpeg ?? this.#bytes, { autoOrient: true, raw: this.#raw });
    return this.#pixels(pipeline.resize({ ...size, fit: 'fill', kernel: 'linear' }));
  }

  /** A rectangle of the frame resampled to `frame`. Rows below it are never decoded. */
  async region(frame: Size, rectangle: Rectangle): Promise<Pixels> {
    const isResampled = frame.width !== this.size.width || frame.height !== this.size.height;
    if (this.#whole && !isResampled) return cutOut(this.#whole, rectangle);
    // Cut in the stored orientation, since sharp would decode the whole photo to turn it first.
    const [swap, mirrorX, mirrorY] = UPRIGHT[this.stored.orientation] ?? [false, false, false];
    const { width, height } = rectangle;
    const left = mirrorX ? frame.width - rectangle.left - width : rectangle.left;
    const top = mirrorY ? frame.height - rectangle.top - height : rectangle.top;
    const area = swap ? { left: top, top: left, width: height, height: width } : { left, top, width, height };
    const part = isResampled
      ? undefined
      : this.#marks && native.jpegCrop(this.#bytes, this.#marks, area.left, area.top, area.width, area.height);
    const pipeline = pipelineOf(part?.jpeg ?? this.#bytes, { raw: this.#raw });
    if (isResampled) {
      const stored = swap ? { width: frame.height, height: frame.width } : frame;
      pipeline.resize({ ...stored, fit: 'fill', fastShrinkOnLoad: false });
    }
    const cut = await this.#pixels(
      pipeline.extract({ ...area, left: area.left - (part?.left ?? 0), top: area.top - (part?.top ?? 0) }),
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

function cutOut(photo: Pixels, { left, top, width, height }: Rectangle): Pixels {
  const rgb = unwritten(Uint8Array, 3 * width * height);
  for (let y = 0; y < height; y++) {
    const start = 3 * ((top + y) * photo.width + left);
    rgb.set(new Uint8Array(photo.rgb.buffer, photo.rgb.byteOffset + start, 3 * width), 3 * width * y);
  }
  return { rgb, width, height };
}

async function decoding<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    return fail(
      'BAD_PHOTO',
      `${name} cannot be decoded (${messageOf(error).split('\n')[0]}); replace it with a whole JPEG, PNG, TIFF, WebP or HEIC file`,
    );
  }
}
