// Ways to stop a process that is scoring. Each fails unless the process ends as it should.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { inInt8, recipes } from '../../dist/recipes/resolve.js';

const DIST = new URL('../../dist/', import.meta.url);

/** The lamb recipe in int8, which ONNX Runtime runs: the addon runs the float one, and ending that aborts nothing. */
export const IN_RUNTIME = inInt8(recipes('gadf-photo-svm'));

/** Scores without end, and runs `stop` when its standard input ends. */
function host(stop) {
  const script = `import { loadModel } from '${DIST}index.js';
    const [model, controller] = [await loadModel(process.argv[1], { threads: 2 }), new AbortController()];
    process.stdin.on('end', () => ${stop}).resume();
    try {
      for (;;) for await (const _ of model.predictFiles(process.argv[2], { signal: controller.signal })) console.log();
    } catch (error) {
      console.error(error.code);
    }`;
  return { args: ['--input-type=module', '-e', script], stop: (child) => child.stdin.end() };
}

function command(signal) {
  const args = [fileURLToPath(`${DIST}cli/main.js`), 'predict', '--threads', '2'];
  return { args, stop: (child) => child.kill(signal) };
}

export const INTERRUPTIONS = {
  abort: { ...host('controller.abort()'), status: 0, says: /^ABORTED\n$/ },
  close: { ...host('model.close()'), status: 0, says: /^MODEL_CLOSED\n$/ },
  'process.exit()': { ...host('process.exit(7)'), status: 7, says: /^$/ },
  SIGINT: { ...command('SIGINT'), status: 130, says: /^(scoring.*\n)*$/ },
  SIGTERM: { ...command('SIGTERM'), status: 143, says: /^(scoring.*\n)*$/ },
};

/** Stops it `delay` ms after its first answers. `table` must take longer than that. */
export async function interrupt(way, model, table, delay) {
  const { args, stop, status, says } = INTERRUPTIONS[way];
  const child = spawn(process.execPath, [...args, model, table], { timeout: 120_000, killSignal: 'SIGKILL' });
  const [ended, stderr] = [once(child, 'exit'), text(child.stderr)];
  await Promise.race([once(child.stdout.resume(), 'data'), ended]);
  await setTimeout(delay);
  stop(child);
  assert.deepEqual(await ended, [status, null], `${way} ended it with ${await ended}: ${await stderr}`);
  assert.match(await stderr, says);
}
