import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { z } from 'zod';
import { holdExitForWorkers } from '../native/exit-guard.js';
import { cancelled } from '../support/cancel.js';
import { type Attempt, fail, messageOf, valueOrRaise } from '../support/errors.js';
import { packagePath } from '../support/package.js';
import type { TaskInput, TaskName, TaskOutput } from './tasks.js';

export const threadsOption = z.int().min(1).max(256).default(availableParallelism);

/** One pool for each thread budget in use, shared by the models and training runs that ask for it. */
const pools = new Map<number, { pool: Piscina; users: number }>();

function startPool(threads: number): Piscina {
  // Native code does not see a worker's environment, so this must be set here.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  holdExitForWorkers();
  const pool = new Piscina({
    filename: packagePath('dist/runtime/worker.cjs'),
    minThreads: 1,
    maxThreads: threads,
    idleTimeout: Infinity,
    // Workers must return to their event loops between tasks, where native buffers are freed.
    atomics: 'disabled',
    // The host's flags, such as --input-type or a loader, are not meant for our workers.
    execArgv: [],
    recordTiming: false,
  });
  // A worker's failure reaches the task that it was running; without a listener it would also end the host.
  return pool.on('error', () => {});
}

/**
 * A claim on the worker pool. Every kernel, ONNX Runtime and sharp run single-threaded inside a task, so the number
 * of workers is the whole thread budget.
 */
export class Workers {
  readonly threads: number;
  readonly #entry: { pool: Piscina; users: number };
  readonly #unfinished: Set<Promise<unknown>> = new Set();
  readonly #waiting: (() => void)[] = [];
  readonly #cancel: Int32Array = new Int32Array(new SharedArrayBuffer(4));
  readonly #signal?: AbortSignal;
  #submitted = 0;
  #closing?: Promise<void>;

  /** `signal` calls off the tasks, each of which then fails with `ABORTED`. */
  constructor(threads: number, signal?: AbortSignal) {
    if (signal?.aborted) cancelled();
    this.#signal = signal;
    signal?.addEventListener('abort', this.#callOff);
    this.threads = threads;
    this.#entry = pools.get(threads) ?? { pool: startPool(threads), users: 0 };
    this.#entry.users++;
    pools.set(threads, this.#entry);
  }

  readonly #callOff = (): void => void Atomics.store(this.#cancel, 0, 1);

  async run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>> {
    if (this.#closing) fail('MODEL_CLOSED', 'the model is closed; load it again');
    const task = this.#submit(name, input);
    this.#unfinished.add(task);
    const result = await task.finally(() => this.#unfinished.delete(task));
    if (this.#signal?.aborted) cancelled();
    return valueOrRaise(result) as TaskOutput<Name>;
  }

  /** Tasks wait here rather than in the pool, so that those of a failed run can be dropped. */
  async #submit(name: TaskName, input: unknown): Promise<Attempt<unknown>> {
    if (this.#submitted++ >= 2 * this.threads) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      if (this.#cancel[0] === 1) throw new Error('the run was abandoned');
      return await this.#entry.pool.run({ name, input, cancel: this.#cancel });
    } catch (error) {
      return { fault: { code: 'INTERNAL', message: `a worker failed: ${messageOf(error)}` } };
    } finally {
      this.#submitted--;
      this.#waiting.shift()?.();
    }
  }

  /** Closes without starting the tasks that still wait, and asks those under way to stop. */
  abandon(): Promise<void> {
    this.#callOff();
    return this.close();
  }

  /** Never interrupts a task: ending a worker inside ONNX Runtime aborts the process. */
  close(): Promise<void> {
    this.#closing ??= Promise.all(this.#unfinished).then(() => {
      this.#signal?.removeEventListener('abort', this.#callOff);
      if (--this.#entry.users > 0) return;
      pools.delete(this.threads);
      return this.#entry.pool.close();
    });
    return this.#closing;
  }
}
