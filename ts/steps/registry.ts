import { colorTexture } from './color-texture.js';
import { crop } from './crop.js';
import { decorrelate } from './decorrelate.js';
import { deskew } from './deskew.js';
import { embed } from './embed.js';
import { field } from './field.js';
import { savgol } from './savgol.js';
import { screen } from './screen.js';
import { segment } from './segment.js';
import { snv } from './snv.js';
import { spearman } from './spearman.js';
import { standardize } from './standardize.js';
import type { Step } from './step.js';
import { svm } from './svm.js';
import { svmRfe } from './svm-rfe.js';

const all: Step[] = [
  crop,
  savgol,
  snv,
  screen,
  field,
  embed,
  segment,
  colorTexture,
  standardize,
  deskew,
  decorrelate,
  spearman,
  svmRfe,
  svm,
];

export const STEPS: ReadonlyMap<string, Step> = new Map(all.map((step) => [step.name, step]));

/** For names that a checked recipe or model holds. */
export function stepNamed<Kind extends Step>(name: string): Kind {
  return STEPS.get(name) as Kind;
}
