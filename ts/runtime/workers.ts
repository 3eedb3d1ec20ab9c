import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { checkDevice, type Device } from '../backbones/device.js';
import { abortable, onAbort, stopIfAborted } from '../support/cancel.js';
import { valueOrRaise } from '../support/errors.js';
import { Lane, Pool } from './pool.js';
import type { TaskInput, TaskName, TaskOutput } from './tasks.js';
import { UnderWay } from './under-way.js';

export const threadsOption = z.int().min(1).max(256).default(availableParallelism);

/** Whom a task is for. */
export interface Call {
  /** Calls off the task, which then fails with `ABORTED`. */
  signal?: AbortSignal;
  /** For single samples, which must not wait behind long runs. */
  isSingle?: boolean;
}

interface Claim {
  pool: Pool;
  device?: Device;
  tasks: UnderWay;
  lanes: { single: Lane; bulk: Lane };
  abandon(): void;
  release(): Promise<void>;
}

/**
 * A claim on the worker pool. Every kernel, ONNX Runtime and sharp run single-threaded inside a task, so the number
 * of workers is the whole thread budget.
 */
export class Workers {
  readonly threads: number;
  readonly #claim: Claim;
  readonly #signal?: AbortSignal;

  /** `signal` calls off the tasks. With `owner`, there is no new claim, and nothing to close. */
  constructor(threads: number, signal?: AbortSignal, owner?: Workers) {
    stopIfAborted(signal);
    this.threads = threads;
    if (owner) {
      [this.#claim, this.#signal] = [owner.#claim, signal];
      return;
    }
    const [pool, controller] = [Pool.join(threads), new AbortController()];
    const abandon = (): void => controller.abort();
    const forget = onAbort(signal, abandon);
    const release = (): Promise<void> => {
      forget();
      return pool.leave();
    };
    this.#claim = { pool, tasks: new UnderWay(), lanes: { single: new Lane(), bulk: new Lane() }, abandon, release };
    this.#signal = controller.signal;
  }

  /** The same claim, for tasks that `signal` calls off. */
  until(signal: AbortSignal | undefined): Workers {
    return signal ? new Workers(this.threads, signal, this) : this;
  }

  /** Starts a worker now, so that the first task need not wait for one. */
  warmUp(): void {
    this.#claim.pool.warmUp();
  }

  /** Later tasks run their backbones on `device`. Fails if there is none. */
  async runOn(device: Device): Promise<void> {
    await checkDevice(device);
    this.#claim.device = device;
  }

  async run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    { signal = this.#signal, isSingle }: Call = {},
  ): Promise<TaskOutput<Name>> {
    const { pool, tasks, lanes, device } = this.#claim;
    const task = tasks.start(() => pool.run({ name, input, device }, isSingle ? lanes.single : lanes.bulk, signal));
    return valueOrRaise(await abortable(task, signal)) as TaskOutput<Name>;
  }

  /** Closes without starting the tasks that still wait, and asks those under way to stop. */
  abandon(): Promise<void> {
    this.#claim.abandon();
    return this.close();
  }

  /** Never interrupts a task: ending a worker inside ONNX Runtime aborts the process. */
  close(): Promise<void> {
    return this.#claim.tasks.close(this.#claim.release);
  }
}
