import { startWorker, type WorkerOptions } from '../runtime/queue/start-worker.js';
import { counted } from '../support/text.js';
import { type CommonOptions, printJson, showProgress, warn } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Takes the first signal from its usual handlers, which end the process at once, and leaves them the second. */
function firstSignal(): Promise<void> {
  const usual = SIGNALS.map((signal) => process.listeners(signal));
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const [index, signal] of SIGNALS.entries()) {
        for (const handler of usual[index]) process.on(signal, handler);
        process.off(signal, stop);
      }
      resolve();
    };
    for (const signal of SIGNALS) process.removeAllListeners(signal).on(signal, stop);
  });
}

export async function run({ json, ...options }: CommonOptions & WorkerOptions): Promise<void> {
  const worker = await startWorker({ ...options, onProgress: showProgress, onWarning: warn });
  const stopped = firstSignal();
  warn(`taking jobs from the queue at ${worker.queue}, on ${counted(worker.threads, 'thread')}`);
  await stopped;
  warn('finishing the jobs in hand; a second signal leaves them to other workers');
  await worker.close();
  warn(`scored ${counted(worker.batches, 'batch', 'batches')}`);
  if (json) printJson({ batches: worker.batches });
}
