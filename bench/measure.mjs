import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import Benchmark from 'benchmark';
import { quantile } from '../dist/support/lists.js';
import { normal, seeded } from '../dist/support/random.js';

/** The median time of a synchronous call, and its result. */
export function time(work) {
  let result = work();
  const timing = new Benchmark({ maxTime: 1.5, minSamples: 7, fn: () => void (result = work()) }).run();
  if (timing.error) throw timing.error;
  return { ms: 1000 * quantile(timing.stats.sample, 0.5), result };
}

/** The wall time of a whole process, and its output. */
export function timeProcess([program, ...args], env = process.env) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { env, encoding: 'utf8', maxBuffer: 1 << 30 });
  assert.equal(status, 0, stderr);
  return { ms: performance.now() - start, stdout, stderr };
}

/** A ratio means nothing unless both sides computed the same values. */
export function assertClose(ours, theirs, tolerance) {
  assert.equal(ours.length, theirs.length);
  for (let index = 0; index < ours.length; index++) {
    const close = Math.abs(ours[index] - theirs[index]) <= tolerance * Math.max(1, Math.abs(theirs[index]));
    if (!close) assert.fail(`value ${index} is ${ours[index]}, and the peer's is ${theirs[index]}`);
  }
}

/** Smooth bands with noise. Each class deepens its own band a little. */
export function simulatedSpectra(rows, cols, classes = 3) {
  const random = seeded(1);
  const data = new Float64Array(rows * cols);
  const y = Float64Array.from({ length: rows }, (_, row) => row % classes);
  const bands = Array.from({ length: 12 }, (_, peak) =>
    Float64Array.from({ length: cols }, (_, band) => Math.exp(-((((12 * band) / cols - peak - 0.5) * 1.5) ** 2))),
  );
  for (let row = 0; row < rows; row++) {
    const depths = bands.map(
      (_, peak) => 0.3 + 0.1 * Math.sin(2 * peak) + 0.03 * normal(random) + 0.05 * (peak === 2 * y[row]),
    );
    for (let band = 0; band < cols; band++) {
      data[row * cols + band] = depths.reduce(
        (value, depth, peak) => value + depth * bands[peak][band],
        0.004 * normal(random),
      );
    }
  }
  return { x: { data, rows, cols }, y };
}
