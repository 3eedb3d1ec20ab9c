import type { GraphBuilder } from '../graph.js';
import { conv, convNorm, pooled } from './layers.js';

const STRIDES = [1, 2, 2, 2, 1, 2, 1];

/** timm's MobileNetV2, and its EfficientNet, which adds squeeze-and-excitation and has SiLU for ReLU6. */
export function invertedResidual(graph: GraphBuilder, image: string): string {
  const excites = graph.has('blocks.0.0.se.conv_reduce.weight');
  const gated = (input: string, gate: string): string => graph.node('Mul', [input, graph.node('Sigmoid', [gate])]);
  const activated = (input: string): string =>
    excites ? gated(input, input) : graph.node('Clip', [input, graph.constant([0], []), graph.constant([6], [])]);

  let maps = activated(convNorm(graph, image, 'conv_stem', 'bn1', { stride: 2 }));
  for (const [stage, firstStride] of STRIDES.entries()) {
    for (let index = 0; graph.has(`blocks.${stage}.${index}.conv_dw.weight`); index++) {
      const block = `blocks.${stage}.${index}`;
      let norms = 0;
      const layer = (input: string, name: string, options = {}): string =>
        convNorm(graph, input, `${block}.${name}`, `${block}.bn${++norms}`, options);
      const expands = graph.has(`${block}.conv_pwl.weight`);
      const wide = expands ? activated(layer(maps, 'conv_pw')) : maps;
      let inner = activated(layer(wide, 'conv_dw', { depthwise: true, stride: index === 0 ? firstStride : 1 }));
      if (excites) {
        const squeezed = conv(graph, graph.node('GlobalAveragePool', [inner]), `${block}.se.conv_reduce`);
        inner = gated(inner, conv(graph, activated(squeezed), `${block}.se.conv_expand`));
      }
      inner = layer(inner, expands ? 'conv_pwl' : 'conv_pw');
      maps = index === 0 ? inner : graph.node('Add', [inner, maps]);
    }
  }
  return pooled(graph, activated(convNorm(graph, maps, 'conv_head', 'bn2')));
}
