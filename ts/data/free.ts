// Left to itself, V8 frees batches with a full collection for every 64 MB, which takes longer than scoring them.
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { expectLargeArrays } from '../kernels/memory.js';
import type { Frame } from './frame.js';
import type { Samples } from './samples.js';

/** A smaller buffer is collected cheaply. */
const LEAST_BYTES = 1 << 16;

type MaybeTable = Frame | { kind: 'images' | 'subjects' };

let closed: MessagePort | undefined;

/** What is moved to a closed port is dropped at once. Node 20 lacks `ArrayBuffer.prototype.transfer`. */
function free(buffer: ArrayBuffer): void {
  if (!closed) {
    closed = new MessageChannel().port1;
    closed.close();
    expectLargeArrays();
  }
  closed.postMessage(null, [buffer]);
}

function buffersOf(values: Iterable<MaybeTable>): Set<ArrayBufferLike> {
  return new Set([...values].flatMap((value) => (value.kind === 'table' ? value.data.buffer : [])));
}

/** Frees tables that nothing will read again, unless they are in shared memory or in that of a `kept` one. */
export function freeTables(values: Iterable<MaybeTable>, kept: Iterable<MaybeTable> = []): void {
  const spared = buffersOf(kept);
  for (const buffer of buffersOf(values))
    if (buffer instanceof ArrayBuffer && buffer.byteLength >= LEAST_BYTES && !spared.has(buffer)) free(buffer);
}

const disposable = new WeakSet<Samples>();

/** For batches whose values nothing else refers to. */
export function* asDisposable(batches: Iterable<Samples>): Generator<Samples> {
  for (const samples of batches) {
    disposable.add(samples);
    yield samples;
  }
}

export function freeIfDisposable(samples: Samples): void {
  if (disposable.has(samples)) freeTables(samples.inputs.map(({ frame }) => frame));
}
