// `predict` for one sample at a time, as a service calls it.

import { packSamples } from '../data/packer.js';
import { type CapturedSample, captureSample, cubePathIn, type Sample } from '../data/sample.js';
import type { Samples } from '../data/samples.js';
import { Backlog, type BacklogOptions } from '../runtime/backlog.js';
import type { Engine } from '../runtime/engine.js';
import { Gatherer } from '../runtime/gatherer.js';
import type { Call } from '../runtime/workers.js';
import { type Attempt, raise, valueOrRaise } from '../support/errors.js';
import { sum } from '../support/lists.js';
import type { OpenModel } from './fitted.js';
import type { Prediction, ScoredBatch } from './prediction.js';
import { predictionsOf, resultColumns } from './results.js';

export type Score = (samples: Samples, call: Call) => Promise<ScoredBatch>;

export class SingleSamples {
  readonly backlog: Backlog;
  readonly #model: OpenModel;
  readonly #score: Score;
  readonly #gatherer: Gatherer<CapturedSample, Attempt<Prediction>>;

  constructor(model: OpenModel, engine: Engine, score: Score, options?: BacklogOptions) {
    this.backlog = new Backlog(options);
    this.#model = model;
    this.#score = score;
    this.#gatherer = new Gatherer(engine, (samples, signal) => this.#answers(samples, { signal, isSingle: true }));
  }

  async predict(sample: Sample, signal?: AbortSignal): Promise<Prediction> {
    if (this.#isCube(sample)) return this.backlog.hold(0, () => this.#predictCube(sample, signal));
    const captured = captureSample(this.#model.content.inputs, sample, 1);
    if (captured.fault) raise(captured.fault);
    const bytes = sum(captured.values.map((value) => (typeof value === 'string' ? value.length : value.byteLength)));
    return valueOrRaise(await this.backlog.hold(bytes, () => this.#gatherer.add(captured, bytes, signal)));
  }

  #isCube(sample: Sample): boolean {
    const { inputs } = this.#model.content;
    return inputs.length === 1 && cubePathIn(inputs[0], inputs, sample) !== undefined;
  }

  /** Reading a cube would stall the caller's thread, and scoring one would hold up a batch. */
  async #predictCube(given: Sample, signal?: AbortSignal): Promise<Prediction> {
    const { content, workers } = this.#model;
    const fields = [content.inputs[0].name, 'id', 'spectrum', 'cube', 'white', 'dark', 'background'];
    const sample = Object.fromEntries(fields.map((field) => [field, given[field]]));
    const captured = await workers.run('capture', { inputs: content.inputs, sample }, { signal });
    return valueOrRaise((await this.#answers([captured], { signal }))[0]);
  }

  async #answers(samples: CapturedSample[], call: Call): Promise<Attempt<Prediction>[]> {
    const { content } = this.#model;
    const batch = await this.#score(packSamples(content.inputs, samples), call);
    return predictionsOf(resultColumns(content, batch)).map((value, row) => {
      const fault = batch.faults[row];
      return fault ? { fault } : { value };
    });
  }
}
