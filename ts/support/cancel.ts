// A task is never interrupted, so a long one asks between rows or batches whether its run has been called off.
import { SpectrogradeError } from './errors.js';

let flag: Int32Array | undefined;

/** A worker runs one task at a time, and calls this before each. */
export function watchCancelFlag(shared: Int32Array): void {
  flag = shared;
}

export function isCancelled(): boolean {
  return flag !== undefined && Atomics.load(flag, 0) === 1;
}

export function cancellation(): SpectrogradeError {
  return new SpectrogradeError('ABORTED', 'the run was cancelled');
}

export function cancelled(): never {
  throw cancellation();
}

export function stopIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) cancelled();
}

const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/** Returns the function that stops watching. Many calls may share a signal, and Node warns of more than ten listeners. */
export function onAbort(signal: AbortSignal | undefined, watcher: () => void): () => void {
  if (signal?.aborted) watcher();
  if (!signal || signal.aborted) return () => {};
  const all = watchers.get(signal) ?? new Set();
  if (!watchers.has(signal))
    signal.addEventListener('abort', () => {
      for (const each of all) each();
    });
  watchers.set(signal, all.add(watcher));
  return () => all.delete(watcher);
}

/** Fails as soon as `signal` is aborted, and leaves `work` to end in its own time. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const forget = onAbort(signal, () => reject(cancellation()));
    work.then(resolve, reject).then(forget);
  });
}
