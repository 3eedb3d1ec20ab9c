import { cancellation, onAbort } from '../support/cancel.js';
import { faultOf } from '../support/errors.js';
import type { Engine } from './engine.js';

/** A batch is copied to its worker, and its callers go on, in one turn of the event loop. These keep that turn short. */
const MOST = { items: 32, bytes: 2 ** 20 };

interface Request<Item, Result> {
  item: Item;
  bytes: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
  /** Set while its batch is under way. */
  leaveBatch?(): void;
}

/** Makes batches of concurrent calls. None waits for company: they gather only while the engine is full. */
export class Gatherer<Item, Result> {
  readonly #engine: Pick<Engine, 'batchRows' | 'inFlight'>;
  readonly #work: (items: Item[], signal: AbortSignal) => Promise<Result[]>;
  readonly #waiting: Set<Request<Item, Result>> = new Set();
  #running = 0;

  constructor(
    engine: Pick<Engine, 'batchRows' | 'inFlight'>,
    work: (items: Item[], signal: AbortSignal) => Promise<Result[]>,
  ) {
    this.#engine = engine;
    this.#work = work;
  }

  add(item: Item, bytes: number, signal?: AbortSignal): Promise<Result> {
    let forget: () => void;
    return new Promise<Result>((resolve, reject) => {
      const request: Request<Item, Result> = { item, bytes, resolve, reject };
      // Calls made in one go, as for Promise.all, are seen together.
      if (this.#waiting.add(request).size === 1) queueMicrotask(() => this.#start());
      forget = onAbort(signal, () => {
        this.#waiting.delete(request);
        request.leaveBatch?.();
        reject(cancellation());
      });
    }).finally(() => forget());
  }

  #start(): void {
    const { batchRows, inFlight } = this.#engine;
    while (this.#waiting.size > 0 && this.#running < inFlight) {
      const share = Math.ceil(this.#waiting.size / (inFlight - this.#running++));
      void this.#run(this.#take(Math.min(share, batchRows, MOST.items))).then(() => {
        this.#running--;
        this.#start();
      });
    }
  }

  #take(count: number): Request<Item, Result>[] {
    const batch: Request<Item, Result>[] = [];
    let bytes = 0;
    for (const request of this.#waiting) {
      this.#waiting.delete(request);
      bytes += request.bytes;
      if (batch.push(request) === count || bytes >= MOST.bytes) break;
    }
    return batch;
  }

  async #run(batch: Request<Item, Result>[]): Promise<void> {
    const [wanted, unwanted] = [new Set(batch), new AbortController()];
    for (const request of batch)
      request.leaveBatch = () => wanted.delete(request) && wanted.size === 0 && unwanted.abort();
    try {
      const results = await this.#work(
        batch.map(({ item }) => item),
        unwanted.signal,
      );
      for (const [place, { resolve }] of batch.entries()) resolve(results[place]);
    } catch (error) {
      // One item may be to blame, but not for a lost queue, which each would then wait for in turn.
      if (batch.length > 1 && faultOf(error).code !== 'QUEUE_UNAVAILABLE')
        for (const request of wanted) await this.#run([request]);
      else for (const { reject } of batch) reject(error);
    }
  }
}
