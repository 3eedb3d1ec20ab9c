// Node ends its workers when the process exits, and ending one inside ONNX Runtime or sharp aborts the process.
// So exit waits for the calls in flight, and no new one starts.
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const KEY = 'spectrograde.exit-guard';
const EXITING = 0;
const IN_FLIGHT = 1;
const LONGEST_WAIT_MS = 10_000;

const inherited = getEnvironmentData(KEY) as Int32Array | undefined;
let owned: Int32Array | undefined;

/** Call before starting workers, on the thread that starts them. */
export function holdExitForWorkers(): void {
  if (owned) return;
  const flags = new Int32Array(new SharedArrayBuffer(8));
  owned = flags;
  setEnvironmentData(KEY, flags);
  process.on('exit', () => {
    Atomics.store(flags, EXITING, 1);
    const deadline = Date.now() + LONGEST_WAIT_MS;
    while (Atomics.load(flags, IN_FLIGHT) > 0 && Date.now() < deadline) Atomics.wait(flags, EXITING, 1, 2);
  });
}

export async function shielded<Result>(call: () => Result | Promise<Result>): Promise<Result> {
  if (!inherited) return call();
  Atomics.add(inherited, IN_FLIGHT, 1);
  try {
    if (Atomics.load(inherited, EXITING) === 0) return await call();
  } finally {
    Atomics.sub(inherited, IN_FLIGHT, 1);
  }
  return new Promise<never>(() => {});
}
