// The engine that has a model's batches scored by workers on other machines.
import { ownFilePath } from '../../backbones/weights.js';
import type { OpenModel } from '../../model/fitted.js';
import { ownBackbones } from '../../steps/embed.js';
import { abortable, stopIfAborted } from '../../support/cancel.js';
import { type Fault, fail, valueOrRaise } from '../../support/errors.js';
import { readBytes } from '../../support/files.js';
import { range } from '../../support/lists.js';
import type { Engine } from '../engine.js';
import type { TaskInput, TaskOutput } from '../tasks.js';
import type { Call } from '../workers.js';
import { Address } from './address.js';
import { explainUnsent, type PackedBatch, packBatch } from './batch.js';
import { Crew } from './crew.js';
import { Dispatch, type ModelFiles } from './dispatch.js';
import { type Answer, MOST_TRIES } from './messages.js';
import { checkServer, MOST_VALUE_MB, sha256Of, type Warn } from './server.js';

/** One being scored, one fetched by the worker, and one waiting on the server. */
const JOBS_PER_THREAD = 3;
const FEWEST_JOBS = 4;
const MOST_BYTES_IN_FLIGHT = 256e6;
/** The connections of an idle model close after this, so that it does not keep the process alive. */
const LINGER_MS = 250;

const DEADLY: Fault = {
  code: 'INTERNAL',
  message: `${MOST_TRIES} workers died in turn on its batch, which was given up; score these rows on their own`,
};

class Producer implements Engine {
  readonly batchRows: number;
  readonly #classes: number;
  readonly #crew: Crew = new Crew();
  readonly #connect: () => Dispatch;
  #dispatch?: Dispatch;
  #linger?: NodeJS.Timeout;
  #jobs = 0;
  #bytes = 0;
  /** Batches are read one at a time, each when there is room for it. */
  #turn: Promise<unknown> = Promise.resolve();
  #onRoom?: () => void;

  constructor({ batchRows, content }: OpenModel, address: Address, files: ModelFiles, warn: Warn) {
    this.batchRows = batchRows;
    this.#classes = content.classes;
    this.#connect = () => new Dispatch(address, files, this.#crew, warn);
  }

  get inFlight(): number {
    return Math.max(FEWEST_JOBS, JOBS_PER_THREAD * this.#crew.threads);
  }

  async score(batch: TaskInput<'score'>, { signal }: Call): Promise<TaskOutput<'score'>> {
    const admitted = this.#turn.then(async () => {
      while (this.#jobs >= this.inFlight || this.#bytes >= MOST_BYTES_IN_FLIGHT)
        await abortable(new Promise<void>((resolve) => (this.#onRoom = resolve)), signal);
      const packed = await packBatch(batch);
      stopIfAborted(signal);
      const answer = this.#send(packed, signal);
      answer.catch(() => {});
      return { unsent: packed.unsent, answer };
    });
    this.#turn = admitted.catch(() => {});
    const { unsent, answer } = await abortable(admitted, signal);
    const { outcome } = await answer;
    if (!outcome) {
      const [{ rows }] = batch.frames.values();
      const answers = new Float64Array(rows * (this.#classes || 1)).fill(Number.NaN);
      return { answers, faults: new Map(range(rows).map((row) => [row, DEADLY])) };
    }
    const scored = valueOrRaise(outcome);
    explainUnsent(scored.faults, unsent);
    return scored;
  }

  async #send({ bytes }: PackedBatch, signal?: AbortSignal): Promise<Answer> {
    clearTimeout(this.#linger);
    this.#dispatch ??= this.#connect();
    this.#jobs++;
    this.#bytes += bytes.length;
    try {
      return await this.#dispatch.answer(bytes, signal);
    } finally {
      this.#bytes -= bytes.length;
      if (--this.#jobs === 0) this.#linger = setTimeout(() => this.close(), LINGER_MS);
      this.#onRoom?.();
    }
  }

  async close(): Promise<void> {
    const dispatch = this.#dispatch;
    this.#dispatch = undefined;
    clearTimeout(this.#linger);
    await dispatch?.close();
  }
}

export async function queueEngine(model: OpenModel, url: string, warn: Warn): Promise<Engine> {
  const address = new Address(url);
  await checkServer(address);
  const file = Buffer.from(model.file);
  const files = new Map<string, Buffer>([[sha256Of(file), file]]);
  const [sha256] = files.keys();
  for (const own of ownBackbones(model.content.nodes)) files.set(own, await readBytes(ownFilePath(own)));
  if ([...files.values()].some(({ length }) => length > MOST_VALUE_MB * 1e6))
    fail('QUEUE_UNAVAILABLE', `a queue carries models and backbones of up to ${MOST_VALUE_MB} MB; score without one`);
  if (model.content.inputs.some((spec) => spec.kind === 'spectrum' && spec.perPixel))
    warn("this model scores each pixel of a cube, and cubes do not travel: this machine's threads will do that work");
  return new Producer(model, address, { model: sha256, files }, warn);
}
