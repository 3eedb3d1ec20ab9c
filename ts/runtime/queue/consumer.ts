// Scores the jobs on a queue, for any producer and model.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Job, Worker } from 'bullmq';
import { attempt, fail, faultAt } from '../../support/errors.js';
import { packageVersion } from '../../support/package.js';
import type { OnProgress } from '../../support/progress.js';
import type { Workers } from '../workers.js';
import type { Address } from './address.js';
import { unpackBatch } from './batch.js';
import { Gate } from './gate.js';
import { type Answer, encode, jobData, MOST_TRIES, type WorkerCard } from './messages.js';
import { Models } from './models.js';
import { atMost, BEAT_MS, bullMq, keys, QUEUE_NAME, QUEUE_OPTIONS, Server, type Warn } from './server.js';
import type { QueueWorker } from './start-worker.js';

/** A dead worker's jobs go to another after this. Scoring is on other threads, so a live one renews its locks in time. */
const LOCK_MS = 5000;
const LAST_WORDS_MS = 2000;

export class Consumer implements QueueWorker {
  readonly queue: string;
  readonly threads: number;
  batches = 0;
  readonly #card: WorkerCard;
  readonly #server: Server;
  readonly #workers: Workers;
  readonly #models: Models;
  readonly #gate: Gate = new Gate();
  readonly #jobs: Worker;
  readonly #timer: NodeJS.Timeout;
  #closing?: Promise<void>;

  constructor(address: Address, workers: Workers, warn: Warn, onProgress?: OnProgress) {
    const { threads } = workers;
    [this.queue, this.threads, this.#workers] = [address.name, threads, workers];
    this.#card = { id: `${hostname()}:${process.pid}:${randomUUID().slice(0, 4)}`, version: packageVersion(), threads };
    this.#server = new Server(address, warn);
    this.#models = new Models(this.#server, warn, onProgress);
    let lastRefusal: string | undefined;
    // The loss of a connection is reported elsewhere, and that of a lock or a job is made good by its producer.
    const report = (error: Error): void => {
      if (error.name !== 'ReplyError' || error.message === lastRefusal) return;
      lastRefusal = error.message;
      warn(`the queue at ${address.name} refused a command (${address.describe(error)})`);
    };
    this.#jobs = new (bullMq().Worker)(QUEUE_NAME, (job) => this.#take(job), {
      ...QUEUE_OPTIONS,
      // Of its own, so that locks do not wait behind photos.
      connection: this.#server.connect(),
      concurrency: 2 * threads,
      lockDuration: LOCK_MS,
      stalledInterval: BEAT_MS,
      runRetryDelay: BEAT_MS,
      drainDelay: BEAT_MS / 1000,
      // BullMQ would also count a death against the jobs that had not begun.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
    })
      .on('error', report)
      .on('failed', (_, error) => report(error));
    this.#timer = setInterval(() => this.#server.outage || this.#announce().catch(report), BEAT_MS);
  }

  async start(): Promise<void> {
    await this.#announce().catch(async (error) => {
      await this.close();
      fail(
        'QUEUE_UNAVAILABLE',
        `the queue at ${this.queue} refused the worker (${this.#server.address.describe(error)})`,
      );
    });
  }

  close(): Promise<void> {
    this.#closing ??= this.#stop();
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #stop(): Promise<void> {
    clearInterval(this.#timer);
    const finished = this.#jobs.pause().then(() => this.#server.renew());
    // That never ends without the server, and the jobs in hand then go to another worker.
    while (!(await atMost(LAST_WORDS_MS, finished)) && !this.#server.outage);
    await this.#jobs.close(true);
    this.#server.close();
    await this.#workers.abandon();
  }

  async #announce(): Promise<void> {
    const { redis, workersChannel } = this.#server;
    await Promise.all([redis.publish(workersChannel, JSON.stringify(this.#card)), this.#server.renew()]);
  }

  /** A job that ends without an answer is sent again, if its producer still wants one. */
  async #take(job: Job): Promise<void> {
    const { producer, model, tries } = jobData.parse(job.data);
    const [server, id] = [this.#server, job.id as string];
    const [batch] = await Promise.all([server.redis.getBuffer(keys.batch(id)), server.renew()]);
    if (!batch) return;
    // A job that was begun before may have ended that worker. It runs alone, so that no other shares the blame.
    await this.#gate.run(tries > 0, async () => {
      const answer: Answer = { job: id, worker: this.#card };
      if (tries < MOST_TRIES) {
        await job.updateData({ producer, model, tries: tries + 1 });
        const fetched = await this.#models.get(model);
        if (!fetched) return;
        answer.outcome =
          'fault' in fetched
            ? { fault: faultAt(`the worker ${this.#card.id}`, fetched.fault) }
            : await attempt(() => this.#workers.run('score', { ...unpackBatch(batch), ...fetched.value }));
      }
      await server.redis.publish(server.answersChannel(producer), encode(answer));
      this.batches++;
    });
  }
}
