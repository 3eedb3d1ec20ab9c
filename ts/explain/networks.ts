// Inside a network's share: which bands of a field, or which patches of a photo, earned it.
import type { Image } from '../backbones/session.js';
import { type Table, takeFrame } from '../data/frame.js';
import { rowOf, stackRows } from '../kernels/matrix.js';
import { NodeValues, type StepNode } from '../model/node-values.js';
import { native } from '../native/addon.js';
import type { ShapEstimate } from '../native/binding.js';
import type { Values } from '../steps/step.js';
import { raise } from '../support/errors.js';
import { chunks, quantile, range } from '../support/lists.js';
import { type Case, distinctCuts, type Game, ofClass, scoresOf } from './game.js';
import type { Network } from './players.js';
import { drawWalks, inBatches, rowsAlong } from './walks.js';

/** With the sample's own pass, and a plain photo's, this stays under 100. */
const PASSES = 97;
const PATCHES_PER_SIDE = 5;

type Images = Values['images'];

export function networkPairs(players: number): number {
  return Math.max(2, Math.floor(PASSES / (2 * Math.max(1, players - 1))));
}

/** The sample's score with the network's features taken from `changed`, and all else from the one row of `context`. */
async function scoresWith(
  game: Game,
  { leaves }: Network,
  changed: NodeValues,
  context: Map<number, Table>,
  place: number,
): Promise<Float64Array> {
  const own = await changed.tables(leaves);
  for (const fault of changed.faults.values()) raise(fault);
  const repeated = range(own[0].rows).map(() => 0);
  const values = new NodeValues(game.model.nodes, [
    ...[...context].map(([node, row]) => [node, takeFrame(row, repeated)] as const),
    ...leaves.map((leaf, index) => [leaf, own[index]] as const),
  ]);
  return ofClass(game, await scoresOf(game, values), place);
}

/**
 * A field ignores a spectrum's offset and gain, so spectra are spliced without them. Deciles measure those: by the
 * extremes, one narrow peak that sets the maximum would seem to change every band.
 */
export function asEncoded({ model }: Game, { images, source }: Network, table: Table): Table {
  if ((model.nodes[images] as StepNode).parent !== source?.node) return table;
  const rows = range(table.rows).map((row) => {
    const values = rowOf(table, row);
    const [least, low, high, most] = [0, 0.1, 0.9, 1].map((share) => quantile(values, share));
    const spread = high - low || most - least;
    return { ...table, data: values.map((value) => (value - low) / spread), rows: 1 };
  });
  return stackRows(rows);
}

/**
 * Splits `total`, the network's value, among the players of the table that its field is made of. They join one after
 * another, once before all other players and once after, which approximates their Owen values.
 */
export async function bandShares(
  game: Game,
  network: Network,
  sample: Case,
  spectrum: Table,
  total: number,
  askedPairs?: number,
): Promise<ShapEstimate> {
  const { nodes } = game.model;
  const { node, owners, parts } = network.source as NonNullable<Network['source']>;
  if (parts.length === 1) return { values: Float64Array.of(total), errors: new Float64Array(1) };
  const pairs = askedPairs ?? networkPairs(parts.length);
  const theirs = asEncoded(game, network, await game.background.at(node));
  const walks = drawWalks(parts.length, pairs, ofClass(game, game.backgroundScores, sample.place), sample.random);
  const cuts = distinctCuts(game).map((cut) => cut.node);
  const tables = await game.background.tables(cuts);

  const [starts, stops] = [new Float64Array(pairs), [] as number[]];
  const ends = new Float64Array(pairs);
  for (const [pair, batch] of inBatches(walks, 1).entries()) {
    const start = new Map(cuts.map((cut, index) => [cut, takeFrame(tables[index], [...batch.starts])]));
    const inBoth = async (changed: NodeValues): Promise<Float64Array> => {
      const last = await scoresWith(game, network, changed, sample.rows, sample.place);
      const first = await scoresWith(game, network, changed, start, sample.place);
      return first.map((score, row) => (score + last[row]) / 2);
    };
    [starts[pair]] = await inBoth(new NodeValues(nodes, start));
    [ends[pair]] = await inBoth(new NodeValues(nodes, sample.rows));
    const between = await inBoth(new NodeValues(nodes, [[node, rowsAlong(batch, owners, spectrum, theirs)]]));
    stops.push(...between.map((score) => score - ends[pair]));
  }
  // Each pair has its own context, and so its own score at the sample, from which its scores are counted.
  const byPair = { orders: walks.orders, starts: Uint32Array.from(range(pairs)) };
  const from = starts.map((score, pair) => score - ends[pair]);
  return native.shapEstimate(byPair, from, Float64Array.from(stops), 0, total);
}

/** The image with the patches that are not `kept` filled with its mean colour. */
function withPatches({ data, size }: Image, kept: Float64Array): Image {
  const pixels = size ** 2;
  const means = range(data.length / pixels).map(
    (plane) => data.subarray(plane * pixels, (plane + 1) * pixels).reduce((a, b) => a + b) / pixels,
  );
  const edge = (patch: number): number => Math.round((patch * size) / PATCHES_PER_SIDE);
  const out = data.slice();
  for (const patch of range(kept.length).filter((patch) => !kept[patch])) {
    const [across, down] = [patch % PATCHES_PER_SIDE, Math.floor(patch / PATCHES_PER_SIDE)];
    for (const [plane, mean] of means.entries()) {
      for (let line = plane * size + edge(down); line < plane * size + edge(down + 1); line++)
        out.fill(mean, line * size + edge(across), line * size + edge(across + 1));
    }
  }
  return { data: out, size };
}

/** What each patch adds to the score of a plain image of the same mean colour, row by row from the top left. */
export async function heatMap(
  game: Game,
  network: Network,
  sample: Case,
  load: (size?: number) => Promise<Image>,
  pairs: number = networkPairs(PATCHES_PER_SIDE ** 2),
): Promise<number[][]> {
  const patches = PATCHES_PER_SIDE ** 2;
  const walks = drawWalks(patches, pairs, new Float64Array(1), sample.random);
  const [none, all] = [0, 1].map((kept) => ({ data: new Float64Array(patches).fill(kept), rows: 1, cols: patches }));
  const between = native.shapRowsAlong(walks, Uint32Array.from(range(patches)), all, none);
  const masks = stackRows([none, { data: between, rows: between.length / patches, cols: patches }]);
  let image: Promise<Image> | undefined;
  const images: Images = {
    kind: 'images',
    rows: masks.rows,
    async load(row, size) {
      image ??= load(size);
      return withPatches(await image, rowOf(masks, row));
    },
  };
  const changed = new NodeValues(game.model.nodes, [[network.images, images]]);
  const scores = await scoresWith(game, network, changed, sample.rows, sample.place);
  const [plain, stops] = [scores.subarray(0, 1), scores.subarray(1)];
  const { values } = native.shapEstimate(walks, plain, stops, sample.score, sample.score - plain[0]);
  return chunks([...values], PATCHES_PER_SIDE);
}
