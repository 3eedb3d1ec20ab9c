import { native } from '../native/addon.js';
import type { SvmModel, SvmProblem } from '../native/binding.js';
import { range } from '../support/lists.js';
import { type Matrix, type MatrixLike, toMatrix, toVector, type Vector, wholeNumber } from './matrix.js';

export type { SvmModel };

export interface SvmOptions {
  /** With it, `y` holds class numbers from 0; without it, `y` is regressed. */
  classes?: number;
  /** A factor on C for each class. */
  classWeights?: number[];
  epsilon?: number;
  tolerance?: number;
  /** The most memory for kernel values kept between steps, in megabytes. */
  cacheMb?: number;
}

function problem(
  x: MatrixLike,
  y: Vector,
  { classes, classWeights, epsilon = 0.1, tolerance = 1e-3, cacheMb = 320 }: SvmOptions,
): SvmProblem {
  const weights =
    classWeights ?? (classes === undefined ? undefined : range(wholeNumber(classes, 'classes', 1000)).map(() => 1));
  return {
    x: toMatrix(x, 'x'),
    y: toVector(y, 'y'),
    classWeights: weights,
    epsilon,
    tolerance,
    cacheMb: wholeNumber(cacheMb, 'cacheMb', 65_536),
  };
}

function machineCount(classes: number): number {
  return Math.max(1, (classes * (classes - 1)) / 2);
}

/** RBF with a `gamma`, linear without. */
export function svmFit(x: MatrixLike, y: Vector, options: SvmOptions & { c?: number; gamma?: number } = {}): SvmModel {
  return native.svmFit(problem(x, y, options), options.c ?? 1, options.gamma);
}

/** The predicted number, or a value for each pair of classes (0-1, 0-2, ..., 1-2, ...) that is positive for the first. */
export function svmDecisions(model: SvmModel, x: MatrixLike): Matrix {
  const samples = toMatrix(x, 'x');
  return { data: native.svmDecisions(model, samples), rows: samples.rows, cols: machineCount(model.counts.length) };
}

/** Each class's decision value against its closest rival. The largest is the predicted class. */
export function svmClassScores(decisions: Matrix, classes: number): Matrix {
  return {
    data: native.svmClassScores(decisions.data, wholeNumber(classes, 'classes', 1000)),
    rows: decisions.rows,
    cols: classes,
  };
}

/** The decisions on `test` of a machine for every setting, indexed by gamma (one entry when linear), then by C. */
export function svmGrid(
  x: MatrixLike,
  y: Vector,
  test: MatrixLike,
  options: SvmOptions & { c: number[]; gamma?: number[] },
): Matrix[][] {
  const [training, heldOut] = [problem(x, y, options), toMatrix(test, 'test')];
  const all = native.svmGrid(training, heldOut, options.c, options.gamma);
  const [rows, cols] = [heldOut.rows, machineCount(training.classWeights?.length ?? 1)];
  const at = (index: number): Matrix => ({
    data: all.subarray(index * rows * cols, (index + 1) * rows * cols),
    rows,
    cols,
  });
  return range(options.gamma?.length ?? 1).map((gamma) => options.c.map((_, c) => at(gamma * options.c.length + c)));
}

/** The `keep` columns that survive recursive elimination by a linear SVM, ascending. */
export function svmRfe(
  x: MatrixLike,
  y: Vector,
  options: SvmOptions & { keep: number; step?: number; c?: number },
): number[] {
  return native.svmRfe(
    problem(x, y, options),
    options.c ?? 1,
    wholeNumber(options.keep, 'keep'),
    wholeNumber(options.step ?? 5, 'step'),
  );
}
