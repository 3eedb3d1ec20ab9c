import type { GraphBuilder } from './graph.js';

/** timm's ResNet up to its global pooling. The depth is read from the weights' names. */
export function resnet(graph: GraphBuilder, image: string): string {
  const relu = (input: string): string => graph.node('Relu', [input]);
  const convNorm = (input: string, conv: string, norm: string, stride: number): string => {
    const pad = Math.floor(graph.shapeOf(`${conv}.weight`)[2] / 2);
    const convolved = graph.node('Conv', [input, graph.weight(`${conv}.weight`)], {
      strides: [stride, stride],
      pads: [pad, pad, pad, pad],
    });
    const statistics = ['weight', 'bias', 'running_mean', 'running_var'].map((part) => graph.weight(`${norm}.${part}`));
    return graph.node('BatchNormalization', [convolved, ...statistics]);
  };

  let maps = graph.node('MaxPool', [relu(convNorm(image, 'conv1', 'bn1', 2))], {
    kernel_shape: [3, 3],
    strides: [2, 2],
    pads: [1, 1, 1, 1],
  });
  for (const layer of [1, 2, 3, 4]) {
    for (let index = 0; graph.has(`layer${layer}.${index}.conv1.weight`); index++) {
      const block = `layer${layer}.${index}`;
      const stride = layer > 1 && index === 0 ? 2 : 1;
      const inner = convNorm(
        relu(convNorm(maps, `${block}.conv1`, `${block}.bn1`, stride)),
        `${block}.conv2`,
        `${block}.bn2`,
        1,
      );
      const shortcut = graph.has(`${block}.downsample.0.weight`)
        ? convNorm(maps, `${block}.downsample.0`, `${block}.downsample.1`, stride)
        : maps;
      maps = relu(graph.node('Add', [inner, shortcut]));
    }
  }
  return graph.node('Flatten', [graph.node('GlobalAveragePool', [maps])]);
}
