import { native } from '../native/addon.js';
import type { BoostModel, CartTree } from '../native/binding.js';
import { type Matrix, type MatrixLike, toMatrix, toVector, type Vector, wholeNumber } from './matrix.js';

export type { BoostModel, CartTree };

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
