import type { CreateRaw } from 'sharp';
import { free, unwritten } from '../../kernels/memory.js';
import { type Pixels, type Rectangle, turn, turnedSize } from '../../kernels/photos.js';
import { native } from '../../native/addon.js';
import { fail, SpectrogradeError } from '../../support/errors.js';
import { describeType, readLimited, typeOfBytes } from '../file-kind.js';
import type { PhotoSource } from '../frame.js';
import {
  isSameSize,
  jpegShrink,
  type Size,
  sourceOf,
  storedArea,
  UPRIGHT_WAYS,
  type View,
  viewFrom,
  whole,
} from './geometry.js';
import { inSrgb, pipelineOf, pixelsOf } from './sharp.js';

const MOST_MEGABYTES = 512;
/** Under a ninth of a phone photo's side, so that it is decoded at an eighth. */
export const PREVIEW_SIDE = 440;
const MOST_PIXELS = 16_383 ** 2;
/** A view made from more is left to sharp, which holds only a few rows at a time. Applying a profile takes three copies. */
const MOST_HELD_PIXELS = { plain: 16e6, profiled: 2e6 };

export interface Stored {
  format: string;
  /** The EXIF orientation still to be applied. */
  orientation: number;
  space?: string;
  hasAlpha?: boolean;
  /** An ICC profile. */
  profile?: Uint8Array;
  /** Whether it has 16 bits a channel. */
  isDeep?: boolean;
  /** For pixels that are no longer in a file. */
  raw?: CreateRaw;
}

/** An image file, from which parts can be decoded: upright, in sRGB, with transparency as black. */
export class Photo {
  readonly name: string;
  /** Upright. */
  readonly size: Size;
  /** How the file stores it. */
  readonly stored: Stored;
  /** The file, or a HEIC's pixels. */
  readonly #bytes: Uint8Array;
  /** Where a JPEG's units start: none until it is first decoded, and `null` if only sharp can. */
  #marks: Uint32Array | null;
  /** As stored, if a preview needed them all. */
  #whole?: Pixels;

  private constructor(name: string, size: Size, stored: Stored, bytes: Uint8Array) {
    this.name = name;
    this.size = size;
    this.stored = stored;
    this.#bytes = bytes;
    this.#marks = stored.format === 'JPEG' ? new Uint32Array() : null;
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
      return new Photo(name, size, { format, orientation: 1, hasAlpha: raw.channels === 4, raw }, data);
    }
    const { autoOrient: size, orientation = 1, ...more } = await decoding(name, () => pipelineOf(bytes).metadata());
    if (size.width * size.height > MOST_PIXELS)
      fail('BAD_PHOTO', `${name} is ${size.width} x ${size.height} px, and a photo may have 268 million; shrink it`);
    const { space, hasAlpha, icc: profile, depth } = more;
    if (depth !== 'uchar' && depth !== 'ushort')
      fail(
        'BAD_PHOTO',
        `${name} has pixels of type ${depth}, which do not say what white is; save it with 8 or 16 bits`,
      );
    return new Photo(name, size, { format, orientation, space, hasAlpha, profile, isDeep: depth === 'ushort' }, bytes);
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
    const frame = this.sizeAt(longSide);
    return this.#upright(frame, whole(frame), true);
  }

  /** A rectangle of the frame resampled to `frame`. */
  region(frame: Size, rectangle: Rectangle): Promise<Pixels> {
    return this.#upright(frame, rectangle, false);
  }

  /** Frees what was kept for a later view. The views already given stay whole. */
  release(): void {
    this.#free(this.#whole);
    this.#whole = undefined;
  }

  /** Turns the pixels last, when they are fewest. */
  async #upright(uprightFrame: Size, rectangle: Rectangle, isPreview: boolean): Promise<Pixels> {
    const way = UPRIGHT_WAYS[this.stored.orientation] ?? 0;
    const [size, frame] = [turnedSize(this.size, way), turnedSize(uprightFrame, way)];
    const view = { frame, area: storedArea(rectangle, frame, way), isPreview };
    const pixels = await decoding(this.name, async () => (await this.#direct(size, view)) ?? this.#bySharp(size, view));
    return way ? turn(pixels, way) : pixels;
  }

  /** The pixels that `#bySharp` gives, where they can be had without decoding anything twice. */
  async #direct(full: Size, view: View): Promise<Pixels | undefined> {
    const { format, isDeep, profile } = this.stored;
    const shrink = format === 'JPEG' ? jpegShrink(full, view) : 1;
    const size = { width: Math.floor(full.width / shrink), height: Math.floor(full.height / shrink) };
    const source = sourceOf(size, view);
    if (!source || source.width * source.height > MOST_HELD_PIXELS[profile ? 'profiled' : 'plain']) return undefined;
    // sharp resamples these in their own depth, or as it decodes them.
    if ((isDeep || format === 'WebP') && !isSameSize(size, view.frame)) return undefined;
    if (shrink === 1 && view.isPreview)
      this.#whole ??=
        (await this.#jpegPart(1, source)) ?? (await this.#bySharp(full, { ...view, frame: full, area: source }));
    if (shrink === 1 && this.#whole) return viewFrom(this.#whole, whole(size), size, view);
    const part = await this.#jpegPart(shrink, source);
    if (!part || isSameSize(size, view.frame)) return part;
    const pixels = viewFrom(part, source, size, view);
    this.#free(part);
    return pixels;
  }

  /** sharp's own buffers cannot be freed early. */
  #free(decoded: Pixels | undefined): void {
    if (decoded && !Buffer.isBuffer(decoded.rgb)) free(decoded.rgb.buffer);
  }

  async #jpegPart(shrink: number, area: Rectangle): Promise<Pixels | undefined> {
    if (!this.#marks) return undefined;
    const pixels = { rgb: unwritten(Uint8Array, 3 * area.width * area.height), width: area.width, height: area.height };
    const found = native.decodeJpeg(this.#bytes, shrink, area, this.#marks, pixels.rgb);
    if (!found || this.#marks.length === 0) this.#marks = found;
    if (!found) return undefined;
    return this.stored.profile ? inSrgb(pixels, this.stored.profile) : pixels;
  }

  #bySharp(size: Size, { frame, area, isPreview }: View): Promise<Pixels> {
    const pipeline = pipelineOf(this.#bytes, { raw: this.stored.raw });
    if (!isSameSize(size, frame))
      pipeline.resize({
        ...frame,
        fit: 'fill',
        kernel: isPreview ? 'linear' : 'lanczos3',
        fastShrinkOnLoad: isPreview,
      });
    const { left, top, width, height } = area;
    return pixelsOf(pipeline.extract({ left, top, width, height }));
  }
}

async function decoding<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    // libvips has one error buffer for the whole process, so its reason may be missing or another photo's.
    const reason =
      error instanceof SpectrogradeError ? error.message : 'it is cut short, damaged or in a rare encoding';
    return fail(
      'BAD_PHOTO',
      `${name} cannot be decoded (${reason}); replace it with a whole JPEG, PNG, TIFF, WebP or HEIC file`,
    );
  }
}
