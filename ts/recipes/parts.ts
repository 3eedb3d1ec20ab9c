// Pieces that presets, studies and `auto` share.
import type { Configured } from '../steps/apply.js';
import type { Branch } from './recipe.js';

export const SVM_GRID: Configured = {
  step: 'svm',
  c: [0.25, 1, 4, 16, 64, 256, 1024],
  gammaScale: [0.004, 0.016, 0.0625, 0.25, 1, 4],
};

/** With a larger C, a photo model fits the lighting of its training days and does worse on other days. */
export const PHOTO_SVM_GRID: Configured = { ...SVM_GRID, c: [0.25, 1, 4, 16] };

export const PHOTO_STEPS: readonly Configured[] = [
  { step: 'segment' },
  { step: 'color-texture', scales: 2 },
  { step: 'spearman', threshold: 0.1 },
  { step: 'deskew' },
  { step: 'standardize' },
];

/** The whole frame through a backbone. It is decoded at little more than the backbone's size. */
export function wholePhoto(backbone: string): Configured[] {
  return [{ step: 'segment', backdrop: 'none', megapixels: 0.1 }, { step: 'frame' }, { step: 'embed', backbone }];
}

export function fishPhoto(backbone: string): Branch {
  return { input: 'photo', steps: [...wholePhoto(backbone), { step: 'dense' }, { step: 'min-max' }] };
}

export const FISH_SENSOR: Branch = {
  input: 'sensor',
  steps: [{ step: 'one-hot' }, { step: 'histogram' }, { step: 'standardize' }],
};

export function plumPhoto(backbone: string, ...first: Configured[]): Branch {
  return { input: 'photo', steps: [...first, { step: 'segment' }, { step: 'frame' }, { step: 'embed', backbone }] };
}

export const PLUM_SHAPE: Branch = {
  input: 'photo',
  steps: [{ step: 'segment' }, { step: 'shape' }, { step: 'standardize' }],
};

export function plumSpectrum(...first: Configured[]): Branch {
  return { input: 'spectrum', steps: [...first, { step: 'equalize' }, { step: 'moving-average' }] };
}

/** A cube gives thousands of rows, so its grid is a coarse one. */
export const PIXEL_SVM_GRID: Configured = { step: 'svm', c: [4, 32, 256], gammaScale: [0.06, 0.25, 1] };
