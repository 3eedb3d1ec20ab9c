// Ending a worker inside ONNX Runtime or sharp aborts the process, and Node ends its workers when the process exits.
// So exit, and the closing of a pool, wait for the calls in flight, and no new one starts.
import { setTimeout } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';

const KEY = 'spectrograde.exit-guard';
const ENDING = 0;
const IN_FLIGHT = 1;
const LONGEST_WAIT_MS = 10_000;
const POLL_MS = 2;

const inherited: Int32Array | undefined = workerData?.[KEY];
const guarded = new Set<Int32Array>();

/** Stops new calls, and goes on while any is in flight. */
function* waits(all: Int32Array[]): Generator<Int32Array> {
  for (const flags of all) Atomics.store(flags, ENDING, 1);
  // Not by the clock, which runs on while the process is suspended.
  let waited = 0;
  for (const flags of all)
    for (; Atomics.load(flags, IN_FLIGHT) > 0 && waited < LONGEST_WAIT_MS; waited += POLL_MS) yield flags;
}

function holdExit(): void {
  for (const flags of waits([...guarded])) Atomics.wait(flags, ENDING, 1, POLL_MS);
}

export interface Guard {
  /** To be given to each worker. */
  workerData: object;
  /** Resolves when the workers can be ended. */
  release(): Promise<void>;
}

export function guardWorkers(): Guard {
  const flags = new Int32Array(new SharedArrayBuffer(8));
  if (guarded.add(flags).size === 1) process.on('exit', holdExit);
  return {
    workerData: { [KEY]: flags },
    async release() {
      for (const _ of waits([flags])) await setTimeout(POLL_MS);
      guarded.delete(flags);
      if (guarded.size === 0) process.off('exit', holdExit);
    },
  };
}

export async function shielded<Result>(call: () => Result | Promise<Result>): Promise<Result> {
  if (!inherited) return call();
  Atomics.add(inherited, IN_FLIGHT, 1);
  try {
    if (Atomics.load(inherited, ENDING) === 0) return await call();
  } finally {
    Atomics.sub(inherited, IN_FLIGHT, 1);
  }
  return new Promise<never>(() => {});
}
