// Layers under the names that PyTorch gives their weights.
import type { GraphBuilder } from '../graph.js';

export interface ConvOptions {
  stride?: number;
  /** Half the kernel by default. */
  pad?: number;
  depthwise?: boolean;
}

export function conv(graph: GraphBuilder, input: string, name: string, options: ConvOptions = {}): string {
  const weight = graph.has(`${name}.weight`) ? `${name}.` : `${name}_`;
  const [channels, , side] = graph.shapeOf(`${weight}weight`);
  const { stride = 1, pad = Math.floor(side / 2), depthwise } = options;
  const weights = [`${weight}weight`, `${weight}bias`].filter((own) => graph.has(own)).map((own) => graph.weight(own));
  return graph.node('Conv', [input, ...weights], {
    strides: [stride, stride],
    pads: [pad, pad, pad, pad],
    group: depthwise ? channels : 1,
  });
}

export function convNorm(
  graph: GraphBuilder,
  input: string,
  name: string,
  norm: string,
  options?: ConvOptions,
): string {
  const statistics = ['weight', 'bias', 'running_mean', 'running_var'].map((part) => graph.weight(`${norm}.${part}`));
  return graph.node('BatchNormalization', [conv(graph, input, name, options), ...statistics]);
}

/** Halves the maps. */
export function maxPool(graph: GraphBuilder, input: string, side: number, pad: number = 0): string {
  return graph.node('MaxPool', [input], { kernel_shape: [side, side], strides: [2, 2], pads: [pad, pad, pad, pad] });
}

export function relu(graph: GraphBuilder, input: string): string {
  return graph.node('Relu', [input]);
}

export function pooled(graph: GraphBuilder, maps: string): string {
  return graph.node('Flatten', [graph.node('GlobalAveragePool', [maps])]);
}
