// Batches in use outlive V8's quick collections, and a full one for every 64 MB takes longer than scoring them.
import { free } from '../kernels/memory.js';
import type { Frame } from './frame.js';
import type { Samples } from './samples.js';

type MaybeTable = Frame | { kind: 'images' | 'subjects' };

function buffersOf(values: Iterable<MaybeTable>): Set<ArrayBufferLike> {
  return new Set([...values].flatMap((value) => (value.kind === 'table' ? value.data.buffer : [])));
}

/** Frees tables that nothing will read again, unless they are in shared memory or in that of a `kept` one. */
export function freeTables(values: Iterable<MaybeTable>, kept: Iterable<MaybeTable> = []): void {
  const spared = buffersOf(kept);
  for (const buffer of buffersOf(values)) if (!spared.has(buffer)) free(buffer);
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
