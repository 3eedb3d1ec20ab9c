import type { Configured } from '../steps/apply.js';
import type { Branch, Recipe } from './recipe.js';

const gadf: Branch = {
  input: 'spectrum',
  steps: [
    { step: 'screen' },
    { step: 'savgol', window: 9, order: 2 },
    { step: 'field', kind: 'gadf' },
    { step: 'embed', backbone: 'resnet18' },
    { step: 'standardize' },
    { step: 'svm-rfe', keep: 0.1 },
  ],
};

const photo: Branch = {
  input: 'photo',
  steps: [
    { step: 'segment' },
    { step: 'color-texture' },
    { step: 'spearman', threshold: 0.2 },
    { step: 'deskew' },
    { step: 'standardize' },
  ],
};

// On its own a photo has to carry the grade, so it gets more features, and their overlap is discounted.
const photoAlone: Branch = {
  input: 'photo',
  steps: [...photo.steps.with(1, { step: 'color-texture', scales: 2 }), { step: 'decorrelate' }],
};

const spectrum: Branch = {
  input: 'spectrum',
  steps: [{ step: 'snv' }, { step: 'savgol', window: 9, order: 2, derivative: [0, 1, 2] }, { step: 'standardize' }],
};

const svm: Configured = {
  step: 'svm',
  c: [0.25, 1, 4, 16, 64, 256, 1024],
  gammaScale: [0.004, 0.016, 0.0625, 0.25, 1, 4],
};

// With a larger C, a photo model fits the lighting of its training days and does worse on other days.
const photoSvm: Configured = { ...svm, c: [0.25, 1, 4, 16] };

export const PRESETS: readonly Recipe[] = [
  {
    name: 'spectrum-svm',
    description: 'Spectra: SNV, a tuned derivative and an SVM. Needs no download.',
    branches: [spectrum],
    estimator: svm,
  },
  {
    name: 'gadf-svm',
    description: 'Spectra as GADF images through ResNet18, SVM-RFE and an SVM (the lamb paper).',
    branches: [gadf],
    estimator: svm,
  },
  {
    name: 'photo-svm',
    description: 'Photos: colour and texture, Spearman selection and an SVM (the lamb paper).',
    branches: [photoAlone],
    estimator: photoSvm,
  },
  {
    name: 'gadf-photo-svm',
    description: 'Both of the above, fused before the SVM (the lamb paper).',
    branches: [gadf, photo],
    estimator: svm,
  },
];
