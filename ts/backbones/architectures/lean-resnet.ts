// A ResNet with less arithmetic, since ONNX Runtime already runs the plain one at the core's peak.
// What is computed from weights alone, the runtime computes once as it loads the graph.
import type { GraphBuilder } from '../graph.js';
import { foldedNorm, relu } from './layers.js';
import { type Arithmetic, plainArithmetic, resnetIn, stem } from './resnet.js';
import { tileFor, winograd } from './winograd.js';

interface Maps {
  name: string;
  side: number;
  channels: number;
  /** Whether it has a row of channels for each pixel, rather than a plane for each channel. */
  inRows?: boolean;
}

export function leanResnet(graph: GraphBuilder, image: string, size: number, planes: number): string {
  const plain = plainArithmetic(graph);
  const asRows = ({ name, channels, inRows }: Maps): string =>
    inRows ? name : graph.node('Transpose', [graph.reshape(name, [channels, -1])]);
  const turned = new Map<string, string>();
  const asPlanes = ({ name, side, channels, inRows }: Maps): string => {
    if (inRows && !turned.has(name))
      turned.set(name, graph.reshape(graph.node('Transpose', [name]), [1, channels, side, side]));
    return turned.get(name) ?? name;
  };
  const arithmetic: Arithmetic<Maps> = {
    conv(maps, name, norm, options) {
      const [channels, taken, width] = graph.shapeOf(`${name}.weight`);
      const side = Math.ceil(maps.side / options.stride);
      if (maps.name === image) return { name: stem(graph, image, planes), side, channels };
      if (!(width === 3 && options.stride === 1 && channels === taken && tileFor(side)))
        return { name: plain.conv(asPlanes(maps), name, norm, options), side, channels };
      const output = winograd(graph, asRows(maps), side, channels, foldedNorm(graph, name, norm));
      return { name: options.rectified ? relu(graph, output) : output, side, channels, inRows: true };
    },
    maxPool: (maps) => ({ ...maps, name: plain.maxPool(maps.name), side: Math.ceil(maps.side / 2) }),
    join: (inner, shortcut) => ({
      ...inner,
      name: plain.join(inner.name, (inner.inRows ? asRows : asPlanes)(shortcut)),
    }),
    pooled: (maps) => plain.pooled(asPlanes(maps)),
  };
  return resnetIn(graph, { name: image, side: size, channels: planes }, arithmetic);
}
