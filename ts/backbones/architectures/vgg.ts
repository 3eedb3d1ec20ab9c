import type { GraphBuilder } from '../graph.js';
import { conv, maxPool, relu } from './layers.js';

const LAST_LAYER = 30;

/** timm's VGG16 up to its second 4,096-wide layer. It takes 224 px and no other size. */
export function vgg(graph: GraphBuilder, image: string): string {
  let maps = image;
  for (let index = 0; index <= LAST_LAYER; index++) {
    // A convolution and its ReLU take two numbers; any other number is a pooling.
    if (graph.has(`features.${index}.weight`)) maps = relu(graph, conv(graph, maps, `features.${index++}`));
    else maps = maxPool(graph, maps, 2);
  }
  // timm stores these as convolutions. As matrices they are read in place, rather than copied and reordered.
  return ['pre_logits.fc1', 'pre_logits.fc2'].reduce(
    (input, name) => {
      const [outputs, channels, height, width] = graph.shapeOf(`${name}.weight`);
      const weights = [
        graph.weight(`${name}.weight`, [outputs, channels * height * width]),
        graph.weight(`${name}.bias`),
      ];
      return relu(graph, graph.node('Gemm', [input, ...weights], { transB: 1 }));
    },
    graph.node('Flatten', [maps]),
  );
}
