import { z } from 'zod';
import { BACKBONE_NAMES } from '../backbones/catalogue.js';
import { threadsOption } from '../runtime/workers.js';
import { type OnProgress, progressOption } from '../support/progress.js';

/** What `train` and `compare` both take. */
export interface RunOptions {
  /** Replaces the backbone of every `embed` step. */
  backbone?: string;
  /** Of the outer estimate. */
  folds?: number;
  seed?: number;
  /** The whole thread budget; every core by default. It does not change the result. */
  threads?: number;
  onProgress?: OnProgress;
}

export const runOptions = {
  backbone: z.enum(BACKBONE_NAMES).optional(),
  folds: z.int().min(2).max(100).default(5),
  seed: z.int().default(0),
  threads: threadsOption,
  onProgress: progressOption,
};
