// The random part of sampled Shapley values; crates/shap says what a walk is.
import { createHash } from 'node:crypto';
import type { Table } from '../data/frame.js';
import { native } from '../native/addon.js';
import { chunks, range } from '../support/lists.js';
import { type Random, seeded, shuffled } from '../support/random.js';
import { spreadOver } from '../support/spread.js';

export interface Walks {
  /** For each pair of walks, an order of the players and a background row. */
  orders: Uint32Array;
  starts: Uint32Array;
}

/** Drawn from the sample's own values, so that it gets the same walks in any batch, and other samples get others. */
export function randomFor(sample: readonly Table[], seed: number): Random {
  const hash = createHash('sha256');
  for (const { data } of sample) hash.update(Float32Array.from(data));
  return seeded(hash.digest().readInt32LE() ^ seed);
}

/** The starts are spread evenly over the background rows' `scores`, so that a few rows can stand for all. */
export function drawWalks(players: number, pairs: number, scores: Float64Array, random: Random): Walks {
  const ranked = range(scores.length).sort((a, b) => scores[a] - scores[b]);
  const rounds = range(Math.floor(pairs / ranked.length)).flatMap(() => ranked);
  return {
    orders: Uint32Array.from(range(pairs).flatMap(() => shuffled(range(players), random))),
    starts: Uint32Array.from([...rounds, ...spreadOver(ranked, pairs % ranked.length)]),
  };
}

export function inBatches({ orders, starts }: Walks, pairs: number): Walks[] {
  const players = orders.length / starts.length;
  return chunks(range(starts.length), pairs).map(({ 0: first, length }) => ({
    orders: orders.subarray(first * players, (first + length) * players),
    starts: starts.subarray(first, first + length),
  }));
}

/** The row at each stop of the walks. */
export function rowsAlong(walks: Walks, owners: Uint32Array, sample: Table, background: Table): Table {
  const data = native.shapRowsAlong(walks, owners, sample, background);
  return { ...sample, data, rows: data.length / sample.cols };
}
