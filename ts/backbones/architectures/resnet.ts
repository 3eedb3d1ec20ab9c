import { range } from '../../support/lists.js';
import { IMAGENET } from '../catalogue.js';
import type { GraphBuilder } from '../graph.js';
import { convNorm, maxPool, pooled, relu } from './layers.js';

/** A way to compute a ResNet's layers. */
export interface Arithmetic<Maps, Features = string> {
  /** A convolution and its batch normalisation, and then a ReLU if it is `rectified`. */
  conv(maps: Maps, name: string, norm: string, options: { stride: number; rectified: boolean }): Maps;
  maxPool(maps: Maps): Maps;
  /** The ReLU of their sum. */
  join(inner: Maps, shortcut: Maps): Maps;
  pooled(maps: Maps): Features;
}

export function plainArithmetic(graph: GraphBuilder): Arithmetic<string> {
  return {
    conv(maps, name, norm, { stride, rectified }) {
      const output = convNorm(graph, maps, name, norm, { stride });
      return rectified ? relu(graph, output) : output;
    },
    maxPool: (maps) => maxPool(graph, maps, 3, 1),
    join: (inner, shortcut) => relu(graph, graph.node('Add', [inner, shortcut])),
    pooled: (maps) => pooled(graph, maps),
  };
}

/** timm's ResNet up to its global pooling. The depth and the kind of block are read from the weights' names. */
export function resnetIn<Maps, Features = string>(
  graph: Pick<GraphBuilder, 'has'>,
  image: Maps,
  { conv, maxPool, join, pooled }: Arithmetic<Maps, Features>,
): Features {
  let maps = maxPool(conv(image, 'conv1', 'bn1', { stride: 2, rectified: true }));
  for (const layer of [1, 2, 3, 4]) {
    for (let index = 0; graph.has(`layer${layer}.${index}.conv1.weight`); index++) {
      const block = `layer${layer}.${index}`;
      const stride = layer > 1 && index === 0 ? 2 : 1;
      const [convs, strided] = graph.has(`${block}.conv3.weight`) ? [[1, 2, 3], 2] : [[1, 2], 1];
      const inner = convs.reduce(
        (input, place) =>
          conv(input, `${block}.conv${place}`, `${block}.bn${place}`, {
            stride: place === strided ? stride : 1,
            rectified: place < convs.length,
          }),
        maps,
      );
      const shortcut = graph.has(`${block}.downsample.0.weight`)
        ? conv(maps, `${block}.downsample.0`, `${block}.downsample.1`, { stride, rectified: false })
        : maps;
      maps = join(inner, shortcut);
    }
  }
  return pooled(maps);
}

export function resnet(graph: GraphBuilder, image: string): string {
  return resnetIn(graph, image, plainArithmetic(graph));
}

/** For each normalised channel, its share of each of an image's planes and then of a plane of ones. */
export function stemMixing(planes: number): number[][] {
  return IMAGENET.deviation.map((deviation, channel) => [
    ...range(planes).map((plane) => (planes === 1 || plane === channel ? 1 / deviation : 0)),
    -IMAGENET.mean[channel] / deviation,
  ]);
}
