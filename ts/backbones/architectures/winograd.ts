// 3 x 3 convolutions by Winograd's minimal filtering (Lavin and Gray, 2016), as matrix products.
import { range } from '../../support/lists.js';
import type { GraphBuilder } from '../graph.js';
import type { Folded } from './layers.js';

/** What turns a tile, a filter and their product, along one axis; by the side of the tile that comes out. */
const TRANSFORMS: Record<number, Record<'tile' | 'filter' | 'product', number[][]>> = {
  2: {
    tile: [
      [1, 0, -1, 0],
      [0, 1, 1, 0],
      [0, -1, 1, 0],
      [0, 1, 0, -1],
    ],
    filter: [
      [1, 0, 0],
      [0.5, 0.5, 0.5],
      [0.5, -0.5, 0.5],
      [0, 0, 1],
    ],
    product: [
      [1, 1, 1, 0],
      [0, 1, -1, -1],
    ],
  },
  4: {
    tile: [
      [4, 0, -5, 0, 1, 0],
      [0, -4, -4, 1, 1, 0],
      [0, 4, -4, -1, 1, 0],
      [0, -2, -1, 2, 1, 0],
      [0, 2, -1, -2, 1, 0],
      [0, 4, 0, -5, 0, 1],
    ],
    filter: [
      [6, 0, 0],
      [-4, -4, -4],
      [-4, 4, -4],
      [1, 2, 4],
      [1, -2, 4],
      [0, 0, 24],
    ].map((row) => row.map((value) => value / 24)),
    product: [
      [1, 1, 1, 1, 1, 0],
      [0, 1, -1, 2, -2, 0],
      [0, 1, 1, 4, 4, 0],
      [0, 1, -1, 8, -8, 1],
    ],
  },
};

/** Larger tiles save more products, but their filters are larger, and on small maps reading those costs more. */
export function tileFor(side: number): number | undefined {
  return side >= 24 ? 4 : side >= 12 ? 2 : undefined;
}

/** `rows` has a row of channels for each pixel, and so has the result. The convolution keeps their number. */
export function winograd(
  graph: GraphBuilder,
  rows: string,
  side: number,
  channels: number,
  { filters, bias }: Folded,
): string {
  const out = tileFor(side) as number;
  const [span, across, { tile, filter, product }] = [out + 2, Math.ceil(side / out), TRANSFORMS[out]];
  const tiles = across ** 2;
  const alongBoth = (matrix: number[][], values: string, ...added: string[]): string => {
    const [height, width] = [matrix.length, matrix[0].length];
    const both = matrix.flatMap((down) => matrix.flatMap((along) => down.flatMap((a) => along.map((b) => a * b))));
    return graph.node('Gemm', [
      graph.constant(both, [height ** 2, width ** 2]),
      graph.reshape(values, [width ** 2, -1]),
      ...added,
    ]);
  };
  const alongEach = (matrix: number[][], values: string): string => {
    const factor = graph.constant(matrix.flat(), [span, span]);
    const once = graph.node('MatMul', [factor, graph.reshape(values, [span, -1])]);
    return graph.node('MatMul', [factor, graph.reshape(once, [span, span, -1])]);
  };

  const padded = graph.node('Pad', [rows, graph.integers([0, 0, 1, 0])]);
  const gathered = range(span * span * tiles).map((at) => {
    const [cell, place] = [Math.floor(at / tiles), at % tiles];
    const y = out * Math.floor(place / across) + Math.floor(cell / span) - 1;
    const x = out * (place % across) + (cell % span) - 1;
    return y >= 0 && y < side && x >= 0 && x < side ? y * side + x : side * side;
  });
  const turnedTiles = (out > 2 ? alongEach : alongBoth)(tile, graph.node('Gather', [padded, graph.integers(gathered)]));
  const turnedFilters = alongBoth(filter, graph.node('Transpose', [filters], { perm: [2, 3, 1, 0] }));
  const together = (): string =>
    graph.node(
      'MatMul',
      [turnedTiles, turnedFilters].map((values) => graph.reshape(values, [span * span, -1, channels])),
    );
  // The runtime packs a filter ahead of time only if it is a matrix of its own, which pays once they are large.
  const apart = (): string => {
    const [left, right] = [turnedTiles, turnedFilters].map((values) =>
      graph.split(graph.reshape(values, [-1, channels]), span * span),
    );
    return graph.node(
      'Concat',
      left.map((part, cell) => graph.node('MatMul', [part, right[cell]])),
      { axis: 0 },
    );
  };
  const biases = graph.node('Tile', [bias, graph.integers([tiles])]);
  const results = alongBoth(product, channels >= 256 ? apart() : together(), biases);
  const scattered = range(side * side).map((at) => {
    const [y, x] = [Math.floor(at / side), at % side];
    return ((y % out) * out + (x % out)) * tiles + Math.floor(y / out) * across + Math.floor(x / out);
  });
  return graph.node('Gather', [graph.reshape(results, [-1, channels]), graph.integers(scattered)]);
}
