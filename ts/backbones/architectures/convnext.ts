import type { GraphBuilder } from '../graph.js';
import { conv, pooled } from './layers.js';

/** timm's ConvNeXt up to the normalisation after its global pooling. */
export function convnext(graph: GraphBuilder, image: string): string {
  const channelsLast = (input: string): string => graph.node('Transpose', [input], { perm: [0, 2, 3, 1] });
  const channelsFirst = (input: string): string => graph.node('Transpose', [input], { perm: [0, 3, 1, 2] });
  const norm = (input: string, name: string): string =>
    graph.node('LayerNormalization', [input, graph.weight(`${name}.weight`), graph.weight(`${name}.bias`)], {
      epsilon: 1e-6,
    });
  const linear = (input: string, name: string): string => {
    const product = graph.node('MatMul', [input, graph.node('Transpose', [graph.weight(`${name}.weight`)])]);
    return graph.node('Add', [product, graph.weight(`${name}.bias`)]);
  };

  let maps = channelsFirst(norm(channelsLast(conv(graph, image, 'stem.0', { stride: 4, pad: 0 })), 'stem.1'));
  for (const stage of [0, 1, 2, 3].map((index) => `stages.${index}`)) {
    if (graph.has(`${stage}.downsample.1.weight`)) {
      const normalised = channelsFirst(norm(channelsLast(maps), `${stage}.downsample.0`));
      maps = conv(graph, normalised, `${stage}.downsample.1`, { stride: 2, pad: 0 });
    }
    for (let index = 0; graph.has(`${stage}.blocks.${index}.gamma`); index++) {
      const block = `${stage}.blocks.${index}`;
      const mixed = norm(channelsLast(conv(graph, maps, `${block}.conv_dw`, { depthwise: true })), `${block}.norm`);
      const inner = linear(graph.node('Gelu', [linear(mixed, `${block}.mlp.fc1`)]), `${block}.mlp.fc2`);
      maps = graph.node('Add', [channelsFirst(graph.node('Mul', [inner, graph.weight(`${block}.gamma`)])), maps]);
    }
  }
  return norm(pooled(graph, maps), 'head.norm');
}
