// Layers under the names that PyTorch gives their weights.
import { IMAGENET } from '../catalogue.js';
import type { GraphBuilder } from '../graph.js';

export interface ConvOptions {
  stride?: number;
  /** Half the kernel by default. */
  pad?: number;
  depthwise?: boolean;
}

/** PyTorch's, and ONNX's default. */
const NORM_EPSILON = 1e-5;
export const NORM_PARTS = ['weight', 'bias', 'running_mean', 'running_var'];

/** Broadcasting against the three means makes three equal channels of one. */
export function normalised(graph: GraphBuilder, image: string): string {
  const centred = graph.node('Sub', [image, graph.constant(IMAGENET.mean, [1, 3, 1, 1])]);
  return graph.node('Div', [centred, graph.constant(IMAGENET.deviation, [1, 3, 1, 1])]);
}

export function convolved(
  graph: GraphBuilder,
  inputs: string[],
  { stride, pad, group = 1 }: { stride: number; pad: number; group?: number },
  operator: string = 'Conv',
): string {
  return graph.node(operator, inputs, { strides: [stride, stride], pads: [pad, pad, pad, pad], group });
}

export function conv(graph: GraphBuilder, input: string, name: string, options: ConvOptions = {}): string {
  const weight = graph.has(`${name}.weight`) ? `${name}.` : `${name}_`;
  const [channels, , side] = graph.shapeOf(`${weight}weight`);
  const { stride = 1, pad = Math.floor(side / 2), depthwise } = options;
  const weights = [`${weight}weight`, `${weight}bias`].filter((own) => graph.has(own)).map((own) => graph.weight(own));
  return convolved(graph, [input, ...weights], { stride, pad, group: depthwise ? channels : 1 });
}

export function convNorm(
  graph: GraphBuilder,
  input: string,
  name: string,
  norm: string,
  options?: ConvOptions,
): string {
  const statistics = NORM_PARTS.map((part) => graph.weight(`${norm}.${part}`));
  return graph.node('BatchNormalization', [conv(graph, input, name, options), ...statistics]);
}

export interface Folded {
  filters: string;
  bias: string;
}

/** One convolution that does the work of both. */
export function foldedNorm(graph: GraphBuilder, name: string, norm: string): Folded {
  const part = (own: string): string => graph.weight(`${norm}.${own}`);
  const deviation = graph.node('Sqrt', [graph.node('Add', [part('running_var'), graph.constant([NORM_EPSILON], [])])]);
  const scale = graph.node('Div', [part('weight'), deviation]);
  return {
    filters: graph.node('Mul', [graph.weight(`${name}.weight`), graph.reshape(scale, [-1, 1, 1, 1])]),
    bias: graph.node('Sub', [part('bias'), graph.node('Mul', [part('running_mean'), scale])]),
  };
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
