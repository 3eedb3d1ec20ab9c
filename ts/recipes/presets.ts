import { spectrumSpec } from '../data/axis.js';
import { range } from '../support/lists.js';
import { autoRecipe } from './auto.js';
import {
  FISH_SENSOR,
  fishPhoto,
  PHOTO_STEPS,
  PHOTO_SVM_GRID,
  PIXEL_SVM_GRID,
  PLUM_SHAPE,
  plumPhoto,
  plumSpectrum,
  SVM_GRID,
} from './parts.js';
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

/** A strong penalty, trained to the end, keeps a hundred rows from being learned by heart. */
const FUSING_MLP = { step: 'mlp', l2: 1, rate: 0.003, epochs: 300, patience: 300, dropout: [0, 0.25] };

export const PRESETS: readonly Recipe[] = [
  // As it stands for a typical table of spectra. Training by name makes it anew for the data in hand.
  autoRecipe({ size: 200, inputs: [spectrumSpec('spectrum', { header: range(500) }, [], {})] }),
  {
    name: 'pls',
    description: 'Spectra: SNV, a tuned derivative, and PLS regression or PLS-DA.',
    branches: [
      { input: 'spectrum', steps: [{ step: 'snv' }, { step: 'savgol', window: 11, order: 2, derivative: [0, 1, 2] }] },
    ],
    estimator: { step: 'pls', components: range(20).map((index) => index + 1), decide: 'lda' },
  },
  {
    name: 'nlda-boost',
    description: 'Spectra, for classes: MSC, null-space LDA and boosted trees (the lettuce paper).',
    branches: [{ input: 'spectrum', steps: [{ step: 'msc' }, { step: 'nlda', axes: 'validated' }] }],
    estimator: { step: 'boost' },
  },
  {
    name: 'gadf-svm',
    description: 'Spectra as GADF images through ResNet18, SVM-RFE and an SVM (the lamb paper).',
    branches: [gadf],
    estimator: SVM_GRID,
  },
  {
    name: 'photo-svm',
    description: 'Photos: colour and texture, Spearman selection and an SVM (the lamb paper).',
    branches: [{ input: 'photo', steps: [...PHOTO_STEPS, { step: 'decorrelate' }] }],
    estimator: PHOTO_SVM_GRID,
  },
  {
    name: 'gadf-photo-svm',
    description: 'Spectra and photos as above, fused before the SVM (the lamb paper).',
    branches: [
      gadf,
      {
        input: 'photo',
        steps: PHOTO_STEPS.toSpliced(1, 2, { step: 'color-texture' }, { step: 'spearman', threshold: 0.2 }),
      },
    ],
    estimator: SVM_GRID,
  },
  ...(['superpixel', 'pixel'] as const).map((form) => ({
    name: `${form}-svm`,
    description: `Cubes: SLIC superpixels, SNV, forest RFE, texture and an SVM, with an answer for each ${form} (the red-meat paper).`,
    branches: [
      {
        input: 'spectrum',
        steps: [
          { step: 'superpixels', form, side: form === 'pixel' ? 10 : [10, 6], texture: [false, true] },
          { step: 'kennard-stone' },
          { step: 'savgol', window: 9, order: 2 },
          { step: 'snv' },
          { step: 'forest-rfe' },
          { step: 'standardize' },
          { step: 'decorrelate', ridge: [100, 0.2] },
        ],
      },
    ],
    estimator: PIXEL_SVM_GRID,
  })),
  {
    name: 'cnn-sensor-mlp',
    description:
      'Photos through ResNet50 and a trained layer, fused with a sensor or spectrum in an MLP (the fish paper).',
    branches: [
      fishPhoto('resnet50'),
      {
        ...FISH_SENSOR,
        steps: FISH_SENSOR.steps.toSpliced(
          -1,
          1,
          { step: 'standardize', scale: ['each', 'block'] },
          { step: 'equalize' },
        ),
      },
    ],
    estimator: FUSING_MLP,
  },
  {
    name: 'cnn-mlp',
    description: 'Photos alone, as in cnn-sensor-mlp.',
    branches: [fishPhoto('resnet50')],
    estimator: FUSING_MLP,
  },
  {
    name: 'bimodal-net',
    description:
      'Photos through ResNet50, their redness and roundness, and spectra through a 1-D CNN, in one network (the plum paper).',
    branches: [plumPhoto('resnet50', { step: 'augment' }), PLUM_SHAPE, plumSpectrum()],
    estimator: { step: 'bimodal-net' },
  },
  {
    name: 'cnn-1d',
    description: 'Spectra alone, as in bimodal-net.',
    branches: [plumSpectrum()],
    estimator: { step: 'cnn-1d' },
  },
];
