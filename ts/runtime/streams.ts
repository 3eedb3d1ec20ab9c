import { abortable } from '../support/cancel.js';

type Source<Item> = Iterable<Item> | AsyncIterable<Item>;
type Limit = number | (() => number);

export async function* mapAsync<Item, Result>(
  source: Source<Item>,
  map: (item: Item, index: number) => Result,
): AsyncGenerator<Result> {
  let index = 0;
  for await (const item of source) yield map(item, index++);
}

export const LONGEST_TURN_MS = 2;

/** Lets the event loop turn now and then, since a source that reads files or arrays never waits. */
export function paced<Item>(source: Source<Item>): AsyncGenerator<Item> {
  return mapPaced(source, (item) => item);
}

/** `paced`, for the results of `work` on one item at a time. */
export async function* mapPaced<Item, Result>(
  source: Source<Item>,
  work: (item: Item) => Result | Promise<Result>,
): AsyncGenerator<Result> {
  let turned = performance.now();
  for await (const item of source) {
    yield work(item);
    if (performance.now() - turned < LONGEST_TURN_MS) continue;
    await new Promise(setImmediate);
    turned = performance.now();
  }
}

/** The first item, and all of them still to be read. */
export async function peeked<Item>(source: Source<Item>): Promise<{ first?: Item; items: AsyncIterable<Item> }> {
  const rest = mapAsync(source, (item) => item);
  const { done, value: first } = await rest.next();
  async function* items(): AsyncGenerator<Item> {
    try {
      if (!done) yield first;
      yield* rest;
    } finally {
      await rest.return(undefined);
    }
  }
  return { first, items: items() };
}

/** Reads a source ahead of its consumer, up to `limit` items. The source's error comes after the items before it. */
class ReadAhead<Item> {
  readonly items: Item[] = [];
  ended = false;
  readonly #limit: Limit;
  #failure?: { error: unknown };
  #stopped = false;
  #wakeConsumer?: () => void;
  #wakeReader?: () => void;

  constructor(source: Source<Item>, limit: Limit) {
    this.#limit = limit;
    void this.#read(source);
  }

  async #read(source: Source<Item>): Promise<void> {
    try {
      for await (const item of source) {
        this.items.push(item);
        if (this.items.length === 1 || this.full) this.#wakeConsumer?.();
        while (this.full && !this.#stopped) await new Promise<void>((resolve) => (this.#wakeReader = resolve));
        if (this.#stopped) break;
      }
    } catch (error) {
      this.#failure = { error };
    }
    this.ended = true;
    this.#wakeConsumer?.();
  }

  get full(): boolean {
    return this.items.length >= (typeof this.#limit === 'number' ? this.#limit : this.#limit());
  }

  /** Waits for an item, and says whether one came. */
  async hasMore(): Promise<boolean> {
    while (this.items.length === 0 && !this.ended) await new Promise<void>((resolve) => (this.#wakeConsumer = resolve));
    if (this.items.length === 0 && this.#failure) throw this.#failure.error;
    return this.items.length > 0;
  }

  take(count: number): Item[] {
    this.#wakeReader?.();
    return this.items.splice(0, count);
  }

  stop(): void {
    this.#stopped = true;
    this.#wakeReader?.();
  }
}

/** Batches of up to `size` items. It does not wait for a slow source to fill one. */
export async function* gathered<Item>(source: Source<Item>, size: number): AsyncGenerator<Item[]> {
  const ahead = new ReadAhead(source, size);
  try {
    while (await ahead.hasMore()) {
      if (!ahead.full && !ahead.ended) await new Promise(setImmediate);
      yield ahead.take(size);
    }
  } finally {
    ahead.stop();
  }
}

/** Runs `work` on up to `limit` items at once, and gives each result as soon as those before it are given. */
export async function* mapInOrder<Item, Result>(
  source: Source<Item>,
  limit: Limit,
  work: (item: Item) => Promise<Result>,
  signal?: AbortSignal,
): AsyncGenerator<Result> {
  // Wrapped so that iteration does not await them; a rejection waits its turn rather than being unhandled.
  const started = mapAsync(source, (item) => {
    const result = work(item);
    result.catch(() => {});
    return { result };
  });
  const ahead = new ReadAhead(started, limit);
  try {
    while (await abortable(ahead.hasMore(), signal)) yield await abortable(ahead.take(1)[0].result, signal);
  } finally {
    ahead.stop();
  }
}
