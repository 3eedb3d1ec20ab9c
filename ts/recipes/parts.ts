// Pieces that presets, studies and `auto` share.
import type { Configured } from '../steps/apply.js';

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
  { step: 'spearman', threshold: 0.2 },
  { step: 'deskew' },
  { step: 'standardize' },
];
