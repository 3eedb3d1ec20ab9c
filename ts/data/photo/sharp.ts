import type sharp from 'sharp';
import type { SharpOptions } from 'sharp';
import type { Pixels } from '../../kernels/photos.js';
import { load } from '../../support/package.js';

export type Pipeline = ReturnType<typeof sharp>;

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

export function pipelineOf(bytes: Uint8Array, options?: SharpOptions): Pipeline {
  return loadSharp()(bytes, { limitInputPixels: false, ...options });
}

/** In sRGB, with transparency as black. */
export async function pixelsOf(pipeline: Pipeline): Promise<Pixels> {
  const { data, info } = await pipeline.flatten().toColourspace('srgb').raw().toBuffer({ resolveWithObject: true });
  return { rgb: data, width: info.width, height: info.height };
}

/** From the colours of an ICC profile. sharp takes one only from a file, so the pixels go to it as a plain TIFF. */
export function inSrgb({ rgb, width, height }: Pixels, profile: Uint8Array): Promise<Pixels> {
  const [BYTES, NUMBER, DIRECTORY_END] = [7, 4, 256];
  // Width, height, bits, RGB, where the pixels start, channels, their length, and the profile.
  const numbers = {
    256: width,
    257: height,
    258: 8,
    262: 2,
    273: DIRECTORY_END + profile.length,
    277: 3,
    279: rgb.length,
  };
  const entries = [
    ...Object.entries(numbers).map(([tag, value]) => [Number(tag) | (NUMBER << 16), 1, value]),
    [34_675 | (BYTES << 16), profile.length, DIRECTORY_END],
  ];
  const directory = Buffer.alloc(DIRECTORY_END);
  directory.set([...Buffer.from('II*'), 0, 8, 0, 0, 0, entries.length]);
  directory.set(new Uint8Array(Uint32Array.from(entries.flat()).buffer), 10);
  return pixelsOf(pipelineOf(Buffer.concat([directory, profile, rgb])));
}
