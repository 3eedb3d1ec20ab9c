// Linear and RBF estimators as weighted sums of kernels, which is the form that has exact Shapley values.
import type { Linear } from '../kernels/linear.js';
import { type Matrix, rowOf } from '../kernels/matrix.js';
import { type SvmModel, svmDecisions } from '../kernels/svm.js';
import type { KernelRidgeModel } from '../native/binding.js';
import type { Fitted } from '../steps/apply.js';
import { isAffine } from '../steps/registry.js';
import { range, sum } from '../support/lists.js';

export interface Machine {
  vectors: Matrix;
  /** A row for each class, or one for a number. */
  coefficients: Matrix;
  gamma?: number;
}

interface SvmState {
  model: SvmModel;
  output: { classes: number; deviation: number };
}

function matrixOf(data: Float64Array, rows: number): Matrix {
  return { data, rows, cols: data.length / rows };
}

export function hasMargin({ step }: Fitted): boolean {
  return isAffine(step) || ['kernel-ridge', 'svm'].includes(step);
}

/** A machine whose outputs are the estimator's scores, up to a constant. An SVM's class scores are no such sum. */
export function scoreMachine({ step, state }: Fitted): Machine | undefined {
  if (isAffine(step)) {
    const { weights, offsets } = state as Linear;
    const outputs = offsets.length;
    const identity = new Float64Array(outputs ** 2).map((_, cell) => Number(cell % (outputs + 1) === 0));
    return { vectors: matrixOf(weights, outputs), coefficients: matrixOf(identity, outputs) };
  }
  if (step === 'kernel-ridge') {
    const { vectors, coefficients, offsets, gamma } = state as KernelRidgeModel;
    const weights = matrixOf(coefficients, offsets.length);
    return { vectors: matrixOf(vectors, weights.cols), coefficients: weights, gamma };
  }
  if (step !== 'svm') return undefined;
  const { model, output } = state as SvmState;
  const weights = model.coefficients.map((value) => output.deviation * value);
  return output.classes > 0 ? undefined : svmMachine(model, weights, 1);
}

function svmMachine({ vectors, counts, gamma }: SvmModel, weights: Float64Array, outputs: number): Machine | undefined {
  const count = sum(counts);
  return count > 0 ? { vectors: matrixOf(vectors, count), coefficients: matrixOf(weights, outputs), gamma } : undefined;
}

/** A machine whose outputs are `margins`, up to a constant. */
export function marginMachine(estimator: Fitted, classes: number): Machine | undefined {
  if (estimator.step !== 'svm') {
    const { coefficients, ...machine } = scoreMachine(estimator) as Machine;
    const totals = range(coefficients.cols).map((vector) =>
      sum(range(classes).map((place) => rowOf(coefficients, place)[vector])),
    );
    const data = coefficients.data.map((own, cell) => lead(own, totals[cell % totals.length], classes));
    return { ...machine, coefficients: { ...coefficients, data } };
  }
  const { model } = estimator.state as SvmState;
  const owners = model.counts.flatMap((count, place) => range(count).map(() => place));
  const weights = new Float64Array(classes * owners.length);
  for (const [vector, own] of owners.entries()) {
    for (const slot of range(classes - 1)) {
      const other = slot + Number(slot >= own);
      const forOwn = (Math.sign(other - own) * model.coefficients[slot * owners.length + vector]) / (classes - 1);
      weights[own * owners.length + vector] += forOwn;
      weights[other * owners.length + vector] -= forOwn;
    }
  }
  return svmMachine(model, weights, classes);
}

function lead(own: number, total: number, classes: number): number {
  return own - (total - own) / (classes - 1);
}

/** Each class's score less the mean of the others'. */
export function margins(scores: Float64Array, classes: number): Float64Array {
  const rows = matrixOf(scores, scores.length / classes);
  const totals = range(rows.rows).map((row) => sum(rowOf(rows, row)));
  return scores.map((own, cell) => lead(own, totals[Math.floor(cell / classes)], classes));
}

/** Each class's mean decision value against the others. */
export function svmMargins({ state }: Fitted, input: Matrix, classes: number): Float64Array {
  const { data } = svmDecisions((state as SvmState).model, input);
  const out = new Float64Array(input.rows * classes);
  for (let start = 0, cell = 0; start < out.length; start += classes) {
    for (let first = start; first < start + classes; first++) {
      for (let second = first + 1; second < start + classes; second++, cell++) {
        out[first] += data[cell] / (classes - 1);
        out[second] -= data[cell] / (classes - 1);
      }
    }
  }
  return out;
}
