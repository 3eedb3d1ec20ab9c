import type { GraphBuilder } from '../graph.js';
import { type ConvOptions, conv, maxPool, pooled, relu } from './layers.js';

const FIRE_MODULES = 8;
const POOLED_BEFORE = [0, 2, 4];

/** SqueezeNet 1.1 without its classifier, under the ONNX Model Zoo's names, which number the convolutions. */
export function squeezenet(graph: GraphBuilder, image: string): string {
  let count = 0;
  const layer = (input: string, options?: ConvOptions): string =>
    relu(graph, conv(graph, input, `squeezenet0_conv${count++}`, options));
  let maps = layer(image, { stride: 2, pad: 0 });
  for (let fire = 0; fire < FIRE_MODULES; fire++) {
    const squeezed = layer(POOLED_BEFORE.includes(fire) ? maxPool(graph, maps, 3) : maps);
    maps = graph.node('Concat', [layer(squeezed), layer(squeezed)], { axis: 1 });
  }
  return pooled(graph, maps);
}
