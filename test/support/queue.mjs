// Real servers and workers, each started by the test that uses it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';

const CLI = join(import.meta.dirname, '../../dist/cli/main.js');
const QUIRKS = new URL('./quirks.mjs', import.meta.url).href;
const program = ['valkey-server', 'redis-server']
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

/** Without a server its tests are skipped. In CI they run, and fail, except on Windows, which has none. */
export const wantsServer = Boolean(program || (process.env.CI && process.platform !== 'win32'));

export async function until(condition, what = String(condition)) {
  for (let tries = 0; tries < 6000; tries++) {
    if (await condition()) return;
    await sleep(10);
  }
  throw new Error(`gave up waiting for ${what}`);
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** `onEnd` registers what ends the process: a test's `onTestFinished`. */
export function started(onEnd, command, args, options = {}) {
  const child = spawn(command, args, { ...options, env: { ...process.env, ...options.env } });
  const run = { stdout: '', stderr: '', ended: once(child, 'close').then(([code, signal]) => code ?? signal) };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (run[stream] += text));
  run.kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return run.ended;
  };
  onEnd(() => run.kill());
  return run;
}

/** `quirks` are those of quirks.mjs. */
export function startCli(onEnd, args, { quirks, env, cwd } = {}) {
  const node = quirks ? ['--import', QUIRKS] : [];
  return started(onEnd, process.execPath, [...node, CLI, ...args], {
    cwd,
    env: { ...env, QUIRKS: JSON.stringify(quirks ?? {}) },
  });
}

export async function startServer(onEnd, settings = []) {
  if (!program) throw new Error('neither valkey-server nor redis-server is on the PATH; install one');
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), 'spectrograde-queue-'))];
  onEnd(() => rmSync(folder, { recursive: true, force: true }));
  let run;
  let redis;
  const server = {
    port,
    url: `redis://127.0.0.1:${port}`,
    async start() {
      const usual = ['--port', port, '--bind', '127.0.0.1', '--dir', folder, '--save', ''];
      run = started(onEnd, program, [...usual, ...settings]);
      await until(() => /Ready to accept/i.test(run.stdout), 'the server');
    },
    kill: () => run.kill(),
    get redis() {
      redis ??= new Redis({ port, host: '127.0.0.1', disconnectTimeout: 0 }).on('error', () => {});
      return redis;
    },
    async worker({ threads = 1, ...options } = {}) {
      const worker = startCli(onEnd, ['worker', '--queue', server.url, '--threads', threads, '--json'], options);
      await until(() => worker.stderr.length > 0, 'the worker');
      if (!worker.stderr.startsWith('taking jobs')) throw new Error(worker.stderr);
      return worker;
    },
  };
  onEnd(() => redis?.disconnect());
  await server.start();
  return server;
}
