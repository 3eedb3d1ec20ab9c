import type { GraphBuilder } from '../graph.js';
import { convNorm, maxPool, pooled, relu } from './layers.js';

/** timm's ResNet up to its global pooling. The depth and the kind of block are read from the weights' names. */
export function resnet(graph: GraphBuilder, image: string): string {
  let maps = maxPool(graph, relu(graph, convNorm(graph, image, 'conv1', 'bn1', { stride: 2 })), 3, 1);
  for (const layer of [1, 2, 3, 4]) {
    for (let index = 0; graph.has(`layer${layer}.${index}.conv1.weight`); index++) {
      const block = `layer${layer}.${index}`;
      const stride = layer > 1 && index === 0 ? 2 : 1;
      const [convs, strided] = graph.has(`${block}.conv3.weight`) ? [[1, 2, 3], 2] : [[1, 2], 1];
      const inner = convs.reduce(
        (input, conv) =>
          convNorm(graph, conv > 1 ? relu(graph, input) : input, `${block}.conv${conv}`, `${block}.bn${conv}`, {
            stride: conv === strided ? stride : 1,
          }),
        maps,
      );
      const shortcut = graph.has(`${block}.downsample.0.weight`)
        ? convNorm(graph, maps, `${block}.downsample.0`, `${block}.downsample.1`, { stride })
        : maps;
      maps = relu(graph, graph.node('Add', [inner, shortcut]));
    }
  }
  return pooled(graph, maps);
}
