// A ResNet in 8-bit integers. Each channel is scaled by the range that it reaches on the training images.
import { getOrAdd, sum } from '../../support/lists.js';
import { ELEMENT, type GraphBuilder } from '../graph.js';
import { convolved, foldedNorm, normalised, relu } from './layers.js';
import { type Arithmetic, plainArithmetic, resnetIn, stemMixing } from './resnet.js';

/** Seven bits: with eight, a processor without VNNI would clip sums, and so give other answers. */
const LARGEST_WEIGHT = 63;
/** A dead filter's bias, in units of its weights, must still fit 32 bits. */
const SMALLEST_FILTER = 1e-3;
/** New images reach further, most of all in channels that were quiet: each gets this much of its layer's mean range. */
const [HEADROOM, LEAST_SHARE] = [1.1, 0.3];

/** The maps that a stage adds together must share their scales. */
function scaleName(graph: GraphBuilder, conv: string, rectified: boolean): string {
  if (conv === 'conv1') return graph.has('layer1.0.downsample.0.weight') ? conv : 'layer1';
  return rectified ? conv : conv.split('.')[0];
}

/** Its output is each channel's largest value, in the order in which `int8Resnet` takes them. */
export function resnetRanges(graph: GraphBuilder, image: string): string {
  const [plain, largest] = [plainArithmetic(graph), new Map<string, string[]>()];
  const watched = (maps: string, scale: string): [maps: string, scale: string] => {
    getOrAdd(largest, scale, () => []).push(graph.node('GlobalMaxPool', [maps]));
    return [maps, scale];
  };
  resnetIn<[maps: string, scale: string]>(graph, [normalised(graph, image), ''], {
    conv: ([maps], name, norm, options) =>
      watched(plain.conv(maps, name, norm, options), scaleName(graph, name, options.rectified)),
    maxPool: ([maps, scale]) => [plain.maxPool(maps), scale],
    join: ([inner, scale], [shortcut]) => watched(plain.join(inner, shortcut), scale),
    pooled: ([maps]) => maps,
  });
  const each = [...largest.values()].map((own) => graph.node('Max', own));
  return graph.node('Flatten', [graph.node('Concat', each, { axis: 1 })]);
}

/** Rounds so that each weight's error is carried to the next. Neighbouring pixels are alike, so the errors then cancel. */
function diffused(graph: GraphBuilder, filters: string, shape: number[]): string {
  const totals = graph.node('Round', [
    graph.node('CumSum', [graph.reshape(filters, [shape[0], -1]), graph.integers([1])]),
  ]);
  const before = graph.node('Pad', [totals, graph.integers([0, 1, 0, -1])]);
  return graph.reshape(graph.node('Sub', [totals, before]), shape);
}

interface Maps {
  /** As ONNX's quantized operators take a tensor. It holds each channel as a share of its range. */
  quantized: [values: string, scale: string, zero: string];
  ranges: string;
}

/** The first layer stays in floats, since rounding the image would lose the most. */
export function int8Resnet(graph: GraphBuilder, image: string, planes: number, measured: Float32Array): string {
  const plain = plainArithmetic(graph);
  const cast = (values: string, to: number): string => graph.node('Cast', [graph.node('Round', [values])], { to });
  const scalar = (value: number): string => graph.constant([value], []);
  // Clipping at a zero of 0 is the ReLU. What is clipped below -1 would have been rectified after its sum.
  const rectifiedScale = [scalar(1 / 255), cast(scalar(0), ELEMENT.uint8)] as const;
  const signedScale = [scalar(1 / 127), cast(scalar(128), ELEMENT.uint8)] as const;
  const [known, unread] = [new Map<string, string>(), [...measured]];
  const rangesOf = (conv: string, rectified: boolean): string =>
    getOrAdd(known, scaleName(graph, conv, rectified), () => {
      const own = unread.splice(0, graph.shapeOf(`${conv}.weight`)[0]).map((range) => Math.max(0, range));
      const least = (LEAST_SHARE * sum(own)) / own.length || 1;
      return graph.constant(
        own.map((range) => Math.max(least, HEADROOM * range)),
        [1, own.length, 1, 1],
      );
    });

  const arithmetic: Arithmetic<Maps> = {
    conv({ quantized, ranges: taken }, name, norm, { stride, rectified }) {
      const [ranges, scale] = [rangesOf(name, rectified), rectified ? rectifiedScale : signedScale];
      if (quantized[0] === image) return { quantized: [stem(graph, image, planes), ...scale], ranges };
      const { filters: folded, bias } = foldedNorm(graph, name, norm);
      const shape = graph.shapeOf(`${name}.weight`);
      const filters = graph.node('Mul', [folded, taken]);
      const sizes = graph.node('ReduceMax', [graph.node('Abs', [filters]), graph.integers([1, 2, 3])]);
      const steps = graph.node('Div', [graph.node('Max', [sizes, scalar(SMALLEST_FILTER)]), scalar(LARGEST_WEIGHT)]);
      const [flatSteps, flatRanges] = [steps, ranges].map((own) => graph.reshape(own, [-1]));
      const weights = [
        cast(diffused(graph, graph.node('Div', [filters, steps]), shape), ELEMENT.int8),
        graph.node('Div', [flatSteps, flatRanges]),
        cast(scalar(0), ELEMENT.int8),
      ];
      const offsets = cast(graph.node('Div', [bias, graph.node('Mul', [flatSteps, quantized[1]])]), ELEMENT.int32);
      const pad = Math.floor(shape[2] / 2);
      const output = convolved(graph, [...quantized, ...weights, ...scale, offsets], { stride, pad }, 'QLinearConv');
      return { quantized: [output, ...scale], ranges };
    },
    maxPool({ quantized: [floats, ...scale], ranges }) {
      const shares = graph.node('Div', [plain.maxPool(floats), ranges]);
      return { quantized: [graph.node('QuantizeLinear', [shares, ...scale]), ...scale], ranges };
    },
    join({ quantized, ranges }, shortcut) {
      const output = graph.node('com.microsoft:QLinearAdd', [...quantized, ...shortcut.quantized, ...rectifiedScale]);
      return { quantized: [output, ...rectifiedScale], ranges };
    },
    pooled: ({ quantized, ranges }) =>
      plain.pooled(graph.node('Mul', [graph.node('DequantizeLinear', quantized), ranges])),
  };
  return resnetIn(graph, { quantized: [image, '', ''], ranges: '' }, arithmetic);
}

/** The first layer, on the image as it comes. Three equal channels fold into one, and a plane of ones for their means, which padding leaves out. */
function stem(graph: GraphBuilder, image: string, planes: number): string {
  const { filters, bias } = foldedNorm(graph, 'conv1', 'bn1');
  const summed = (factors: number[]): string =>
    graph.node('ReduceSum', [graph.node('Mul', [filters, graph.constant(factors, [1, 3, 1, 1])]), graph.integers([1])]);
  const inputs =
    planes > 1
      ? [normalised(graph, image), filters]
      : [
          graph.node('Pad', [image, graph.integers([0, 0, 0, 0, 0, 1, 0, 0]), graph.constant([1], [])]),
          graph.node(
            'Concat',
            [0, 1].map((plane) => summed(stemMixing(1).map((shares) => shares[plane]))),
            { axis: 1 },
          ),
        ];
  return relu(graph, convolved(graph, [...inputs, bias], { stride: 2, pad: 3 }));
}
