import { native } from '../native/addon.js';
import type { Discriminant, Linear, Pca, PlsFit } from '../native/binding.js';
import { type Matrix, type MatrixLike, stackRows, toMatrix, toVector, type Vector, wholeNumber } from './matrix.js';

export type { Discriminant, Linear, Pca, PlsFit };

export const DISCRIMINANTS = ['alda', 'clda', 'mlda', 'nlda'] as const;

/** A column for each of the model's outputs. */
export function applyLinear(model: Linear, x: MatrixLike): Matrix {
  const samples = toMatrix(x, 'x');
  return { data: native.applyLinear(model, samples), rows: samples.rows, cols: model.offsets.length };
}

/** `applyLinear` for the models of one fit, which share their mean, as a single product. */
export function applyEach(models: readonly Linear[], x: MatrixLike): Matrix[] {
  const joined = (part: 'weights' | 'offsets'): Float64Array =>
    stackRows(models.map((model) => ({ data: model[part], rows: 1, cols: model[part].length }))).data;
  const all = applyLinear({ mean: models[0].mean, weights: joined('weights'), offsets: joined('offsets') }, x);
  const cols = models[0].offsets.length;
  return models.map((_, index) => ({
    data: native.pickColumns(
      all,
      new Uint32Array(cols).map((_, output) => index * cols + output),
    ),
    rows: all.rows,
    cols,
  }));
}

/** Up to `components` unit components, and the variances of all that the rank allows. */
export function pca(x: MatrixLike, components: number): Pca {
  return native.pca(toMatrix(x, 'x'), wholeNumber(components, 'components'));
}

/** What gives rows their scores on the components. */
export function projectionOf({ mean, components }: Pick<Pca, 'mean' | 'components'>): Linear {
  return { mean, weights: components, offsets: new Float64Array(components.length / mean.length) };
}

export interface PlsOptions {
  components: number[];
  /** With it, `y` holds class numbers and this is PLS-DA. */
  classes?: number;
  /** PLS-DA's outputs are the fitted class indicators, or with `lda` the log posteriors of an LDA on those. */
  decide?: 'largest' | 'lda';
}

/** A model for each count of components, from one fit. */
export function plsFit(x: MatrixLike, y: Vector, { components, classes = 0, decide = 'largest' }: PlsOptions): PlsFit {
  const counts = components.map((count) => wholeNumber(count, 'components'));
  return native.plsFit(
    toMatrix(x, 'x'),
    toVector(y, 'y'),
    wholeNumber(classes, 'classes', 1000),
    counts,
    decide === 'lda',
  );
}

/** A model for each shrinkage. Its outputs are log posteriors, up to a constant for each row. */
export function ldaFit(
  x: MatrixLike,
  y: Vector,
  { shrinkage, classes }: { shrinkage: number[]; classes: number },
): Linear[] {
  return native.ldaFit(toMatrix(x, 'x'), toVector(y, 'y'), wholeNumber(classes, 'classes', 1000), shrinkage);
}

/** A model for each shrinkage. */
export function ridgeFit(x: MatrixLike, y: Vector, { shrinkage }: { shrinkage: number[] }): Linear[] {
  return native.ridgeFit(toMatrix(x, 'x'), toVector(y, 'y'), shrinkage);
}

/** A projection onto up to `classes - 1` unit directions. */
export function discriminant(
  x: MatrixLike,
  y: Vector,
  { method, classes }: { method: (typeof DISCRIMINANTS)[number]; classes: number },
): Discriminant {
  return native.discriminant(toMatrix(x, 'x'), toVector(y, 'y'), wholeNumber(classes, 'classes', 1000), method);
}

/** Up to `count` columns, in the order in which SPA picks them. */
export function successiveProjections(x: MatrixLike, count: number): number[] {
  return native.successiveProjections(toMatrix(x, 'x'), wholeNumber(count, 'count'));
}
