import { setImmediate } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { type Guard, guardWorkers } from '../native/exit-guard.js';
import { cancellation, onAbort } from '../support/cancel.js';
import { type Attempt, faultOf, messageOf } from '../support/errors.js';
import { getOrAdd } from '../support/lists.js';
import { load, packagePath } from '../support/package.js';
import type { Task } from './tasks.js';

/** The right to one worker, and the flag that asks its task to stop. */
type Slot = Int32Array;

/** Tasks that start in order. Lanes take turns, so a long one cannot hold up another. */
export class Lane {
  readonly waiting: Set<(slot?: Slot) => void> = new Set();
  lastTurn = 0;
}

let usesCallingThread = false;

/** For a command whose tasks are short and leave their inputs whole: with one thread, a worker only adds its start. */
export function allowCallingThread(): void {
  usesCallingThread = true;
}

async function runHere(task: Task & { cancel: Slot }): Promise<Attempt<unknown>> {
  const [{ default: runTask }] = await Promise.all([import('./tasks.js'), setImmediate()]);
  return runTask(task as Parameters<typeof runTask>[0]);
}

const pools = new Map<number, Pool>();

/** One for each thread budget in use, shared by the models and training runs that ask for it. */
export class Pool {
  readonly #threads: number;
  #piscina?: Piscina;
  readonly #guard: Guard = guardWorkers();
  readonly #free: Slot[];
  /** Those with tasks waiting. */
  readonly #lanes: Set<Lane> = new Set();
  #turns = 0;
  #users = 0;

  private constructor(threads: number) {
    // Native code does not see a worker's environment, so this must be set here.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    this.#threads = threads;
    this.#free = Array.from({ length: threads }, () => new Int32Array(new SharedArrayBuffer(4)));
  }

  get #isHere(): boolean {
    return usesCallingThread && this.#threads === 1;
  }

  /** Starts the first worker, unless that is done. */
  warmUp(): void {
    if (!this.#isHere) this.#start();
  }

  #start(): Piscina {
    if (this.#piscina) return this.#piscina;
    const piscina: Piscina = new (load('piscina').Piscina)({
      filename: packagePath('dist/runtime/worker.cjs'),
      workerData: this.#guard.workerData,
      minThreads: 1,
      maxThreads: this.#threads,
      idleTimeout: Infinity,
      // Workers must return to their event loops between tasks, where native buffers are freed.
      atomics: 'disabled',
      // The host's flags, such as --input-type or a loader, are not meant for our workers.
      execArgv: [],
      recordTiming: false,
    });
    // A worker failed outside a task, which without a listener would end the host. If none can start, Piscina would
    // keep its tasks for ever.
    piscina.on('error', () => {
      if (piscina.threads.length === 0) void piscina.destroy();
    });
    this.#piscina = piscina;
    return piscina;
  }

  static join(threads: number): Pool {
    const pool = getOrAdd(pools, threads, () => new Pool(threads));
    pool.#users++;
    return pool;
  }

  async leave(): Promise<void> {
    if (--this.#users > 0) return;
    pools.delete(this.#threads);
    // No task is left, but a worker may still be loading.
    await this.#guard.release();
    await this.#piscina?.close();
  }

  /** `signal` drops a task that waits and asks one under way to stop. Ending its worker could abort the process. */
  async run(task: Task, lane: Lane, signal?: AbortSignal): Promise<Attempt<unknown>> {
    const cancel = await this.#turn(lane, signal);
    if (!cancel) return { fault: faultOf(cancellation()) };
    Atomics.store(cancel, 0, 0);
    const forget = onAbort(signal, () => Atomics.store(cancel, 0, 1));
    const send = async (): Promise<Attempt<unknown>> =>
      this.#isHere ? runHere({ ...task, cancel }) : this.#start().run({ ...task, cancel });
    try {
      // A task's own errors come as data, so this is a worker that died, and another can do the task.
      return await send().catch((error) => send().catch(() => Promise.reject(error)));
    } catch (error) {
      return { fault: { code: 'INTERNAL', message: `a worker failed: ${messageOf(error)}` } };
    } finally {
      forget();
      this.#free.push(cancel);
      this.#giveTurn();
    }
  }

  #turn(lane: Lane, signal?: AbortSignal): Promise<Slot | undefined> {
    let forget: () => void;
    return new Promise<Slot | undefined>((resolve) => {
      const settle = (slot?: Slot): void => {
        lane.waiting.delete(settle);
        if (lane.waiting.size === 0) this.#lanes.delete(lane);
        resolve(slot);
      };
      lane.waiting.add(settle);
      this.#lanes.add(lane);
      forget = onAbort(signal, settle);
      this.#giveTurn();
    }).finally(() => forget());
  }

  #giveTurn(): void {
    if (this.#free.length === 0 || this.#lanes.size === 0) return;
    const lane = [...this.#lanes].reduce((next, other) => (other.lastTurn < next.lastTurn ? other : next));
    lane.lastTurn = ++this.#turns;
    const [start] = lane.waiting;
    start(this.#free.pop());
  }
}
