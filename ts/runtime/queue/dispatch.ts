// Jobs on their way through the server. The producer holds each until it is answered, so the server may lose any.
import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { cancellation, onAbort } from '../../support/cancel.js';
import { attempt, SpectrogradeError } from '../../support/errors.js';
import type { Address } from './address.js';
import { type Crew, GONE_AFTER_MS } from './crew.js';
import { type Answer, decode, type JobData, workerCard } from './messages.js';
import { atMost, BEAT_MS, bullMq, keys, LEASE_MS, QUEUE_NAME, QUEUE_OPTIONS, Server, type Warn } from './server.js';

const LONGEST_OUTAGE_MS = 60_000;
const REMINDER_MS = 60_000;
const MOST_LOSSES = 10;

/** What workers need to score with a model, by SHA-256. */
export interface ModelFiles {
  model: string;
  files: Map<string, Buffer>;
}

interface Job {
  batch: Buffer;
  /** When the server last took it; absent while it is being sent. */
  sentAt?: number;
  losses: number;
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

export class Dispatch {
  readonly #id: string = randomUUID();
  readonly #jobs: Map<string, Job> = new Map();
  readonly #server: Server;
  readonly #listener: Redis;
  readonly #queue: Queue<JobData>;
  readonly #model: ModelFiles;
  readonly #crew: Crew;
  readonly #warn: Warn;
  readonly #timer: NodeJS.Timeout;
  readonly #ready: Promise<unknown>;
  #sent = 0;
  #sweeping = false;
  /** When to say that no worker is there. */
  #nextReminder: number = performance.now() + GONE_AFTER_MS;

  constructor(address: Address, model: ModelFiles, crew: Crew, warn: Warn) {
    [this.#model, this.#crew, this.#warn] = [model, crew, warn];
    const server = new Server(address, warn);
    this.#server = server;
    this.#queue = new (bullMq().Queue)<JobData>(QUEUE_NAME, {
      ...QUEUE_OPTIONS,
      connection: server.redis,
      streams: { events: { maxLen: 100 } },
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    }).on('error', () => {});
    // A message that cannot be read is passed over: if it was an answer, its job is found lost.
    this.#listener = server.connect().on('messageBuffer', (channel, message) => {
      void attempt(() => this.#hear(String(channel), message));
    });
    this.#ready = Promise.all([
      this.#listener.subscribe(server.answersChannel(this.#id), server.workersChannel),
      this.#uploadModel(),
    ]).catch((error) => this.#failAll(this.#refusal(error)));
    this.#timer = setInterval(() => this.#beat(), BEAT_MS);
  }

  answer(batch: Buffer, signal?: AbortSignal): Promise<Answer> {
    const id = `${this.#id}-${this.#sent++}`;
    const answer = new Promise<Answer>((resolve, reject) => this.#jobs.set(id, { batch, losses: 0, resolve, reject }));
    const job = this.#jobs.get(id) as Job;
    const forget = onAbort(signal, () => job.reject(cancellation()));
    this.#ready.then(() => this.#send(id, job)).catch((error) => job.reject(this.#refusal(error)));
    answer.catch(() => this.#queue.remove(id)).catch(() => {});
    return answer.finally(() => {
      forget();
      this.#jobs.delete(id);
      // Workers pass over a job without its batch.
      this.#server.redis.del(keys.batch(id)).catch(() => {});
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    // The last deletions get a moment to arrive.
    if (!this.#server.outage) await atMost(BEAT_MS, this.#server.renew());
    this.#server.close();
  }

  #hear(channel: string, message: Buffer): void {
    if (channel === this.#server.workersChannel) {
      this.#crew.hear(workerCard.parse(JSON.parse(String(message))));
      return;
    }
    const answer = decode(message) as Answer;
    this.#crew.hear(answer.worker);
    this.#jobs.get(answer.job)?.resolve(answer);
  }

  async #uploadModel(): Promise<void> {
    const { redis } = this.#server;
    for (const [sha256, bytes] of this.#model.files)
      if (!(await redis.pexpire(keys.file(sha256), LEASE_MS)))
        await redis.set(keys.file(sha256), bytes, 'PX', LEASE_MS);
  }

  async #send(id: string, job: Job): Promise<void> {
    if (!this.#jobs.has(id)) return;
    const data = { producer: this.#id, model: this.#model.model, tries: 0 };
    // One connection keeps these in order.
    await Promise.all([
      this.#server.redis.set(keys.batch(id), job.batch, 'PX', LEASE_MS),
      this.#queue.add('score', data, { jobId: id }),
    ]);
    await this.#server.renew([keys.queue(id)]);
    job.sentAt = performance.now();
  }

  #beat(): void {
    const [now, { outage, address }] = [performance.now(), this.#server];
    this.#crew.recount();
    if (outage || this.#crew.threads > 0) this.#nextReminder = now + (outage ? GONE_AFTER_MS : 0);
    else if (now >= this.#nextReminder && !this.#sweeping) {
      this.#nextReminder = now + REMINDER_MS;
      this.#warn(`waiting for a worker on the queue at ${address.name}; ${this.#crew.remedy}`);
    }
    if (outage && now - outage.since > LONGEST_OUTAGE_MS)
      this.#failAll(this.#failure(`has been out of reach for a minute (${outage.reason})`));
    if (this.#sweeping) return;
    this.#sweeping = true;
    this.#sweep(now - BEAT_MS)
      .catch((error) => this.#failAll(this.#refusal(error)))
      .finally(() => (this.#sweeping = false));
  }

  /** Renews the leases, and sends again each job that is neither on the server nor answered. */
  async #sweep(sentBefore: number): Promise<void> {
    await this.#uploadModel();
    await this.#server.renew([...this.#jobs.keys()].flatMap((id) => [keys.batch(id), keys.queue(id)]));
    const old = [...this.#jobs].filter(([, { sentAt = Infinity }]) => sentAt < sentBefore);
    const states = await Promise.all(old.map(([id]) => this.#queue.getJobState(id)));
    // A job is answered before it leaves the server, so any answer arrives before this does.
    await this.#listener.ping();
    const lost = old.filter(([id], index) => states[index] === 'unknown' && this.#jobs.has(id));
    for (const [id, job] of lost) {
      if (++job.losses > MOST_LOSSES) {
        job.reject(this.#failure('keeps losing a job; give its server more memory, and do not let it evict keys'));
        continue;
      }
      await this.#server.redis.del(keys.queue(id));
      await this.#send(id, job);
    }
  }

  #failure(problem: string): Error {
    return new SpectrogradeError('QUEUE_UNAVAILABLE', `the queue at ${this.#server.address.name} ${problem}`);
  }

  #refusal(error: unknown): Error {
    return this.#failure(`refused the work (${this.#server.address.describe(error)})`);
  }

  #failAll(error: Error): void {
    for (const job of this.#jobs.values()) job.reject(error);
  }
}
