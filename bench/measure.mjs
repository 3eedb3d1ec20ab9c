import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import Benchmark from 'benchmark';
import { quantile } from '../dist/support/lists.js';

// Node takes longer to read these certificates than to start, and nothing that is timed uses the network.
delete process.env.NODE_EXTRA_CA_CERTS;

export const CLI = join(import.meta.dirname, '../dist/cli/main.js');

/** The median time of a synchronous call, and its result. */
export function time(work) {
  let result = work();
  const fn = () => {
    result = work();
  };
  const timing = new Benchmark({ maxTime: 1.5, minSamples: 5, fn }).run();
  if (timing.error) throw timing.error;
  return { ms: 1000 * quantile(timing.stats.sample, 0.5), result };
}

/** `time` for a call that is awaited. */
export async function timeAwaited(work, repeats = 60) {
  const times = [];
  let result = await work();
  while (times.length < repeats) {
    const start = performance.now();
    result = await work();
    times.push(performance.now() - start);
  }
  return { ms: quantile(times, 0.5), result };
}

/** The wall time of a whole process, and its output. */
export function timeProcess([program, ...args], env = process.env) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { env, encoding: 'utf8', maxBuffer: 1 << 30 });
  assert.equal(status, 0, stderr);
  return { ms: performance.now() - start, stdout, stderr };
}

const PRINT_PEAK_MEMORY = new URL('peak-memory.mjs', import.meta.url).href;

/** `timeProcess` for a Node script, with its peak resident memory. */
export function withPeakMemory(args) {
  const run = timeProcess([process.execPath, '--import', PRINT_PEAK_MEMORY, ...args]);
  return { ...run, megabytes: (Number(run.stderr.trim().split('\n').at(-1)) * 1024) / 1e6 };
}

/** A ratio means nothing unless both sides computed the same values. */
export function assertClose(ours, theirs, tolerance) {
  assert.equal(ours.length, theirs.length);
  for (let index = 0; index < ours.length; index++) {
    const close = Math.abs(ours[index] - theirs[index]) <= tolerance * Math.max(1, Math.abs(theirs[index]));
    if (!close) assert.fail(`value ${index} is ${ours[index]}, and the peer's is ${theirs[index]}`);
  }
}
