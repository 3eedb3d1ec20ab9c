import { z } from 'zod';
import { fail } from '../support/errors.js';

export interface BacklogOptions {
  /** How many `predict` calls may be unanswered; the next fails with `BUSY`. 10,000 by default. */
  maxPending?: number;
  /** The same for the bytes of their samples, which are copied; 1 GiB by default. */
  maxPendingBytes?: number;
}

export const backlogOptions = {
  maxPending: z.int().min(1).optional(),
  maxPendingBytes: z.int().min(1).optional(),
};

/** Refuses work rather than making it wait, since a caller that waits holds its sample too. */
export class Backlog {
  readonly #most: { calls: number; bytes: number };
  #calls = 0;
  #bytes = 0;

  constructor({ maxPending = 10_000, maxPendingBytes = 2 ** 30 }: BacklogOptions = {}) {
    this.#most = { calls: maxPending, bytes: maxPendingBytes };
  }

  async hold<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    if (this.#calls >= this.#most.calls) busy(`${this.#calls} calls`, 'maxPending');
    if (this.#bytes > 0 && this.#bytes + bytes > this.#most.bytes) busy(`${this.#bytes} bytes`, 'maxPendingBytes');
    this.#calls++;
    this.#bytes += bytes;
    try {
      return await work();
    } finally {
      this.#calls--;
      this.#bytes -= bytes;
    }
  }
}

function busy(held: string, option: string): never {
  return fail('BUSY', `the model has ${held} waiting; try again later, use predictStream, or raise ${option}`);
}
