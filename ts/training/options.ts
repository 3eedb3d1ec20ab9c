import { z } from 'zod';
import { type Device, deviceOption } from '../backbones/device.js';
import { threadsOption } from '../runtime/workers.js';
import { type OnProgress, progressOption } from '../support/progress.js';

/** What `train` and `compare` both take. */
export interface RunOptions {
  /** Replaces the backbone of every `embed` step: a name, or the path of an ONNX file. */
  backbone?: string;
  /** Of the outer estimate. */
  folds?: number;
  /** How many of the cubes' pixels to learn from, where pixels are the rows. */
  pixels?: number;
  seed?: number;
  /** The whole thread budget; every core by default. It does not change the result. */
  threads?: number;
  /** Where backbones run; `cpu` by default. */
  device?: Device;
  /** `false` neither reads nor writes the features of photos and fields that are kept on disk. */
  cache?: boolean;
  onProgress?: OnProgress;
  signal?: AbortSignal;
}

export const runOptions = {
  backbone: z.string().min(1).optional(),
  folds: z.int().min(2).max(100).default(5),
  pixels: z.int().min(100).max(40_000).default(6000),
  seed: z.int().default(0),
  threads: threadsOption,
  device: deviceOption,
  cache: z.boolean().default(true),
  onProgress: progressOption,
  signal: z.instanceof(AbortSignal).optional(),
};
