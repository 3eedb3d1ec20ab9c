// Each player's Shapley value, with a network's features as one player. Nothing here runs a network.
import type { Table } from '../data/frame.js';
import { type Matrix, stackRows, takeRows } from '../kernels/matrix.js';
import { combine } from '../model/combine.js';
import { NodeValues } from '../model/node-values.js';
import { native } from '../native/addon.js';
import type { ShapEstimate } from '../native/binding.js';
import { placesByKey, range, sum } from '../support/lists.js';
import {
  baseOf,
  type Case,
  distinctCuts,
  estimatorScores,
  featuresOf,
  type Game,
  ofClass,
  ownersOf,
  scoresOf,
} from './game.js';
import type { Machine } from './machines.js';
import { drawWalks, inBatches, rowsAlong, type Walks } from './walks.js';

/** By default: the rows to score for one sample and the fewest pairs, and the same where the estimator is a CNN. */
const EFFORT = { usual: [2000, 16], slow: [400, 8] };
const MOST_PAIRS = 100;
const SLOW_ESTIMATORS = ['cnn-1d', 'bimodal-net'];
const CELLS_PER_BATCH = 1 << 18;
/** Below this many columns to a player, an RBF machine's terms save little and take more memory than the model. */
const COLUMNS_PER_TERM = 4;

/** `places` are the classes to explain, one for each row of `values`. */
export async function closedShares(game: Game, values: NodeValues, places: number[]): Promise<Matrix> {
  const cols = game.players.length;
  const shares = { data: new Float64Array(places.length * cols), rows: places.length, cols };
  for (const [index, member] of game.model.members.entries()) {
    const { coefficients, ...machine } = game.machines[index] as Machine;
    const [x, background] = [await featuresOf(member, values), await featuresOf(member, game.background)];
    for (const rows of placesByKey(places)) {
      const own = { ...machine, coefficients: takeRows(coefficients, [places[rows[0]]]) };
      const found = native.shapExact(own, ownersOf(game, member), cols, takeRows(x, rows), background);
      for (let cell = 0; cell < found.length; cell++)
        shares.data[rows[Math.floor(cell / cols)] * cols + (cell % cols)] += member.weight * found[cell];
    }
  }
  return shares;
}

export function defaultPairs({ players, model }: Game): number {
  const isSlow = model.members.some(({ estimator }) => SLOW_ESTIMATORS.includes(estimator.step));
  const [stops, fewest] = isSlow ? EFFORT.slow : EFFORT.usual;
  return Math.min(MOST_PAIRS, Math.max(fewest, Math.floor(stops / (2 * players.length))));
}

type Stepper = (walks: Walks) => Float64Array;

const backgroundTerms = new WeakMap<Machine, Float64Array>();

/** For each member of a blend that is a machine, a way to score walks without making their rows. */
async function steppersFor(game: Game, { rows }: Case): Promise<(Stepper | undefined)[]> {
  const [values, players] = [new NodeValues(game.model.nodes, rows), game.players.length];
  const steppers: (Stepper | undefined)[] = [];
  for (const [index, machine] of game.machines.entries()) {
    if (!machine || (machine.gamma && machine.vectors.cols < COLUMNS_PER_TERM * players)) continue;
    const member = game.model.members[index];
    const scores = await estimatorScores(member, values);
    const termsOf = async (source: NodeValues): Promise<Float64Array> =>
      native.shapTerms(machine, ownersOf(game, member), players, await featuresOf(member, source));
    const [own, theirs] = [await termsOf(values), backgroundTerms.get(machine) ?? (await termsOf(game.background))];
    backgroundTerms.set(machine, theirs);
    steppers[index] = (walks) =>
      native.shapOutputsAlong(walks, machine, own, theirs).map((change, cell) => change + scores[cell % scores.length]);
  }
  return steppers;
}

function meanRow(table: Table): Table {
  return { ...table, data: native.columnScale(table).means, rows: 1 };
}

export async function sampledShares(game: Game, sample: Case, pairs: number): Promise<ShapEstimate> {
  const { nodes, members, classes } = game.model;
  const [players, { isAdditive }] = [game.players.length, game];
  const base = baseOf(game, sample.place);
  const score = (await scoresOf(game, new NodeValues(nodes, sample.rows)))[sample.place];
  if (players === 1) return { values: Float64Array.of(score - base), errors: new Float64Array(1) };

  const starts = isAdditive ? Float64Array.of(base) : ofClass(game, game.backgroundScores, sample.place);
  const walks = drawWalks(players, isAdditive ? 1 : pairs, starts, sample.random);
  const steppers = await steppersFor(game, sample);
  const needed = new Set(
    members.flatMap(({ leaves }, index) => (steppers[index] ? [] : leaves.map((leaf) => game.cuts.get(leaf)?.node))),
  );
  const cuts = distinctCuts(game).filter(({ node }) => needed.has(node));
  const tables = await game.background.tables(cuts.map(({ node }) => node));
  const backgrounds = isAdditive ? tables.map(meanRow) : tables;
  const cellsPerPair = 2 * players * Math.max(1, sum(tables.map(({ cols }) => cols)));

  const stops: Matrix[] = [];
  for (const batch of inBatches(walks, Math.ceil(CELLS_PER_BATCH / cellsPerPair))) {
    const values = new NodeValues(
      nodes,
      cuts.map(({ node, owners }, cut) => [
        node,
        rowsAlong(batch, owners, sample.rows.get(node) as Table, backgrounds[cut]),
      ]),
    );
    const scores: Float64Array[] = [];
    for (const index of game.score === 'margin' ? [] : range(members.length))
      scores.push(steppers[index]?.(batch) ?? (await estimatorScores(members[index], values)));
    const explained = game.score === 'margin' ? await scoresOf(game, values) : combine(members, scores, classes);
    const data = ofClass(game, explained, sample.place);
    stops.push({ data, rows: data.length, cols: 1 });
  }
  return native.shapEstimate(walks, starts, stackRows(stops).data, score, score - base);
}
