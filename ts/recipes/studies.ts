// Each paper's grid of methods, as recipes to compare on the user's data.
import { isIndex } from '../data/axis.js';
import { findInput, type InputSpec } from '../data/inputs.js';
import type { Task } from '../data/target.js';
import { FIELD_KINDS } from '../kernels/spectra.js';
import type { Configured } from '../steps/apply.js';
import { counted } from '../support/text.js';
import { FISH_SENSOR, fishPhoto, PIXEL_SVM_GRID, PLUM_SHAPE, plumPhoto, plumSpectrum, SVM_GRID } from './parts.js';
import { branchInput } from './plan.js';
import { PRESETS } from './presets.js';
import type { Branch, Pipeline, Recipe } from './recipe.js';

export interface Protocol {
  description: string;
  folds: number;
  /** Makes it a single split, which tests on this many of the folds. */
  testFolds?: number;
  /** Whether the pooled outlier screen runs on all rows before they are split. */
  screenFirst?: boolean;
}

type Named = Pipeline & { name: string };

/** What a study is fitted to. */
export interface Occasion {
  inputs: readonly InputSpec[];
  task?: Task;
  paperProtocol: boolean;
  /** In place of the paper's own. */
  backbone?: string;
}

const steps = (...names: string[]): Configured[] => names.map((step) => ({ step }));

function lettuce(): Named[] {
  const preprocessing = [['savgol'], ['snv'], ['msc'], ['msc', 'savgol'], ['snv', 'savgol'], ['snv', 'msc']];
  return preprocessing.flatMap((first) =>
    [[], [{ step: 'spa', keep: [10, 20, 40] }]].flatMap((spa) =>
      ['alda', 'clda', 'mlda', 'nlda'].flatMap((discriminant) =>
        steps('cart', 'boost').map((estimator) => {
          const chain = [...steps(...first), ...spa, ...steps(discriminant)];
          return {
            name: [...chain, estimator].map(({ step }) => step).join(' + '),
            branches: [{ input: 'spectrum', steps: chain }],
            estimator,
          };
        }),
      ),
    ),
  );
}

function lamb({ paperProtocol: screenedAlready, backbone }: Occasion): Named[] {
  const smoothed: Configured[] = [
    ...(screenedAlready ? [] : [{ step: 'screen', scope: 'pooled' }]),
    { step: 'savgol' },
  ];
  const backbones = backbone ? [backbone] : ['resnet18', 'squeezenet', 'mobilenetv2'];
  const [first] = backbones;
  const deep = (kind: string, backbone: string, keep: number): Branch => ({
    input: 'spectrum',
    steps: [
      ...smoothed,
      { step: 'field', kind },
      { step: 'embed', backbone },
      { step: 'standardize' },
      ...(keep < 1 ? [{ step: 'svm-rfe', keep }] : []),
    ],
  });
  const photo = (...selection: string[]): Branch => ({
    input: 'photo',
    steps: [{ step: 'segment' }, { step: 'color-texture', angles: 'each' }, ...steps(...selection, 'standardize')],
  });
  const classified = (name: string, branches: Branch[], ...more: Configured[]): Named[] =>
    [SVM_GRID, { step: 'pls' }, ...more].map((estimator) => ({
      name: `${name} + ${estimator.step}`,
      branches,
      estimator,
    }));
  return [
    ...classified('plain spectra', [{ input: 'spectrum', steps: smoothed }], { step: 'knn' }),
    ...FIELD_KINDS.flatMap((kind) =>
      backbones.flatMap((backbone) => classified(`${kind} ${backbone}`, [deep(kind, backbone, 1)])),
    ),
    ...[20, 10, 5].flatMap((percent) => classified(`gadf ${first} ${percent}%`, [deep('gadf', first, percent / 100)])),
    ...classified('all photo features', [photo()]),
    ...classified('selected photo features', [photo('spearman')]),
    ...[100, 20, 10, 5].flatMap((percent) =>
      classified(`gadf ${first} ${percent}% + photo`, [deep('gadf', first, percent / 100), photo('spearman')]),
    ),
  ];
}

function fish({ backbone }: Occasion): Named[] {
  const backbones = backbone ? [backbone] : ['resnet50', 'mobilenetv2', 'efficientnet-b2', 'convnext-base'];
  const sources: [string, Branch[]][] = [
    ['sensor', [FISH_SENSOR]],
    ...backbones.flatMap((backbone): [string, Branch[]][] => [
      [backbone, [fishPhoto(backbone)]],
      [`${backbone} + sensor`, [fishPhoto(backbone), FISH_SENSOR]],
    ]),
  ];
  const papers = sources.flatMap(([name, branches]) =>
    steps('svm', 'forest', 'mlp').map((estimator) => ({ name: `${name} + ${estimator.step}`, branches, estimator })),
  );
  return [...papers, PRESETS.find(({ name }) => name === 'cnn-sensor-mlp') as Named];
}

function plum({ inputs, task, backbone = 'vgg16' }: Occasion): Named[] {
  const spec = findInput(inputs, 'spectrum');
  const reaches =
    spec?.kind === 'spectrum' && spec.unit !== 'cm-1' && spec.axis[0] <= 950 && (spec.axis.at(-1) as number) >= 1550;
  const crop = reaches && !isIndex(spec.axis) ? [{ step: 'crop', ranges: '900:1350,1400:1600' }] : [];
  const network = (name: string, branches: Branch[], settings = {}): Named => ({
    name,
    branches,
    estimator: { step: 'bimodal-net', ...settings },
  });
  const [photo, spectrum] = [plumPhoto(backbone, { step: 'augment' }), plumSpectrum(...crop)];
  const all = [photo, PLUM_SHAPE, spectrum];
  const compared = [
    network('bimodal-net', all),
    network(`${backbone} alone`, [photo]),
    { name: 'cnn-1d alone', branches: [spectrum], estimator: { step: 'cnn-1d' } },
  ];
  return [
    ...compared,
    network('bimodal-net without red ratio and circularity', [photo, spectrum]),
    network('bimodal-net without augmentation', all.with(0, plumPhoto(backbone))),
    network('bimodal-net without class weights', all, { balance: 0 }),
    network('bimodal-net without the residual block', all, { residual: false }),
    ...(task === 'regress' ? [] : compared).map(({ name, branches: [first, ...others], estimator }) => ({
      name: `${name}, 33% of training labels wrong`,
      branches: [{ ...first, steps: [...first.steps, { step: 'label-noise' }] }, ...others],
      estimator,
    })),
  ];
}

function redMeat(): Named[] {
  const features = [
    ['raw', false],
    ['l2', false],
    ['l2', true],
    ['snv', false],
    ['snv', true],
  ] as const;
  return ['pixel', 'superpixel'].flatMap((form) =>
    features.map(([scaling, texture]) => {
      const normalised = scaling === 'raw' ? [] : ['savgol', scaling, 'forest-rfe'];
      const chain = [{ step: 'superpixels', form, texture }, ...steps('kennard-stone', ...normalised, 'standardize')];
      return {
        name: `${scaling}${texture ? ' + texture' : ''}, by ${form}`,
        branches: [{ input: 'spectrum', steps: chain }],
        estimator: PIXEL_SVM_GRID,
      };
    }),
  );
}

export type StudyName = 'lamb' | 'red-meat' | 'fish' | 'lettuce' | 'plum';

interface Study {
  recipes(occasion: Occasion): Named[];
  protocol: Protocol;
}

const FIVE_FOLDS: Protocol = { description: 'stratified 5-fold cross-validation of rows, ignoring groups', folds: 5 };

export const STUDIES: Record<StudyName, Study> = {
  lamb: {
    recipes: lamb,
    protocol: {
      description: 'outliers removed first, then one stratified 7:3 split of rows, ignoring groups',
      folds: 10,
      testFolds: 3,
      screenFirst: true,
    },
  },
  'red-meat': {
    recipes: redMeat,
    protocol: { description: 'stratified 10-fold cross-validation of pixels, ignoring groups', folds: 10 },
  },
  fish: { recipes: fish, protocol: FIVE_FOLDS },
  lettuce: { recipes: lettuce, protocol: FIVE_FOLDS },
  plum: {
    recipes: plum,
    protocol: { description: 'one stratified 64/16/20 split of rows, ignoring groups', folds: 5, testFolds: 1 },
  },
};

/** The study's recipes for which the data has the inputs. If it has none, all are returned, to fail by name. */
export function studyRecipes(name: StudyName, occasion: Occasion, notes: Set<string>): Recipe[] {
  const all = STUDIES[name].recipes(occasion);
  const lacking = ({ branches }: Named): string[] =>
    branches.map(({ input }) => input).filter((input) => !branchInput(occasion.inputs, input));
  const possible = all.filter((recipe) => lacking(recipe).length === 0);
  if (possible.length < all.length)
    notes.add(
      `left out ${counted(all.length - possible.length, 'recipe')} of the study, for want of one input "${all.flatMap(lacking)[0]}"`,
    );
  return possible.length > 0 ? possible : all;
}
