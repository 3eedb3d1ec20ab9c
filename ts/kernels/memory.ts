import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { native } from '../native/addon.js';

const LARGE_BYTES = 4 << 20;
/** glibc takes a larger block straight from the system. */
const MAPPED_BYTES = 128 << 10;
/** A smaller buffer is collected cheaply. */
const FREED_BYTES = 1 << 16;

export interface ArrayType<Values> {
  new (buffer: ArrayBuffer): Values;
  BYTES_PER_ELEMENT: number;
}

let isTuned = false;

/** For work that makes and drops many large arrays. Both settings are the whole process's. */
export function expectLargeArrays(): void {
  if (isTuned) return;
  isTuned = true;
  native.keepFreedPages();
  // V8 would free dead arrays on another thread and meanwhile count them as live, which starts a full collection for
  // every few dozen MB.
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-concurrent-array-buffer-sweeping');
}

/** An array that its caller fills whole, so zeroing it first would be a wasted pass. */
export function unwritten<Values>(Type: ArrayType<Values>, length: number): Values {
  const size = length * Type.BYTES_PER_ELEMENT;
  if (size >= MAPPED_BYTES) expectLargeArrays();
  const bytes = Buffer.allocUnsafeSlow(size);
  if (size >= LARGE_BYTES) native.preferHugePages(bytes);
  return new Type(bytes.buffer);
}

let closed: MessagePort | undefined;

/** For a buffer of ours that nothing will read again. Node 20 lacks `transfer`, but drops what is moved to a closed port. */
export function free(buffer: ArrayBufferLike): void {
  if (!(buffer instanceof ArrayBuffer) || buffer.byteLength < FREED_BYTES) return;
  if (!closed) {
    closed = new MessageChannel().port1;
    closed.close();
    expectLargeArrays();
  }
  closed.postMessage(null, [buffer]);
}
