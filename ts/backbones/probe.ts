// A program that runs a small network on the device that it is given, and prints why if it cannot.
import { tmpdir } from 'node:os';
import { messageOf } from '../support/errors.js';
import { sameItems } from '../support/lists.js';
import { type Device, useDevice } from './device.js';
import { GraphBuilder } from './graph.js';
import { createSession, runSession } from './session.js';

const SHAPE = [1, 1, 2, 2];

try {
  useDevice(process.argv[2] as Device);
  const graph = new GraphBuilder({ metadata: {}, tensors: {}, dataStart: 0 }, '');
  const doubled = graph.node('Conv', ['image', graph.constant([2], [1, 1, 1, 1])]);
  const session = await createSession(graph.finish('image', SHAPE, doubled, SHAPE), tmpdir());
  const { data } = await runSession(session, { data: Float32Array.of(1, 2, 3, 4), size: 2 });
  if (!sameItems(data, [2, 4, 6, 8])) throw new Error('it gave a wrong answer');
} catch (error) {
  // ONNX Runtime starts its messages with the place in its source and the condition that failed.
  console.log(
    messageOf(error)
      .split('\n')[0]
      .replace(/^.* was false\. /, ''),
  );
  process.exitCode = 1;
}
