// The catalogue's backbones, as graphs over their cached weights.

import { realpathSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type * as Ort from 'onnxruntime-common';
import { fail } from '../support/errors.js';
import { readHeader, type SafetensorsHeader } from '../support/safetensors.js';
import { convnext } from './architectures/convnext.js';
import { int8Resnet, resnetRanges } from './architectures/int8-resnet.js';
import { invertedResidual } from './architectures/inverted-residual.js';
import { normalised } from './architectures/layers.js';
import { leanResnet } from './architectures/lean-resnet.js';
import { resnet } from './architectures/resnet.js';
import { squeezenet } from './architectures/squeezenet.js';
import { vgg } from './architectures/vgg.js';
import { type Backbone, isOwnFile, USUAL_BACKBONE } from './catalogue.js';
import { provider } from './device.js';
import { GraphBuilder } from './graph.js';
import { onnxWeights } from './onnx-weights.js';
import { createSession, type Embedder, runSession } from './session.js';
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

/** `lean` is the same network with less arithmetic; `ranges` measures what `int8` must be given. The last three are ResNets'. */
export type Form = 'plain' | 'lean' | 'ranges' | { int8: Float32Array };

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
  return finish(form === 'lean' ? leanResnet(graph, INPUT, size, planes) : int8Resnet(graph, INPUT, planes, form.int8));
}

/** ONNX Runtime refuses weights that a link leads out of their folder. */
function realWeightsPath(entry: Backbone): string {
  return realpathSync(weightsPath(entry));
}

export function builtIn(
  entry: Backbone,
  form: Form = entry.name === USUAL_BACKBONE && provider() === 'cpu' ? 'lean' : 'plain',
): Embedder {
  const sessions = new Map<string, Ort.InferenceSession>();
  return {
    size: entry.inputSize,
    features: entry.features,
    async embed(image) {
      const planes = image.data.length / image.size ** 2;
      const key = `${image.size} ${planes}`;
      const session =
        sessions.get(key) ??
        (await createSession(await backboneGraph(entry, image.size, planes, form), dirname(realWeightsPath(entry))));
      sessions.set(key, session);
      return (await runSession(session, image)).data as Float32Array;
    },
  };
}
