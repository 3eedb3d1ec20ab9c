import { z } from 'zod';
import type { Target } from '../data/target.js';
import type { Matrix } from '../kernels/matrix.js';
import { type SvmModel, type SvmOptions, svmClassScores, svmDecisions, svmFit, svmGrid } from '../kernels/svm.js';
import { groupBy } from '../support/lists.js';
import { standardized, varianceUnit } from './scale.js';
import { estimator } from './step.js';

const schema = z.strictObject({
  kernel: z.enum(['rbf', 'linear']).default('rbf'),
  c: z.number().gt(0).max(1e9).default(1),
  gamma: z.number().gt(0).optional(),
  /** Without `gamma`, it is this over the features' total variance, which suits any number and scale of features. */
  gammaScale: z.number().gt(0).default(1),
  epsilon: z.number().min(0).default(0.1),
  balanced: z.boolean().default(false),
});

type Settings = z.output<typeof schema>;

/** What turns a machine's decisions into scores. */
interface Output {
  classes: number;
  mean: number;
  deviation: number;
}

/** Numbers are standardized, so that one grid of C and epsilon suits any unit. */
export function svmTarget(
  { task, classes, values }: Target,
  balanced: boolean = false,
): { y: Float64Array; options: SvmOptions; output: Output } {
  if (task === 'classify') {
    const weight = (place: number): number =>
      values.length / (classes.length * values.filter((value) => value === place).length);
    const classWeights = classes.map((_, place) => (balanced ? weight(place) : 1));
    return { y: values, options: { classWeights }, output: { classes: classes.length, mean: 0, deviation: 1 } };
  }
  const { scaled, means, deviations } = standardized({ data: values, rows: values.length, cols: 1 });
  return { y: scaled.data, options: {}, output: { classes: 0, mean: means[0], deviation: deviations[0] } };
}

function scoresOf(decisions: Matrix, { classes, mean, deviation }: Output): Float64Array {
  return classes > 0
    ? svmClassScores(decisions, classes).data
    : decisions.data.map((value) => mean + deviation * value);
}

function gammaFinder(input: Matrix): (settings: Settings) => number | undefined {
  const variance = varianceUnit(input);
  return ({ kernel, gamma, gammaScale }) => (kernel === 'linear' ? undefined : (gamma ?? gammaScale / variance));
}

export const svm = estimator({
  name: 'svm',
  role: 'estimator',
  settings: schema,
  fit(input, settings, { target }): { model: SvmModel; output: Output } {
    const { y, options, output } = svmTarget(target, settings.balanced);
    return {
      model: svmFit(input, y, {
        ...options,
        c: settings.c,
        epsilon: settings.epsilon,
        gamma: gammaFinder(input)(settings),
      }),
      output,
    };
  },
  score: (input, { model, output }) => scoresOf(svmDecisions(model, input), output),
  sweep(input, test, grid, { target }) {
    const gammaOf = gammaFinder(input);
    const scores = new Map<Settings, Float64Array>();
    for (const family of groupBy(
      grid,
      ({ kernel, epsilon, balanced }) => `${kernel} ${epsilon} ${balanced}`,
    ).values()) {
      const [{ kernel, epsilon, balanced }] = family;
      const { y, options, output } = svmTarget(target, balanced);
      const c = [...new Set(family.map((settings) => settings.c))];
      const gammas = [...new Set(family.map(gammaOf))];
      const decisions = svmGrid(input, y, test, {
        ...options,
        epsilon,
        c,
        gamma: kernel === 'linear' ? undefined : (gammas as number[]),
      });
      for (const settings of family)
        scores.set(settings, scoresOf(decisions[gammas.indexOf(gammaOf(settings))][c.indexOf(settings.c)], output));
    }
    return grid.map((settings) => scores.get(settings) as Float64Array);
  },
});
