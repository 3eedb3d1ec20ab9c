// Apart from the rest, so that neither the package's code nor its types need BullMQ until a worker is started.
import { z } from 'zod';
import { checked } from '../../support/checked.js';
import { type EngineOptions, engineOptions } from '../engine.js';
import { threadsOption, Workers } from '../workers.js';

export interface WorkerOptions extends EngineOptions {
  queue: string;
  /** The whole thread budget; every core by default. */
  threads?: number;
}

export interface QueueWorker extends AsyncDisposable {
  /** The server's host and port. */
  readonly queue: string;
  readonly threads: number;
  /** How many batches it has answered. */
  readonly batches: number;
  /** Takes no more jobs, and finishes those that it has. */
  close(): Promise<void>;
}

const workerOptions = z.strictObject({ ...engineOptions, queue: z.string(), threads: threadsOption });

/** It keeps the process alive until it is closed. */
export async function startWorker(options: WorkerOptions): Promise<QueueWorker> {
  const given = checked(workerOptions, options, 'INVALID_OPTION', 'options');
  const [{ Address }, { checkServer }, { Consumer }] = await Promise.all([
    import('./address.js'),
    import('./server.js'),
    import('./consumer.js'),
  ]);
  const address = new Address(given.queue);
  await checkServer(address);
  const workers = new Workers(given.threads);
  try {
    workers.warmUp();
    await workers.runOn(given.device);
  } catch (error) {
    await workers.close();
    throw error;
  }
  const worker = new Consumer(address, workers, given.onWarning, given.onProgress);
  await worker.start();
  return worker;
}
