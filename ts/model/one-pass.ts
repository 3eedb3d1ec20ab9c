// The commonest model of spectra, SNV and a linear estimator, with each row read from memory once.
import type { Frame, Table } from '../data/frame.js';
import type { Linear } from '../kernels/linear.js';
import { native } from '../native/addon.js';
import { isAffine } from '../steps/registry.js';
import { addStrays, type Doubt } from '../trust/domain.js';
import { combine } from './combine.js';
import type { Scorer } from './fitted.js';
import { inputUnderSnv } from './node-values.js';
import type { Scored } from './scoring.js';

/** Nothing for any other model, or if a row cannot be scored: only going step by step tells why. */
export function inOnePass(
  { nodes, members, classes, domains }: Scorer,
  frames: Map<string, Frame>,
): Scored | undefined {
  if (members.length !== 1 || domains?.length !== 1) return undefined;
  const { leaves, estimator } = members[0];
  const domain = domains[0];
  const input = inputUnderSnv(nodes, domain.node);
  if (input === undefined || domain.names || leaves.length !== 1 || leaves[0] !== domain.node) return undefined;
  if (!isAffine(estimator.step)) return undefined;

  const spectra = frames.get(input) as Table;
  const { scores, distances } = native.scoreAfterSnv(spectra, estimator.state as Linear, domain.subspace);
  const answers = combine(members, [scores], classes);
  if (!native.allFinite(answers)) return undefined;
  const outliers = new Map<number, Doubt>();
  addStrays(domain, distances, outliers);
  return { answers, faults: new Map(), outliers };
}
