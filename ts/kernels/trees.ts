import { native } from '../native/addon.js';
import type { BoostModel, CartTree, Forest } from '../native/binding.js';
import { type Matrix, type MatrixLike, toMatrix, toVector, type Vector, wholeNumber } from './matrix.js';

export type { BoostModel, CartTree, Forest };

/** The unpruned tree. With `classes`, `y` holds class numbers. */
export function cartFit(
  x: MatrixLike,
  y: Vector,
  { classes = 0, minLeaf = 1 }: { classes?: number; minLeaf?: number } = {},
): CartTree {
  return native.cartFit(
    toMatrix(x, 'x'),
    toVector(y, 'y'),
    wholeNumber(classes, 'classes', 1000),
    wholeNumber(minLeaf, 'minLeaf'),
  );
}

/** Class shares or the number, from the tree pruned at cost-complexity `alpha`. */
export function cartPredict(tree: CartTree, x: MatrixLike, alpha: number = 0): Matrix {
  const samples = toMatrix(x, 'x');
  return {
    data: native.cartPredict(tree, samples, alpha),
    rows: samples.rows,
    cols: tree.values.length / tree.rights.length,
  };
}

export interface ForestOptions {
  /** With it, `y` holds class numbers. */
  classes?: number;
  trees?: number;
  /** How many columns each split tries: by default the square root of them for classes, and a third for numbers. */
  tries?: number;
  minLeaf?: number;
  seed?: number;
}

export function forestFit(x: MatrixLike, y: Vector, options: ForestOptions = {}): Forest {
  const samples = toMatrix(x, 'x');
  const { classes = 0, trees = 100, minLeaf = 1, seed = 0 } = options;
  const { tries = Math.max(1, Math.floor(classes > 0 ? Math.sqrt(samples.cols) : samples.cols / 3)) } = options;
  return native.forestFit(samples, toVector(y, 'y'), wholeNumber(classes, 'classes', 1000), {
    trees: wholeNumber(trees, 'trees', 100_000),
    tries: wholeNumber(tries, 'tries'),
    minLeaf: wholeNumber(minLeaf, 'minLeaf'),
    seed,
  });
}

/** The trees' mean class shares, or their mean number. */
export function forestPredict(forest: Forest, x: MatrixLike): Matrix {
  const samples = toMatrix(x, 'x');
  const cols = forest.values.length / forest.rights.length;
  return { data: native.forestPredict(forest, samples), rows: samples.rows, cols };
}

export interface BoostOptions {
  /** With it, `y` holds class numbers. */
  classes?: number;
  /** Columns that hold category numbers from 0. */
  categorical?: number[];
  trees?: number;
  depth?: number;
  rate?: number;
  l2?: number;
  borders?: number;
  ordered?: boolean;
  seed?: number;
}

export function boostFit(x: MatrixLike, y: Vector, options: BoostOptions = {}): BoostModel {
  const {
    classes = 0,
    categorical = [],
    trees = 1000,
    depth = 6,
    rate = 0.05,
    l2 = 3,
    borders = 254,
    ordered = false,
    seed = 0,
  } = options;
  const counts = {
    trees: wholeNumber(trees, 'trees', 100_000),
    depth: wholeNumber(depth, 'depth'),
    borders: wholeNumber(borders, 'borders'),
  };
  return native.boostFit(toMatrix(x, 'x'), toVector(y, 'y'), wholeNumber(classes, 'classes', 1000), categorical, {
    ...counts,
    rate,
    l2,
    ordered,
    seed,
  });
}

/** Class logits, or the number. */
export function boostPredict(model: BoostModel, x: MatrixLike): Matrix {
  const samples = toMatrix(x, 'x');
  return { data: native.boostPredict(model, samples), rows: samples.rows, cols: model.base.length };
}
