// A task is never interrupted, so a long one asks between rows or batches whether its run has been called off.
import { fail } from './errors.js';

let flag: Int32Array | undefined;

/** A worker runs one task at a time, and calls this before each. */
export function watchCancelFlag(shared: Int32Array): void {
  flag = shared;
}

export function isCancelled(): boolean {
  return flag !== undefined && Atomics.load(flag, 0) === 1;
}

export function cancelled(): never {
  return fail('ABORTED', 'the run was cancelled');
}
