// The queue's server, and the names of what is kept on it. Every key expires unless someone renews it.
import { createHash } from 'node:crypto';
import type * as BullMq from 'bullmq';
import type { Redis, RedisOptions } from 'ioredis';
import { fail } from '../../support/errors.js';
import { load, packageVersion } from '../../support/package.js';
import type { Address } from './address.js';

export type Warn = (message: string) => void;

/** How often workers announce themselves, and producers look for lost jobs. */
export const BEAT_MS = 1000;
export const LEASE_MS = 60_000;
/** A server takes values of up to 512 MB. */
export const MOST_VALUE_MB = 500;

const FIRST_ANSWER_BEATS = 5;
const SILENCE_MS = 30_000;
const PREFIX = 'spectrograde';
/** Each version has a queue of its own, so that no other can answer for it. */
export const QUEUE_NAME = `score-${packageVersion()}`;
export const QUEUE_OPTIONS = { prefix: PREFIX, skipVersionCheck: true };

export const keys = {
  file: (sha256: string): string => `${PREFIX}:file:${sha256}`,
  batch: (job: string): string => `${PREFIX}:batch:${job}`,
  /** BullMQ's record of a job, or one of its lists. */
  queue: (name: string): string => `${PREFIX}:${QUEUE_NAME}:${name}`,
};

const LISTS = ['meta', 'id', 'events', 'marker', 'wait', 'active', 'stalled'].map(keys.queue);
const RENEW = "for _, key in ipairs(KEYS) do redis.call('pexpire', key, ARGV[1]) end";

export function sha256Of(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** Waits no longer than `ms` for `work`, and says whether it ended. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<false>((resolve) => (timer = setTimeout(resolve, ms, false)));
  return Promise.race([late, Promise.allSettled([work]).then(() => true)]).finally(() => clearTimeout(timer));
}

function peer<Library>(name: string): Library {
  try {
    load.resolve(name);
  } catch {
    fail('QUEUE_UNAVAILABLE', `a queue needs the package ${name}, which is missing; run: npm install bullmq ioredis`);
  }
  return load(name);
}

export const bullMq = (): typeof BullMq => peer('bullmq');

function client({ options }: Address, more: RedisOptions): Redis {
  const { Redis } = peer<typeof import('ioredis')>('ioredis');
  // It would wait two seconds on closing a connection that is already lost.
  return new Redis({ ...options, protocol: 2, disconnectTimeout: 0, ...more });
}

/** One try, so that a wrong address or password fails at once. */
export async function checkServer(address: Address): Promise<void> {
  bullMq();
  const redis = client(address, { retryStrategy: null, connectTimeout: 0, enableReadyCheck: false });
  try {
    const answer = new Promise((resolve, reject) => redis.on('error', reject).ping().then(resolve, reject));
    // In steps, so that a stall of this process does not pass for the server's.
    for (let beat = 1; !(await atMost(BEAT_MS, answer)); beat++)
      if (beat === FIRST_ANSWER_BEATS) throw new Error('it does not answer');
    await answer;
  } catch (error) {
    const reason = address.describe(error);
    // It is up, and reading its data back.
    if (reason.startsWith('LOADING')) return;
    fail(
      'QUEUE_UNAVAILABLE',
      /^(NOAUTH|WRONGPASS)/.test(reason)
        ? `the queue at ${address.name} wants another user or password; give them as redis://USER:PASSWORD@HOST`
        : `cannot reach the queue at ${address.name} (${reason}); start its server, or correct the URL`,
    );
  } finally {
    redis.disconnect();
  }
}

/** Connections that outlast a restart of the server: commands wait for it to come back. */
export class Server {
  readonly address: Address;
  readonly redis: Redis;
  /** Where workers announce themselves. Channels belong to no database, so the name says which. */
  readonly workersChannel: string;
  /** Since when the server has been out of reach, and why. */
  outage?: { since: number; reason: string };
  readonly #connections: Redis[] = [];
  #closed = false;

  constructor(address: Address, warn: Warn) {
    this.address = address;
    this.workersChannel = `${PREFIX}:workers:${address.options.db}`;
    this.redis = this.connect()
      .on('reconnecting', () => {
        if (!this.outage) warn(`lost the queue at ${address.name}; trying to reach it again`);
        this.outage ??= { since: performance.now(), reason: 'it closed the connection' };
      })
      .on('error', (error) => {
        if (this.outage) this.outage.reason = address.describe(error);
      })
      .on('ready', () => {
        if (this.outage) warn(`the queue at ${address.name} is back`);
        this.outage = undefined;
      });
  }

  connect(): Redis {
    const redis = client(this.address, {
      maxRetriesPerRequest: null,
      retryStrategy: (tries) => (this.#closed ? null : Math.min(100 * tries, BEAT_MS)),
      socketTimeout: SILENCE_MS,
    });
    this.#connections.push(redis);
    // BullMQ makes a copy to wait on, and if that is lost, opens it again even after closing.
    redis.duplicate = (() => this.connect()) as Redis['duplicate'];
    return redis.on('error', () => {}).on('connect', () => this.#closed && redis.disconnect());
  }

  answersChannel(producer: string): string {
    return `${PREFIX}:answers:${producer}`;
  }

  /** Gives these keys, and the queue's own, a new lease. */
  async renew(own: string[] = []): Promise<void> {
    await this.redis.eval(RENEW, own.length + LISTS.length, ...own, ...LISTS, LEASE_MS);
  }

  close(): void {
    this.#closed = true;
    for (const redis of this.#connections) redis.disconnect();
  }
}
