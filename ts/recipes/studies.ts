// Each paper's grid of methods, as recipes to compare on the user's data.
import { BACKBONE_NAMES } from '../backbones/catalogue.js';
import { findInput, type InputSpec } from '../data/inputs.js';
import { FIELD_KINDS } from '../kernels/spectra.js';
import type { Configured } from '../steps/apply.js';
import { counted } from '../support/text.js';
import { SVM_GRID } from './parts.js';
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

function lamb(screenedAlready: boolean): Named[] {
  const smoothed: Configured[] = [
    ...(screenedAlready ? [] : [{ step: 'screen', scope: 'pooled' }]),
    { step: 'savgol' },
  ];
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
      BACKBONE_NAMES.flatMap((backbone) => classified(`${kind} ${backbone}`, [deep(kind, backbone, 1)])),
    ),
    ...[20, 10, 5].flatMap((percent) =>
      classified(`gadf resnet18 ${percent}%`, [deep('gadf', 'resnet18', percent / 100)]),
    ),
    ...classified('all photo features', [photo()]),
    ...classified('selected photo features', [photo('spearman')]),
    ...[100, 20, 10, 5].flatMap((percent) =>
      classified(`gadf resnet18 ${percent}% + photo`, [deep('gadf', 'resnet18', percent / 100), photo('spearman')]),
    ),
  ];
}

export type StudyName = 'lamb' | 'lettuce';

export const STUDIES: Record<StudyName, { recipes(paperProtocol: boolean): Named[]; protocol: Protocol }> = {
  lamb: {
    recipes: lamb,
    protocol: {
      description: 'outliers removed first, then one stratified 7:3 split of rows, ignoring groups',
      folds: 10,
      testFolds: 3,
      screenFirst: true,
    },
  },
  lettuce: {
    recipes: lettuce,
    protocol: { description: 'stratified 5-fold cross-validation of rows, ignoring groups', folds: 5 },
  },
};

/** The study's recipes for which the data has the inputs. If it has none, all are returned, to fail by name. */
export function studyRecipes(
  name: StudyName,
  inputs: readonly InputSpec[],
  paperProtocol: boolean,
  notes: Set<string>,
): Recipe[] {
  const all = STUDIES[name].recipes(paperProtocol);
  const lacking = ({ branches }: Named): string[] =>
    branches.map(({ input }) => input).filter((input) => !findInput(inputs, input));
  const possible = all.filter((recipe) => lacking(recipe).length === 0);
  if (possible.length < all.length)
    notes.add(
      `left out ${counted(all.length - possible.length, 'recipe')} of the study, for want of one input "${all.flatMap(lacking)[0]}"`,
    );
  return possible.length > 0 ? possible : all;
}
