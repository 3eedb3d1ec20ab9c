// A chain of linear steps and a linear estimator, folded into one product.

import type { Table } from '../data/frame.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import { applyStep, type Fitted } from '../steps/apply.js';
import { isAffine, stepNamed } from '../steps/registry.js';
import type { Estimator } from '../steps/step.js';
import { chunks, range } from '../support/lists.js';
import type { Scorer } from './fitted.js';

/** So large that the offsets cost a probed weight none of its precision. */
const PROBE = 2 ** 60;
const PROBES_AT_ONCE = 128;

/** The scores are `weights * x + offsets`, where x is a spectrum, or its SNV. */
export interface LinearForm {
  snv: boolean;
  /** A row for each score. */
  weights: Float64Array;
  offsets: Float64Array;
}

/** Found by scoring each band alone, so a step need only say that it is affine. */
export async function linearFormOf({ nodes, members }: Scorer, spec: SpectrumSpec): Promise<LinearForm | undefined> {
  const [{ leaves, estimator }] = members;
  if (members.length > 1 || leaves.length > 1) return undefined;
  const steps: Fitted[] = [];
  for (let node = nodes[leaves[0]]; 'step' in node; node = nodes[node.parent]) steps.unshift(node);
  const snv = steps[0]?.step === 'snv';
  const chain = steps.slice(Number(snv));
  if (![...chain, estimator].every(({ step }) => isAffine(step))) return undefined;

  const bands = spec.axis.length;
  const scoresOf = async (spectra: Float64Array): Promise<Float64Array> => {
    let table: Table = inputTable(spec, spectra);
    for (const step of chain) table = (await applyStep(step, table, new Map())) as Table;
    return stepNamed<Estimator>(estimator.step).score(table, estimator.state);
  };
  const offsets = await scoresOf(new Float64Array(bands));
  const weights = new Float64Array(offsets.length * bands);
  for (const some of chunks(range(bands), PROBES_AT_ONCE)) {
    const probes = new Float64Array(some.length * bands);
    for (const [row, band] of some.entries()) probes[row * bands + band] = PROBE;
    for (const [cell, score] of (await scoresOf(probes)).entries()) {
      const output = cell % offsets.length;
      weights[output * bands + some[Math.floor(cell / offsets.length)]] = (score - offsets[output]) / PROBE;
    }
  }
  return { snv, weights, offsets };
}
