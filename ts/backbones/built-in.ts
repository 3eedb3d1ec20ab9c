// The catalogue's backbones, as graphs over their cached weights.

import { realpathSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { fail } from '../support/errors.js';
import { readHeader, type SafetensorsHeader } from '../support/safetensors.js';
import { convnext } from './architectures/convnext.js';
import { int8Resnet, resnetRanges } from './architectures/int8-resnet.js';
import { invertedResidual } from './architectures/inverted-residual.js';
import { normalised } from './architectures/layers.js';
import { resnet } from './architectures/resnet.js';
import { squeezenet } from './architectures/squeezenet.js';
import { vgg } from './architectures/vgg.js';
import { type Backbone, isOwnFile } from './catalogue.js';
import { provider } from './device.js';
import { GraphBuilder } from './graph.js';
import { nativeResnet } from './native-resnet.js';
import { onnxWeights } from './onnx-weights.js';
import { createSession, type Embedder, type Image, runSession } from './session.js';
import { weightsPath } from './weights.js';

const ARCHITECTURES = { resnet, 'inverted-residual': invertedResidual, convnext, vgg, squeezenet };
const INPUT = 'image';
const HEADER_BYTES = 1 << 18;

async function headerOf(path: string): Promise<SafetensorsHeader> {
  if (isOwnFile(path)) return onnxWeights(await readFile(path));
  const file = await open(path);
  try {
    return readHeader((await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0)).buffer);
  } finally {
    await file.close();
  }
}

/** Of a graph. `ranges` measures what `int8` must be given, and both are ResNets'. */
export type Form = 'plain' | 'ranges' | { int8: Float32Array };

/** The ONNX graph from an image to its features. Its weights stay in the cached file. */
export async function backboneGraph(
  entry: Backbone,
  size: number,
  planes: number = 1,
  form: Form = 'plain',
): Promise<Uint8Array> {
  if (entry.architecture === 'vgg' && size !== entry.inputSize)
    fail('INVALID_RECIPE', `${entry.name} takes images of ${entry.inputSize} px, not ${size}; leave "size" out`);
  const path = realWeightsPath(entry);
  const graph = new GraphBuilder(await headerOf(path), basename(path));
  const finish = (output: string, count: number = entry.features): Uint8Array =>
    graph.finish(INPUT, [1, planes, size, size], output, [1, count]);
  if (form === 'plain') return finish(ARCHITECTURES[entry.architecture](graph, normalised(graph, INPUT)));
  if (form === 'ranges') return finish(resnetRanges(graph, INPUT), -1);
  return finish(int8Resnet(graph, INPUT, planes, form.int8));
}

/** ONNX Runtime refuses weights that a link leads out of their folder. */
function realWeightsPath(entry: Backbone): string {
  return realpathSync(weightsPath(entry));
}

type Run = (image: Image) => Float32Array | Promise<Float32Array>;

async function runnerOf(entry: Backbone, size: number, planes: number, form?: Form): Promise<Run> {
  const path = realWeightsPath(entry);
  if (!form && entry.architecture === 'resnet' && provider() === 'cpu') {
    const features = nativeResnet(path, await headerOf(path), size, planes);
    return ({ data }) => features(data);
  }
  const session = await createSession(await backboneGraph(entry, size, planes, form), dirname(path));
  return async (image) => (await runSession(session, image)).data as Float32Array;
}

/** Without a `form`, in the fastest way that gives the plain graph's features. */
export function builtIn(entry: Backbone, form?: Form): Embedder {
  const runners = new Map<string, Run>();
  return {
    size: entry.inputSize,
    features: entry.features,
    async embed(image) {
      const planes = image.data.length / image.size ** 2;
      const key = `${image.size} ${planes}`;
      const run = runners.get(key) ?? (await runnerOf(entry, image.size, planes, form));
      runners.set(key, run);
      return run(image);
    },
  };
}
