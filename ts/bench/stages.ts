// A worker's part of timing each stage of scoring.
import { score } from '../model/scoring.js';
import { inStage, watchStages } from '../steps/apply.js';
import type { Value } from '../steps/step.js';

/** What scoring does between its stages. */
const REST = 'other';

/** Milliseconds by stage, in order. A stage's time leaves out the stages that it calls. */
export class Stopwatch {
  readonly ms: Map<string, number> = new Map();
  readonly #now: () => number;
  readonly #open: string[] = [];
  #since = 0;

  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  readonly time = <Result>(stage: string, work: () => Result): Result => {
    this.#charge();
    this.#open.push(stage);
    this.ms.set(stage, this.ms.get(stage) ?? 0);
    let result: Result | undefined;
    try {
      result = work();
    } finally {
      if (!(result instanceof Promise)) this.#leave();
    }
    return result instanceof Promise
      ? (result.then((value) => this.#watched(stage, value)).finally(() => this.#leave()) as Result)
      : this.#watched(stage, result);
  };

  /** Images and masked photos are made only when a later step asks for them. */
  #watched<Result>(stage: string, result: Result): Result {
    const value = result as Value | undefined;
    if (value?.kind !== 'images' && value?.kind !== 'subjects') return result;
    return { ...result, load: (row: number, size?: number) => this.time(stage, () => value.load(row, size)) };
  }

  #leave(): void {
    this.#charge();
    this.#open.pop();
  }

  #charge(): void {
    const [stage, now] = [this.#open.at(-1), this.#now()];
    if (stage !== undefined) this.ms.set(stage, (this.ms.get(stage) as number) + now - this.#since);
    this.#since = now;
  }
}

export async function timeStages(batch: Parameters<typeof score>[0]): Promise<[stage: string, ms: number][]> {
  const stopwatch = new Stopwatch();
  watchStages(stopwatch.time);
  try {
    await inStage(REST, () => score(batch));
  } finally {
    watchStages();
  }
  const [rest, ...stages] = stopwatch.ms;
  return [...stages, rest];
}
