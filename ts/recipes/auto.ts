// The default recipe: a search made to fit the data's inputs and size. docs/auto.md gives the evidence for its parts.
import type { Input, InputSpec, SpectrumSpec } from '../data/inputs.js';
import { takeRows } from '../kernels/matrix.js';
import { savgol, snv } from '../kernels/spectra.js';
import type { Configured } from '../steps/apply.js';
import { quietBands } from '../steps/trim-noise.js';
import { combinations, range } from '../support/lists.js';
import { PHOTO_STEPS, PHOTO_SVM_GRID, wholePhoto } from './parts.js';
import type { Branch, Pipeline, Recipe } from './recipe.js';

/** With fewer rows a class, a kernel model wins the inner folds mostly by luck. */
const ROWS_PER_CLASS_FOR_KERNELS = 15;
/** Kernel ridge takes time cubic in the rows, so beyond these it gets fewer tries, and then gives way to the SVM. */
const MANY_ROWS = 700;
const VERY_MANY_ROWS = 2000;
/** The SVM's time is quadratic, and hours at the most rows that training takes. */
const MOST_SVM_ROWS = 6000;
/** Up to this many inputs, each pair is fused as well as all together. */
const MOST_INPUTS_IN_PAIRS = 4;

export interface DataShape {
  inputs: readonly InputSpec[];
  size: number;
  /** With them, spectra whose ends are noise get a step that trims those. */
  samples?: { inputs: readonly Input[] };
  /** Without it, the search has members for both tasks. */
  target?: { classes: string[] };
}

const STANDARDIZE: Configured = { step: 'standardize' };
const SNV: Configured = { step: 'snv' };
const LINEAR: Configured[] = [{ step: 'lda' }, { step: 'ridge' }];

/** On a few columns, a smaller penalty swings wildly just past the training range, too near it to be an outlier. */
const FEATURE_PENALTIES = [1, 0.1, 0.01];

function kernelModels({ size, target }: DataShape, inputs: readonly InputSpec[]): Configured[] {
  if (size < ROWS_PER_CLASS_FOR_KERNELS * (target?.classes.length ?? 0)) return [];
  if (size > VERY_MANY_ROWS) return [{ step: 'svm', c: [1, 8, 64], gammaScale: [0.06, 0.5] }];
  const grid = size > MANY_ROWS ? { penalty: [0.3, 0.01, 3e-4], gammaScale: [0.02, 0.1, 0.5] } : {};
  const areFeatures = inputs.every(({ kind }) => kind === 'features');
  return [{ step: 'kernel-ridge', ...grid, ...(areFeatures && { penalty: FEATURE_PENALTIES }) }];
}

/** First and second derivatives over a narrow and a wide window, each in proportion to the number of bands. */
function derivatives(bands: number): Configured[] {
  const odd = (width: number): number => Math.min(999, 2 * Math.round((width - 1) / 2) + 1);
  const [narrow, wide] = [Math.max(5, bands / 100), Math.max(11, bands / 35)];
  const windows = [
    [narrow, 1],
    [wide + 4, 2],
    [wide, 1],
    [narrow + 2, 2],
  ];
  return windows
    .map(([width, derivative]) => ({ step: 'savgol', window: odd(width), derivative }))
    .filter(({ window }) => 2 * window <= bands);
}

/** SNV cannot follow a derivative that leaves spectra flat, as it does straight lines. */
function staysUneven(spec: SpectrumSpec, slope: Configured, { samples }: DataShape): boolean {
  const frame = samples?.inputs.find((input) => input.spec === spec)?.frame;
  if (frame?.kind !== 'table') return true;
  const first = takeRows(frame, range(Math.min(frame.rows, 50)));
  return !snv(savgol(first, { ...slope, axis: spec.axis })).data.some(Number.isNaN);
}

/** Ways to turn an input into numbers, those that suit the most data first. */
function preparations(spec: InputSpec, shape: DataShape): Configured[][] {
  if (spec.kind === 'photo') return [[...PHOTO_STEPS], [...wholePhoto('resnet18'), STANDARDIZE]];
  if (spec.kind === 'features') return [spec.categories ? [{ step: 'one-hot' }] : []];
  const slopes = derivatives(spec.axis.length).slice(0, shape.size > VERY_MANY_ROWS ? 2 : undefined);
  const lateSnv = shape.target?.classes.length
    ? []
    : slopes.filter((slope) => staysUneven(spec, slope, shape)).map((slope) => [slope, SNV]);
  return [...slopes.flatMap((slope) => [[SNV, slope], [slope]]), [], [SNV], ...lateSnv];
}

function membersFor(spec: InputSpec, shape: DataShape): Pipeline[] {
  const each = (steps: Configured[], estimators: Configured[]): Pipeline[] =>
    estimators.map((estimator) => ({ branches: [{ input: spec.name, steps }], estimator }));
  const kernels = kernelModels(shape, [spec]);
  return preparations(spec, shape).flatMap((steps, rank) => {
    if (spec.kind === 'photo')
      return each(rank > 0 ? steps : [...steps, { step: 'decorrelate' }], [...LINEAR, PHOTO_SVM_GRID]);
    const scaled = [...steps, STANDARDIZE];
    if (spec.kind === 'features') {
      const trees =
        shape.size * spec.columns.length <= 50_000 ? each([], [{ step: 'boost', trees: 300, depth: 4 }]) : [];
      return [...each(scaled, [...LINEAR, ...kernels]), ...trees];
    }
    const tried = shape.size <= MANY_ROWS || rank < (shape.size > VERY_MANY_ROWS ? 2 : 4) ? kernels : [];
    return [
      ...each(steps, [...LINEAR, ...(shape.target?.classes.length ? [] : tried)]),
      ...each(scaled, [...LINEAR, ...tried]),
    ];
  });
}

/** Features side by side, each input with the same total variance, so that a wide one cannot drown a narrow one. */
function fusedMembers(shape: DataShape): Pipeline[] {
  const { inputs } = shape;
  const pairs =
    inputs.length <= MOST_INPUTS_IN_PAIRS
      ? inputs.flatMap((first, place) => inputs.slice(place + 1).map((second) => [first, second]))
      : [];
  const teams = inputs.length > 2 ? [...pairs, inputs] : pairs;
  return teams.flatMap((team) => {
    // Spectra as a derivative and as they are; photos as colour and texture and through a CNN.
    const ways = (kind: InputSpec['kind']): number[] => (team.some((spec) => spec.kind === kind) ? [0, 1] : [0]);
    return combinations([ways('spectrum'), ways('photo')]).flatMap(([raw, deep]) => {
      const branches = team.map((spec): Branch => {
        const steps =
          raw && spec.kind === 'spectrum' ? [] : preparations(spec, shape)[spec.kind === 'photo' ? deep : 0];
        // Selection by correlation would drop a photo that matters only together with another input.
        return {
          input: spec.name,
          steps: [...steps.filter(({ step }) => step !== 'spearman'), { step: 'standardize', scale: 'both' }],
        };
      });
      return [...LINEAR, ...kernelModels(shape, team)].map((estimator) => ({ branches, estimator }));
    });
  });
}

export function autoRecipe(shape: DataShape): Recipe {
  const noisy = (shape.samples?.inputs ?? []).filter(
    ({ frame }) => frame.kind === 'table' && frame.axis && quietBands(frame).length < frame.cols,
  );
  const trimmed = ({ input, steps }: Branch): Branch => ({
    input,
    steps: noisy.some(({ spec }) => spec.name === input) ? [{ step: 'trim-noise' }, ...steps] : steps,
  });
  const bounded = ({ branches: [first, ...others], estimator }: Pipeline): Branch[] =>
    estimator.step === 'svm' && shape.size > MOST_SVM_ROWS
      ? [{ ...first, steps: [...first.steps, { step: 'subsample', rows: MOST_SVM_ROWS }] }, ...others]
      : [first, ...others];
  const members = [...shape.inputs.flatMap((spec) => membersFor(spec, shape)), ...fusedMembers(shape)];
  return {
    name: 'auto',
    description: 'The default, for any inputs: searches preprocessing and estimators, and blends the good ones.',
    blend: members.map((member) => ({ branches: bounded(member).map(trimmed), estimator: member.estimator })),
  };
}
