// ONNX Runtime blocks the thread that calls it, so this runs in the pool's workers.
import { open } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type * as Ort from 'onnxruntime-common';
import { native } from '../native/addon.js';
import { load } from '../support/package.js';
import { readHeader, type SafetensorsHeader } from '../support/safetensors.js';
import { type Backbone, backbone } from './catalogue.js';
import { weightsPath } from './weights.js';

const INPUT = 'image';
const HEADER_BYTES = 1 << 18;

const sessions = new Map<string, Ort.InferenceSession>();

function runtime(): typeof Ort {
  return load('./vendor/onnxruntime/index.js');
}

async function headerOf(path: string): Promise<SafetensorsHeader> {
  const file = await open(path);
  try {
    return readHeader((await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0)).buffer);
  } finally {
    await file.close();
  }
}

/** The ONNX graph from a one-channel image in 0..1 to pooled features. Its weights stay in the cached file. */
export async function backboneGraph(entry: Backbone, size: number): Promise<Uint8Array> {
  const [{ GraphBuilder }, { resnet }] = await Promise.all([import('./graph.js'), import('./resnet.js')]);
  const path = weightsPath(entry);
  const graph = new GraphBuilder(await headerOf(path), basename(path));
  // Broadcasting against the three means makes three equal channels of the one.
  const centred = graph.node('Sub', [INPUT, graph.constant(entry.mean, [1, 3, 1, 1])]);
  const features = resnet(graph, graph.node('Div', [centred, graph.constant(entry.deviation, [1, 3, 1, 1])]));
  return graph.finish(INPUT, [1, 1, size, size], features, [1, entry.features]);
}

async function createSession(entry: Backbone, size: number): Promise<Ort.InferenceSession> {
  const session = await runtime().InferenceSession.create(await backboneGraph(entry, size), {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
    extra: { session: { model_external_initializers_file_folder_path: dirname(weightsPath(entry)) } },
  });
  // Optimising the graph leaves two discarded copies of the weights.
  native.releaseFreeMemory();
  return session;
}

/** One image at a time, so that a sample's features cannot depend on its batch. */
export async function embedImage(
  name: string,
  { data, size }: { data: Float32Array; size: number },
): Promise<Float32Array> {
  const key = `${name} ${size}`;
  const session = sessions.get(key) ?? (await createSession(backbone(name), size));
  sessions.set(key, session);
  const outputs = await session.run({ [INPUT]: new (runtime().Tensor)('float32', data, [1, 1, size, size]) });
  return outputs[session.outputNames[0]].data as Float32Array;
}
