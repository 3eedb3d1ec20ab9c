// Explaining as a worker does it.
import { type Frame, type Table, takeFrame } from '../data/frame.js';
import { type Matrix, rowOf, takeRows } from '../kernels/matrix.js';
import { combine } from '../model/combine.js';
import { decodeModel } from '../model/file.js';
import { NodeValues } from '../model/node-values.js';
import type { RowFaults, Values } from '../steps/step.js';
import { cancelled, isCancelled } from '../support/cancel.js';
import { attempt, fail } from '../support/errors.js';
import { argmax, range, sum } from '../support/lists.js';
import { type Doubt, strays } from '../trust/domain.js';
import {
  baseOf,
  type Case,
  distinctCuts,
  estimatorScores,
  type Game,
  type SplitGame,
  scoresOf,
  setUpGame,
} from './game.js';
import { asEncoded, bandShares, heatMap, networkPairs } from './networks.js';
import { type Cut, type Feature, Roster } from './players.js';
import { withoutRounding } from './rounding.js';
import { closedShares, defaultPairs, sampledShares } from './shares.js';
import { randomFor } from './walks.js';

export interface Request {
  file: Uint8Array;
  checksum: string;
  bands?: number;
  /** Pairs of walks, instead of the defaults. */
  pairs?: number;
  seed: number;
}

export type Method = 'exact' | 'sampled';

/** How a model will be explained. */
export interface Outline {
  score: Game['score'];
  features: (Feature & { method: Method })[];
  background: number;
  /** For each sample's contributions, its own pass included. */
  networkPasses: number;
}

export interface Explained {
  place: number;
  /** The probability of the predicted class, or the number. */
  answer: number;
  score: number;
  base: number;
  /** By feature. A level is the feature's own value, or the mean of a band's. */
  values: number[];
  errors: number[];
  levels: number[];
  heatMaps: { input: string; patches: number[][] }[];
}

let latest: { key: string; game: SplitGame } | undefined;

async function gameFor({ file, checksum, bands }: Request): Promise<SplitGame> {
  const key = `${checksum} ${bands}`;
  if (latest?.key !== key) latest = { key, game: await setUpGame(decodeModel(file, 'the model').content, bands) };
  return latest.game;
}

/** The features that are reported: the players, with a field's network replaced by its bands. */
function reportedFeatures({ players, networks }: Game): { roster: Roster; inside: Set<number> } {
  const roster = new Roster();
  const inside = new Set<number>();
  for (const [player, feature] of players.entries()) {
    const parts = networks.find((network) => network.player === player)?.source?.parts;
    if (!parts) roster.placeOf(feature);
    for (const part of parts ?? []) inside.add(roster.placeOf(part));
  }
  return { roster, inside };
}

export async function outline(request: Request): Promise<Outline> {
  const game = await gameFor(request);
  const { roster, inside } = reportedFeatures(game);
  const isExact = !game.walked || game.walked.isAdditive || game.players.length === 1;
  const passes = game.networks.map(({ source }) => {
    const parts = source?.parts.length ?? 1;
    return 1 + 2 * (parts - 1) * (request.pairs ?? networkPairs(parts));
  });
  return {
    score: game.score,
    features: roster.features.map((feature, place) => ({
      ...feature,
      method: isExact && !inside.has(place) ? 'exact' : 'sampled',
    })),
    background: game.backgroundScores.length / (game.model.classes || 1),
    networkPasses: sum(passes),
  };
}

/** For each row, the mean of each player's columns. A player's first table speaks for it. */
async function levelsOf(values: NodeValues, cuts: Cut[], players: number): Promise<Matrix> {
  const tables = await values.tables(cuts.map(({ node }) => node));
  const levels = { data: new Float64Array(tables[0].rows * players), rows: tables[0].rows, cols: players };
  const seen = new Set<number>();
  for (const [index, { owners }] of cuts.entries()) {
    const { data, cols } = tables[index];
    const counts = new Float64Array(players);
    for (const owner of owners) if (!seen.has(owner)) counts[owner]++;
    for (const [column, owner] of owners.entries()) {
      for (let row = 0; row < levels.rows && counts[owner] > 0; row++)
        levels.data[row * players + owner] += data[row * cols + column] / counts[owner];
      seen.add(owner);
    }
  }
  return levels;
}

/** Rows that cannot be explained have a fault instead of a result. The first `heatMaps` rows get heat maps. */
export async function explainRows(
  request: Request & { frames: Map<string, Frame>; heatMaps: number },
): Promise<{ rows: (Explained | undefined)[]; faults: RowFaults; outliers: Map<number, Doubt> }> {
  const game = await gameFor(request);
  const { model, players, networks } = game;
  const values = NodeValues.ofInputs(model.nodes, request.frames);
  const { faults } = values;
  const cuts = distinctCuts(game);
  const tables = await values.tables(cuts.map(({ node }) => node));
  const byClass = (data: Float64Array): Matrix => ({ data, rows: tables[0].rows, cols: model.classes || 1 });
  const own: Float64Array[] = [];
  for (const member of model.members) own.push(await estimatorScores(member, values));
  const [answers, scores] = [combine(model.members, own, model.classes), await scoresOf(game, values)].map(byClass);
  const places = range(answers.rows).map((row) => argmax(rowOf(answers, row)));
  const bases = range(answers.cols).map((place) => baseOf(game, place));
  const closed = game.closed && (await closedShares(game.closed, values, places));
  const levels = await levelsOf(values, cuts, players.length);
  const { roster } = reportedFeatures(game);
  const split = new Set(networks.flatMap(({ source, player }) => (source ? player : [])));
  const reported = players.map((feature, player) => (split.has(player) ? -1 : roster.placeOf(feature)));

  async function explainRow(row: number): Promise<Explained> {
    const place = places[row];
    const [answer, score] = [rowOf(answers, row)[place], rowOf(scores, row)[place]];
    const zeros = (): number[] => roster.features.map(() => 0);
    const [base, heatMaps] = [bases[place], []];
    const result: Explained = {
      place,
      answer,
      score,
      base,
      values: zeros(),
      errors: zeros(),
      levels: zeros(),
      heatMaps,
    };
    const add = (feature: number, value: number, error: number, level: number): void => {
      if (!Number.isFinite(value + answer)) fail('BAD_CELL', 'its values are too large to explain');
      result.values[feature] += value;
      if (error > 0) result.errors[feature] = Math.hypot(result.errors[feature], error);
      result.levels[feature] = level;
    };
    // Made only if something is sampled.
    let made: Case | undefined;
    const sample = (): Case => {
      if (made) return made;
      const rows = new Map(cuts.map(({ node }, cut): [number, Table] => [node, takeFrame(tables[cut], [row])]));
      made = { rows, place, score, random: randomFor([...rows.values()], request.seed) };
      return made;
    };

    const walked = game.walked && (await sampledShares(game.walked, sample(), request.pairs ?? defaultPairs(game)));
    const start = row * players.length;
    const shareOf = (player: number): number => (closed?.data[start + player] ?? 0) + (walked?.values[player] ?? 0);
    for (const [player, feature] of reported.entries())
      if (feature >= 0) add(feature, shareOf(player), walked?.errors[player] ?? 0, levels.data[start + player]);
    for (const network of networks) {
      const { source, player } = network;
      if (source) {
        const spectrum = asEncoded(game, network, takeRows(await values.at(source.node), [row]));
        const bands = await bandShares(game, network, sample(), spectrum, shareOf(player), request.pairs);
        const { data } = await levelsOf(new NodeValues([], [[source.node, spectrum]]), [source], source.parts.length);
        for (const [part, feature] of source.parts.entries())
          add(roster.placeOf(feature), bands.values[part], bands.errors[part], data[part]);
      } else if (row < request.heatMaps) {
        const { load } = await values.at<Values['images']>(network.images);
        const patches = await heatMap(game, network, sample(), (size) => load(row, size), request.pairs);
        result.heatMaps.push({ input: players[player].input, patches });
      }
    }
    const scale = sum([base, ...result.values].map(Math.abs));
    const tidy = (value: number): number => withoutRounding(value, scale);
    return { ...result, base: tidy(base), values: result.values.map(tidy), errors: result.errors.map(tidy) };
  }

  const rows: (Explained | undefined)[] = [];
  for (const row of range(answers.rows).filter((row) => !faults.has(row))) {
    if (isCancelled()) cancelled();
    const result = await attempt(() => explainRow(row));
    if ('fault' in result) faults.set(row, result.fault);
    else rows[row] = result.value;
  }
  const { domains = [] } = model;
  return { rows, faults, outliers: strays(domains, await values.tables(domains.map(({ node }) => node))) };
}
