// A backbone that the user brings as an ONNX file.
import { dirname } from 'node:path';
import { fail, messageOf, SpectrogradeError } from '../support/errors.js';
import { readBytes } from '../support/files.js';
import { range, sum } from '../support/lists.js';
import { IMAGENET, USUAL_SIZE } from './catalogue.js';
import { onnxWeights } from './onnx-weights.js';
import { createSession, type Embedder, type Image, runSession } from './session.js';

const LARGEST_SIZE = 1024;
const MOST_FEATURES = 100_000;

function normalised({ data, size }: Image): Image {
  const out = new Float32Array(3 * size ** 2);
  for (const [channel, mean] of IMAGENET.mean.entries()) {
    const start = (channel * size ** 2) % data.length;
    const plane = data.subarray(start, start + size ** 2).map((value) => (value - mean) / IMAGENET.deviation[channel]);
    out.set(plane, channel * size ** 2);
  }
  return { data: out, size };
}

/** `name` stands for the file in errors. */
export async function ownFile(path: string, name: string): Promise<Embedder> {
  try {
    return await inspected(path, (problem) => fail('BAD_BACKBONE', `${name} ${problem}`));
  } catch (error) {
    if (error instanceof SpectrogradeError) throw error;
    return fail(
      'BAD_BACKBONE',
      `${name} is not an ONNX network that can be run (${messageOf(error)}); export it again`,
    );
  }
}

async function inspected(path: string, refuse: (problem: string) => never): Promise<Embedder> {
  const file = await readBytes(path);
  if (onnxWeights(file).external) refuse('keeps its weights in another file; export it as one, without external data');
  const session = await createSession(file, dirname(path));
  const inputs = session.inputMetadata.map((input) => (input.isTensor ? input : { type: 'sequence', shape: [] }));
  const shape = inputs[0]?.shape ?? [];
  const size = shape.slice(2).find((side) => typeof side === 'number') ?? USUAL_SIZE;
  const fits = [1, 3, size, size].every((wanted, axis) => shape[axis] === wanted || typeof shape[axis] === 'string');
  if (inputs.length !== 1 || inputs[0].type !== 'float32' || shape.length !== 4 || !fits || size > LARGEST_SIZE) {
    const takes = inputs.map(({ type, shape }) => `${type} [${shape.join(', ')}]`).join(' and ');
    refuse(
      `has the wrong input shape: it takes ${takes || 'nothing'}, and a backbone takes float32 [1, 3, size, size] of up to ${LARGEST_SIZE} px`,
    );
  }
  const { dims, type } = await runSession(session, normalised({ data: new Float32Array(size ** 2), size }));
  const [batch, features] = dims;
  if (
    type !== 'float32' ||
    batch !== 1 ||
    ![2, 4].includes(dims.length) ||
    !(features >= 1 && features <= MOST_FEATURES)
  )
    refuse(
      `has the wrong output shape: it gives ${type} [${dims.join(', ')}], and a backbone gives float32 [1, features] or [1, features, height, width]`,
    );
  return {
    size,
    features,
    async embed(image) {
      if (image.size !== size) refuse(`takes images of ${size} px, not ${image.size}; leave "size" out of the recipe`);
      const maps = (await runSession(session, normalised(image))).data as Float32Array;
      const area = maps.length / features;
      return range(features).map((feature) => sum(maps.subarray(feature * area, (feature + 1) * area)) / area);
    },
  };
}
