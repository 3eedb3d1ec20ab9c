// A model with a correction in front of one input, and with bounds that allow for what it leaves.
import type { Table } from '../data/frame.js';
import type { SpectrumSpec } from '../data/inputs.js';
import type { FittedNode, ModelContent } from '../model/fitted.js';
import { native } from '../native/addon.js';
import type { Carrying } from '../steps/transfer.js';
import { argmax, range } from '../support/lists.js';
import { type Bounds, conformalQuantile, marginOf } from '../trust/conformal.js';
import { limitsOf } from '../trust/limits.js';
import type { Seen } from './task.js';

const CAVEAT = 'on the instrument that it was trained on';

/** The new input comes first, and the correction takes the old one's place, so every node moves down by one. */
export function withCorrection(model: ModelContent, spec: SpectrumSpec, state: Carrying): ModelContent {
  const moved = <Item extends { node: number }>(item: Item): Item => ({ ...item, node: item.node + 1 });
  const nodes = model.nodes.map((node): FittedNode => {
    if ('parent' in node) return { ...node, parent: node.parent + 1 };
    return node.input === spec.name ? { step: 'transfer', state, parent: 0 } : node;
  });
  const { validation } = model;
  return {
    ...model,
    inputs: model.inputs.map((own) => (own.name === spec.name ? spec : own)),
    nodes: [{ input: spec.name }, ...nodes],
    members: model.members.map((member) => ({ ...member, leaves: member.leaves.map((leaf) => leaf + 1) })),
    background: model.background?.map(moved),
    domains: model.domains?.map(moved),
    validation:
      validation && !model.transfers
        ? {
            ...validation,
            scheme: `${validation.scheme}${validation.scheme.includes('; but ') ? '; and' : '; but'} only ${CAVEAT}`,
          }
        : validation,
  };
}

/** `own` are the standards on the model's instrument, and `heldOut` those on the new one, corrected. */
export function widened(model: ModelContent, input: string, own: Seen, heldOut: Seen, standards: number): ModelContent {
  const { classes, domains, single } = model;
  const widen = ({ margin, threshold }: Bounds): Bounds => {
    if (margin !== undefined) {
      const errors = heldOut.answers.map((answer, row) => answer - own.answers[row]);
      return { margin: Math.hypot(margin, marginOf(errors, standards)) };
    }
    if (threshold === undefined) return {};
    const lost = range(own.answers.length / classes).map((row) => {
      const cell = row * classes + argmax(own.answers.subarray(row * classes, (row + 1) * classes));
      return 1 - heldOut.answers[cell] / own.answers[cell];
    });
    return { threshold: threshold * Math.min(1, 1 - conformalQuantile(lost, standards)) };
  };
  return {
    ...model,
    ...widen(model),
    single: single && { ...single, ...widen(single) },
    domains: domains?.map((domain) => {
      if (domain.input !== input) return domain;
      // Squared distances add: a sample's own, and that of what the correction gets wrong.
      const [{ data, cols }, { subspace }] = [own.checked as Table, domain];
      const errors = (heldOut.checked as Table).data.map(
        (value, cell) => value - data[cell] + subspace.mean[cell % cols],
      );
      const added = limitsOf(native.subspaceDistances({ data: errors, cols }, subspace), standards, domains.length);
      return { ...domain, limits: domain.limits.map((limit, statistic) => limit + added[statistic]) };
    }),
  };
}
