// Batches in use outlive V8's quick collections, and a full one for every 64 MB takes longer than scoring them.
import { free } from '../kernels/memory.js';
import type { Frame } from './frame.js';
import type { Samples } from './samples.js';

type MaybeTable = Frame | { kind: 'images' | 'subjects' };

/** Frees tables that nothing will read again, unless they are in shared memory or in that of a `kept` one. */
export function freeTables(values: Iterable<MaybeTable>, kept: Iterable<MaybeTable> = []): void {
  const spared = new Set<ArrayBufferLike>();
  for (const value of kept) if (value.kind === 'table') spared.add(value.data.buffer);
  for (const value of values) if (value.kind === 'table' && !spared.has(value.data.buffer)) free(value.data.buffer);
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
  if (disposable.has(samples))
    for (const { frame } of samples.inputs) if (frame.kind === 'table') free(frame.data.buffer);
}
