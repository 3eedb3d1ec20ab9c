import { fail } from '../support/errors.js';

/** Work that closing must wait for. */
export class UnderWay {
  readonly #unfinished: Set<Promise<unknown>> = new Set();
  #closing?: Promise<void>;

  checkOpen(): void {
    if (this.#closing) fail('MODEL_CLOSED', 'the model is closed; load it again');
  }

  start<Result>(work: () => Promise<Result>): Promise<Result> {
    this.checkOpen();
    const result = work();
    const forget = (): boolean => this.#unfinished.delete(result);
    this.#unfinished.add(result);
    result.then(forget, forget);
    return result;
  }

  /** Refuses new work, and calls `release` once, when the rest has ended. */
  close(release: () => Promise<void>): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#unfinished).then(release);
    return this.#closing;
  }
}
