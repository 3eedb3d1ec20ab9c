import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { onOneCore } from '../peer.mjs';
import { COMMANDS } from './workloads.mjs';

/** A process that takes this long hangs. */
const LONGEST_MS = 300_000;
/** Whether glibc gives a call's memory back, to fault it in again, turns on the heap's layout and can double its time. */
const STEADY_HEAP = { GLIBC_TUNABLES: 'glibc.malloc.trim_threshold=1073741824:glibc.malloc.mmap_threshold=33554432' };
const PRINT_CPU =
  'data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,JSON.stringify(process.cpuUsage())))';

/** A built package, and the processes that run it. */
export class Side {
  #package;
  #inputs;
  #own;
  #child;

  constructor(folder, inputs) {
    [this.#package, this.#inputs, this.#own] = [folder, inputs, join(inputs, basename(folder))];
    mkdirSync(this.#own);
  }

  #node(start, args, { env: more, ...options }) {
    const [program, ...rest] = onOneCore([process.execPath, ...args]);
    const env = { ...process.env, ...more, SPECTROGRADE_CACHE: join(this.#own, 'cache') };
    return start(program, rest, { cwd: this.#inputs, env, timeout: LONGEST_MS, killSignal: 'SIGKILL', ...options });
  }

  /** Of child.mjs, which is started if it is not running. */
  ask(request, argument) {
    const script = [join(import.meta.dirname, 'child.mjs'), this.#package, this.#own];
    if (!this.#child?.connected)
      this.#child = this.#node(spawn, script, { env: STEADY_HEAP, stdio: ['ignore', 2, 2, 'ipc'] });
    const child = this.#child;
    return new Promise((resolve, reject) => {
      const ended = (code, signal) => reject(new Error(`its process ended with ${signal ?? code}`));
      child.once('exit', ended).once('message', ({ result, error }) => {
        child.off('exit', ended);
        if (error === undefined) resolve(result);
        else reject(new Error(error));
      });
      child.send({ request, argument });
    });
  }

  /** Where memory and code happen to lie makes one process faster than the next, so none serves two rounds. */
  endProcess() {
    if (this.#child?.connected) this.#child.disconnect();
  }

  timeCommand(name) {
    const args = [join(this.#package, 'dist/cli/main.js'), ...COMMANDS[name]((file) => join(this.#own, file))];
    const started = performance.now();
    const { status, signal, output } = this.#node(spawnSync, ['--import', PRINT_CPU, ...args], {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
    });
    const wall = performance.now() - started;
    if (status !== 0) throw new Error(`it ended with ${signal ?? status}: ${output[2].trim()}`);
    const { user, system } = JSON.parse(output[3]);
    return { wall, cpu: (user + system) / 1000 };
  }
}
