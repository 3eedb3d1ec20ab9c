// A chain of linear steps and a linear estimator, folded into one product.

import { setImmediate } from 'node:timers/promises';
import { type Frame, type Table, tableOf, takeFrame } from '../data/frame.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import { applyLinear, type Linear } from '../kernels/linear.js';
import { applyStep, type Fitted, reachOf } from '../steps/apply.js';
import { isAffine, stepNamed } from '../steps/registry.js';
import type { Estimator } from '../steps/step.js';
import { chunks, range, sum } from '../support/lists.js';
import type { FittedNode, Member, Scorer } from './fitted.js';
import { inputUnderSnv, NodeValues } from './node-values.js';

/** So large that the offsets cost a probed weight none of its precision. */
const PROBE = 2 ** 60;
const PROBES_AT_ONCE = 64;
/** Probing costs as much as scoring a row for each column: about 10 ms at this width, once for each worker. */
const MOST_COLUMNS = 2048;

/** The scores are `weights * x + offsets`, where x is a spectrum, or its SNV. */
export interface LinearForm {
  snv: boolean;
  /** A row for each score. */
  weights: Float64Array;
  offsets: Float64Array;
}

type Product = Omit<LinearForm, 'snv'>;

/** The affine steps that end a member, with its estimator, and the node that they start from. */
interface Tail {
  base: number;
  steps: Fitted[];
  estimator: Fitted;
}

function tailOf(nodes: FittedNode[], { leaves, estimator }: Member): Tail | undefined {
  if (leaves.length > 1 || !isAffine(estimator.step)) return undefined;
  const tail: Tail = { base: leaves[0], steps: [], estimator };
  for (let node = nodes[tail.base]; 'step' in node && isAffine(node.step); node = nodes[tail.base]) {
    tail.steps.unshift(node);
    tail.base = node.parent;
  }
  return tail;
}

/** Columns two windows apart never meet in a filter, so one probe takes them all. */
async function throughFilters({ steps, estimator }: Tail, { names, axis }: Table): Promise<Product> {
  const cols = names.length;
  const reach = sum(steps.map((step) => reachOf(step) ?? 0));
  const period = Math.min(cols, 2 * reach + 1);
  const probes = new Float64Array(period * cols);
  for (let column = 0; column < cols; column++) probes[(column % period) * cols + column] = 1;
  const { data: responses } = await through(steps, tableOf(probes, names, axis));
  const last = estimator.state as Linear;
  const weights = new Float64Array(last.weights.length);
  for (let start = 0; start < weights.length; start += cols)
    addFiltered(last.weights.subarray(start, start + cols), responses, reach, weights.subarray(start, start + cols));
  return { weights, offsets: applyLinear(last, new Float64Array(cols)).data };
}

function addFiltered(given: Float64Array, responses: Float64Array, reach: number, weights: Float64Array): void {
  const cols = given.length;
  const period = responses.length / cols;
  for (let column = 0; column < cols; column++)
    for (let near = Math.max(0, column - reach); near < Math.min(cols, column + reach + 1); near++)
      weights[column] += given[near] * responses[(column % period) * cols + near];
}

async function through(steps: Fitted[], table: Table): Promise<Table> {
  for (const step of steps) table = (await applyStep(step, table, new Map())) as Table;
  return table;
}

function isFilters({ steps }: Tail): boolean {
  return steps.every((step) => reachOf(step) !== undefined);
}

function productOf(tail: Tail, table: Table): Promise<Product> {
  return isFilters(tail) ? throughFilters(tail, table) : probed(tail, table);
}

/** Found by scoring each column alone, so a step need only say that it is affine. */
async function probed({ steps, estimator }: Tail, { names, axis }: Table): Promise<Product> {
  const cols = names.length;
  const scoresOf = async (rows: Float64Array): Promise<Float64Array> => {
    const table = await through(steps, tableOf(rows, names, axis));
    return stepNamed<Estimator>(estimator.step).score(table, estimator.state);
  };
  const offsets = await scoresOf(new Float64Array(cols));
  const weights = new Float64Array(offsets.length * cols);
  for (const some of chunks(range(cols), PROBES_AT_ONCE)) {
    // This may be a host's thread.
    await setImmediate();
    const probes = new Float64Array(some.length * cols);
    for (const [row, column] of some.entries()) probes[row * cols + column] = PROBE;
    for (const [cell, score] of (await scoresOf(probes)).entries()) {
      const output = cell % offsets.length;
      weights[output * cols + some[Math.floor(cell / offsets.length)]] = (score - offsets[output]) / PROBE;
    }
  }
  return { weights, offsets };
}

/** For a model that is linear from end to end, or after SNV. */
export async function linearFormOf({ nodes, members }: Scorer, spec: SpectrumSpec): Promise<LinearForm | undefined> {
  const tail = members.length === 1 ? tailOf(nodes, members[0]) : undefined;
  if (!tail) return undefined;
  const snv = inputUnderSnv(nodes, tail.base) !== undefined;
  return snv || 'input' in nodes[tail.base]
    ? { snv, ...(await productOf(tail, inputTable(spec, new Float64Array()))) }
    : undefined;
}

/** The same scorer with each linear member's tail as one product. `frames` show each node's columns. */
async function withFoldedTails(scorer: Scorer, frames: Map<string, Frame>): Promise<Scorer> {
  const { nodes, domains = [] } = scorer;
  const values = NodeValues.ofInputs(nodes, new Map([...frames].map(([name, frame]) => [name, takeFrame(frame, [0])])));
  const members: Member[] = [];
  for (const member of scorer.members) {
    const tail = tailOf(nodes, member);
    const table = tail?.steps.length ? await values.at(tail.base) : undefined;
    if (tail && table && (isFilters(tail) || table.cols <= MOST_COLUMNS)) {
      const state = { mean: new Float64Array(table.cols), ...(await productOf(tail, table)) };
      members.push({ ...member, leaves: [tail.base], estimator: { step: tail.estimator.step, state } });
    } else members.push(member);
  }
  const needed = new Set([...domains.map(({ node }) => node), ...members.flatMap(({ leaves }) => leaves)]);
  for (const index of needed) {
    const node = nodes[index];
    if ('parent' in node) needed.add(node.parent);
  }
  // An input costs nothing, and keeps the other nodes in their places.
  const idle = nodes.find((node) => 'input' in node) as FittedNode;
  return { ...scorer, members, nodes: nodes.map((node, index) => (needed.has(index) ? node : idle)) };
}

const folded = new WeakMap<Scorer, Promise<Scorer>>();

/** The faster form of `scorer`. Single samples get it too, so an answer's weights do not depend on its batch. */
export async function foldedFor(frames: Map<string, Frame>, scorer: Scorer): Promise<Scorer> {
  // A step may read more of a cube's pixels than their spectra, such as their superpixels' texture.
  const suits = (frame: Frame): boolean => frame.kind === 'table' && !frame.patches && !frame.pixels && frame.rows > 0;
  if (![...frames.values()].every(suits)) return scorer;
  if (!folded.has(scorer)) folded.set(scorer, withFoldedTails(scorer, frames));
  return folded.get(scorer) as Promise<Scorer>;
}
