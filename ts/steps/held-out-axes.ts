// A discriminant can part the training classes perfectly along an axis of noise, which trees then trust.
import { applyLinear, type Linear } from '../kernels/linear.js';
import { type Matrix, takeRows } from '../kernels/matrix.js';
import { groupMeans } from '../model/combine.js';
import { numbered, placesByKey, range, sum } from '../support/lists.js';
import type { FitContext } from './step.js';

const FOLDS = 5;

function centred(values: number[]): number[] {
  const mean = sum(values) / values.length;
  return values.map((value) => value - mean);
}

function dot(a: number[], b: number[]): number {
  return sum(a.map((value, place) => value * b[place]));
}

/** For each axis, the correlation of held-out rows' places with those of their classes. NaN where there is no telling. */
export function heldOutCorrelations(
  input: Matrix,
  fitOn: (rows: number[]) => Linear,
  { target, groups }: FitContext,
): number[] {
  const [all, labels, folds] = [range(input.rows), Uint32Array.from(target.values), new Map<number, number>()];
  for (const rows of placesByKey(labels)) {
    const places = numbered(rows.map((row) => groups[row]));
    for (const [at, row] of rows.entries()) if (!folds.has(groups[row])) folds.set(groups[row], places[at] % FOLDS);
  }
  const [products, ownSquares, classSquares] = range(3).map(() => target.classes.slice(1).map(() => 0));
  for (const fold of range(FOLDS)) {
    const others = new Set(labels.filter((_, row) => folds.get(groups[row]) !== fold));
    // A class with no other rows stays, so that the axes keep their places.
    const isHeld = (row: number): boolean => folds.get(groups[row]) === fold && others.has(labels[row]);
    const [held, kept] = [all.filter(isHeld), all.filter((row) => !isHeld(row))];
    if (held.length === 0) continue;
    const projection = fitOn(kept);
    const [known, found] = [kept, held].map((rows) => applyLinear(projection, takeRows(input, rows)));
    const { cols } = known;
    const centres = groupMeans(
      known.data,
      Uint32Array.from(kept, (row) => labels[row]),
      target.classes.length,
      cols,
    );
    for (const axis of range(cols)) {
      const own = centred(held.map((_, place) => found.data[place * cols + axis]));
      const ofClass = centred(held.map((row) => centres[labels[row] * cols + axis]));
      products[axis] += dot(own, ofClass);
      ownSquares[axis] += dot(own, own);
      classSquares[axis] += dot(ofClass, ofClass);
    }
  }
  return products.map((product, axis) => product / Math.sqrt(ownSquares[axis] * classSquares[axis]));
}
