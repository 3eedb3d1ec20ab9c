import { z } from 'zod';
import { checked } from '../../support/checked.js';
import { type EngineOptions, engineOptions } from '../engine.js';
import { threadsOption, Workers } from '../workers.js';
import type { QueueWorker } from './worker.js';

export interface WorkerOptions extends EngineOptions {
  queue: string;
  /** The whole thread budget; every core by default. */
  threads?: number;
}

const workerOptions = z.strictObject({ ...engineOptions, queue: z.string(), threads: threadsOption });

/** It keeps the process alive until it is closed. */
export async function startWorker(options: WorkerOptions): Promise<QueueWorker> {
  const given = checked(workerOptions, options, 'INVALID_OPTION', 'options');
  const [{ Address }, { checkServer }, { QueueWorker }] = await Promise.all([
    import('./address.js'),
    import('./server.js'),
    import('./worker.js'),
  ]);
  const address = new Address(given.queue);
  await checkServer(address);
  const workers = new Workers(given.threads);
  try {
    await workers.runOn(given.device);
  } catch (error) {
    await workers.close();
    throw error;
  }
  const worker = new QueueWorker(address, workers, given.onWarning, given.onProgress);
  await worker.start();
  return worker;
}
