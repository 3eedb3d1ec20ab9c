// A float ResNet on the CPU, which the addon runs with less arithmetic than its graph has.
import { native } from '../native/addon.js';
import type { ResnetLayer } from '../native/binding.js';
import type { SafetensorsHeader } from '../support/safetensors.js';
import { NORM_PARTS } from './architectures/layers.js';
import { resnetIn, stemMixing } from './architectures/resnet.js';

/** Maps are known by the number of the layer that makes them, from 1. */
function layersOf({ tensors, dataStart }: SafetensorsHeader): ResnetLayer[] {
  const layers: ResnetLayer[] = [];
  resnetIn<number, number>({ has: (weight) => weight in tensors }, 0, {
    conv(input, name, norm, options) {
      const own = [`${name}.weight`, ...NORM_PARTS.map((part) => `${norm}.${part}`)].map((weight) => tensors[weight]);
      const spans = own.map(({ data_offsets }) => data_offsets.map((offset) => dataStart + offset));
      return layers.push({ input, tensors: spans, width: own[0].shape[2], ...options });
    },
    maxPool: (input) => layers.push({ input, tensors: [], width: 3, stride: 2, rectified: false }),
    // The later of the two adds the other as it is written.
    join(inner, shortcut) {
      Object.assign(layers[layers.length - 1], { added: Math.min(inner, shortcut), rectified: true });
      return layers.length;
    },
    pooled: (last) => last,
  });
  return layers;
}

export function nativeResnet(
  path: string,
  header: SafetensorsHeader,
  size: number,
  planes: number,
): (image: Float32Array) => Float32Array {
  const mixing = stemMixing(planes).flat();
  const resnet = native.openResnet({ path, size, planes, mixing, layers: layersOf(header) });
  return (image) => native.resnetFeatures(resnet, image);
}
