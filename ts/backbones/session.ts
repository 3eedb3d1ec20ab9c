// ONNX Runtime blocks the thread that calls it, so this runs in the pool's workers.
import type * as Ort from 'onnxruntime-common';
import { native } from '../native/addon.js';
import { load } from '../support/package.js';
import { ownRuntime, provider } from './device.js';

/** Square, from 0 to 1: one plane, or red, green and blue. */
export interface Image {
  data: Float32Array;
  size: number;
}

export interface Embedder {
  /** The side that suits it. */
  size: number;
  features: number;
  /** One image at a time, so that a sample's features cannot depend on its batch. */
  embed(image: Image): Promise<ArrayLike<number>>;
}

function runtime(): typeof Ort {
  return load(ownRuntime() ?? './vendor/onnxruntime/index.js');
}

/** `folder` holds the files that the graph's weights point into. */
export async function createSession(graph: Uint8Array, folder: string): Promise<Ort.InferenceSession> {
  const session = await runtime().InferenceSession.create(graph, {
    executionProviders: [provider()],
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    logSeverityLevel: 4,
    extra: { session: { model_external_initializers_file_folder_path: folder } },
  });
  // Optimising the graph leaves two discarded copies of the weights.
  native.releaseFreeMemory();
  return session;
}

/** The session's first output. */
export async function runSession(session: Ort.InferenceSession, { data, size }: Image): Promise<Ort.Tensor> {
  const input = new (runtime().Tensor)('float32', data, [1, data.length / size ** 2, size, size]);
  return (await session.run({ [session.inputNames[0]]: input }))[session.outputNames[0]];
}
