import { z } from 'zod';
import type { CubeMap, MapOptions } from '../cube/map.js';
import { Dataset } from '../data/dataset.js';
import { type Frame, sharedBytes } from '../data/frame.js';
import { freeIfDisposable } from '../data/free.js';
import type { InputSpec } from '../data/inputs.js';
import { tableOptions } from '../data/options.js';
import type { TablePaths } from '../data/read-dataset.js';
import type { Sample } from '../data/sample.js';
import type { Samples } from '../data/samples.js';
import type { Task } from '../data/target.js';
import type { Explainable, ExplainOptions, Explanation } from '../explain/explain.js';
import type { Recipe } from '../recipes/recipe.js';
import { type ReportOption, reportOption } from '../report/option.js';
import { type BacklogOptions, backlogOptions } from '../runtime/backlog.js';
import { type Engine, type EngineOptions, engineOptions, localEngine, openEngine } from '../runtime/engine.js';
import type { Journal } from '../runtime/journal.js';
import { mapAsync, mapInOrder, mapPaced, paced, peeked } from '../runtime/streams.js';
import { UnderWay } from '../runtime/under-way.js';
import { type Call, threadsOption, Workers } from '../runtime/workers.js';
import { onAbort, stopIfAborted } from '../support/cancel.js';
import { checked } from '../support/checked.js';
import { type Fault, fail, faultAt, faultOf, raise } from '../support/errors.js';
import { readBytes, writeWhole } from '../support/files.js';
import { concatenated } from '../support/lists.js';
import { type OnProgress, progressOption, startStage } from '../support/progress.js';
import type { Validation } from '../training/validation.js';
import type { Transfer, TransferOptions } from '../transfer/transfer.js';
import { batchRowsOf } from './batch-size.js';
import { type Evaluation, evaluateBatches, type Judged } from './evaluation.js';
import { decodeModel } from './file.js';
import type { ModelContent, OpenModel } from './fitted.js';
import { type Prediction, type ScoredBatch, scoredBatch } from './prediction.js';
import { predictionFields, predictionsOf, type ResultColumns, resultColumns } from './results.js';
import { type Scored, soundFrames } from './scoring.js';
import { type Score, SingleSamples } from './single-samples.js';
import { fromFiles, fromSamples, labelled, type SampleSource, type ScoringOptions, type Source } from './sources.js';
import { bySpecimen } from './specimens.js';

export interface Abortable {
  /** Calls off the work, which then fails with `ABORTED`. */
  signal?: AbortSignal;
}

export interface StreamOptions extends Abortable {
  /** Told how many rows have been scored. */
  onProgress?: OnProgress;
}

export interface EvaluateOptions extends ScoringOptions, Abortable {
  report?: ReportOption;
}

const abortOptions = z.strictObject({ signal: z.instanceof(AbortSignal).optional() });
const signalAndOthers = abortOptions.loose();
const streamOptions = abortOptions.extend({ onProgress: progressOption });
const fileOptions = streamOptions.loose();
const evaluateOptions = signalAndOthers.extend({ report: reportOption });

function callOptions<Schema extends z.ZodType<Abortable>>(schema: Schema, options: unknown): z.output<Schema> {
  const given = checked(schema, options, 'INVALID_OPTION', 'options');
  stopIfAborted(given.signal);
  return given;
}

export class Model {
  /** What a sample must bring. */
  readonly inputs: InputSpec[];
  readonly target: string;
  readonly task: Task;
  /** Empty for numbers. */
  readonly classes: string[];
  /** With the settings that tuning chose. */
  readonly recipe: Recipe;
  /** The nested estimate made in training, unless it was skipped. */
  readonly validation: Validation | null;
  /** How it was carried to other instruments, in order. */
  readonly transfers: Transfer[];
  /** @internal The fields of a scan's prediction, in order. */
  readonly fields: string[];
  /** What training found and left out. They name samples, so they are not saved. */
  readonly notes: string[];

  readonly #file: Uint8Array;
  readonly #checksum: string;
  readonly #content: ModelContent;
  readonly #workers: Workers;
  readonly #batchRows: number;
  readonly #calls: UnderWay = new UnderWay();
  #engine: Engine;
  #singles: SingleSamples;

  /** @internal */
  constructor(file: Uint8Array, name: string, threads: number, notes: string[] = []) {
    const { content, checksum } = decodeModel(file, name);
    const copy = structuredClone({ inputs: content.inputs, classes: content.outcome.classes });
    this.inputs = copy.inputs;
    this.target = content.outcome.name;
    this.task = content.outcome.task;
    this.classes = copy.classes;
    this.recipe = content.recipe;
    this.validation = content.validation;
    this.transfers = content.transfers ?? [];
    this.fields = predictionFields(content);
    this.notes = notes;
    this.#file = sharedBytes(file);
    this.#checksum = checksum;
    this.#content = content;
    this.#batchRows = batchRowsOf(content);
    this.#workers = new Workers(threads);
    this.#engine = localEngine(this.open);
    this.#singles = new SingleSamples(this.open, this.#engine, this.#score);
  }

  /** @internal */
  async prepare({ maxPending, maxPendingBytes, ...options }: EngineOptions & BacklogOptions): Promise<void> {
    this.#engine = await openEngine(this.open, options);
    this.#singles = new SingleSamples(this.open, this.#engine, this.#score, { maxPending, maxPendingBytes });
  }

  toBytes(): Buffer {
    return Buffer.from(this.#file);
  }

  async save(path: string): Promise<void> {
    await writeWhole(checked(z.string().min(1), path, 'INVALID_OPTION', 'path'), [this.toBytes()]);
  }

  /** Throws on a bad sample, and with `BUSY` when too many calls wait. Concurrent calls are scored in batches. */
  predict(sample: Sample, options?: Abortable): Promise<Prediction>;
  predict(samples: readonly Sample[] | Dataset, options?: Abortable): Promise<Prediction[]>;
  async predict(
    given: Sample | readonly Sample[] | Dataset,
    options: Abortable = {},
  ): Promise<Prediction | Prediction[]> {
    const { signal } = callOptions(abortOptions, options);
    return this.#calls.start<Prediction | Prediction[]>(() =>
      Array.isArray(given) || given instanceof Dataset
        ? this.#singles.backlog.hold(0, () => this.#predictMany(given instanceof Dataset ? given : [...given], signal))
        : this.#singles.predict(given as Sample, signal),
    );
  }

  async #predictMany(samples: SampleSource, signal?: AbortSignal): Promise<Prediction[]> {
    const { batches, specimen } = fromSamples(this.#content, samples, this.#engine.batchRows);
    const results: Prediction[][] = [];
    for await (const batch of bySpecimen(this.#scoreAll(batches, signal), specimen)) {
      const columns = resultColumns(this.#content, batch);
      for (const row of columns.incomplete)
        raise(faultAt(`sample ${columns.ids[row]}`, (batch.faults[row] ?? batch.specimens?.[row].lost[0]) as Fault));
      results.push(predictionsOf(columns));
      freeIfDisposable(batch.samples);
    }
    return concatenated(results);
  }

  /** In input order and constant memory. A bad sample has the status `error`. */
  async *predictStream(samples: SampleSource, options: StreamOptions = {}): AsyncGenerator<Prediction> {
    const call = callOptions(streamOptions, options);
    for await (const batch of this.#stream(fromSamples(this.#content, samples, this.#engine.batchRows), call)) {
      for (const result of predictionsOf(batch)) {
        stopIfAborted(call.signal);
        yield result;
      }
    }
  }

  /** Like `predictStream` for tables, or for photos and folders of them, a batch of rows at a time. */
  predictFiles(paths: TablePaths, options: ScoringOptions & StreamOptions = {}): AsyncGenerator<Prediction[]> {
    return mapAsync(this.predictResumably(paths, options), predictionsOf);
  }

  /** @internal */
  async *predictResumably(paths: TablePaths, options: unknown, journal?: Journal): AsyncGenerator<ResultColumns> {
    const { signal, onProgress, ...reading } = callOptions(fileOptions, options);
    yield* this.#stream(
      fromFiles(this.#content, paths, reading, this.#engine.batchRows),
      { signal, onProgress },
      journal,
    );
  }

  async evaluate(data: Dataset | TablePaths, options: EvaluateOptions = {}): Promise<Evaluation> {
    return this.#calls.start(() => this.#evaluate(data, options));
  }

  async #evaluate(data: Dataset | TablePaths, options: EvaluateOptions): Promise<Evaluation> {
    const { report, signal, ...reading } = callOptions(evaluateOptions, options);
    const { batches: all, specimen, target } = labelled(this.#content, data, reading, this.#engine.batchRows);
    const open = this.#openUntil(signal);
    const { first, items: batches } = await peeked(all);
    if (
      first?.inputs.some(({ frame }) => frame.kind === 'table' && frame.origins?.some((origin) => origin?.cube.labels))
    ) {
      const names = data instanceof Dataset ? data.roles.labels : tableOptions.shape.classes.parse(reading.classes);
      return (await import('../cube/evaluation.js')).evaluatePixels(open, batches, {
        target,
        names,
        report,
        given: data,
      });
    }
    const judge = (scored: AsyncIterable<ScoredBatch>): Promise<Judged> =>
      evaluateBatches(this.#content, target, specimen, scored);
    if (report === undefined) return (await judge(this.#scoreAll(batches, signal))).evaluation;
    const { reportEvaluation } = await import('../report/reports.js');
    return reportEvaluation(report, open, this.#scoreAll(batches, signal), judge, { given: data, target });
  }

  /** Why each sample got its answer. A bad sample throws, but a bad row of a table is listed as `unexplained`. */
  async explain(given: Explainable, options: ExplainOptions & Abortable = {}): Promise<Explanation> {
    const { signal, ...rest } = callOptions(signalAndOthers, options);
    return this.#calls.start(async () =>
      (await import('../explain/explain.js')).explain(this.#openUntil(signal), given, rest),
    );
  }

  /** The answer for each pixel of an ENVI cube. */
  async map(cube: string, options: MapOptions & Abortable = {}): Promise<CubeMap> {
    const { signal, ...rest } = callOptions(signalAndOthers, options);
    return this.#calls.start(async () => (await import('../cube/map.js')).mapCube(this.#openUntil(signal), cube, rest));
  }

  /** A new model for a second instrument, from a few samples measured on both. Close it too. */
  async transfer(options: TransferOptions & Abortable): Promise<Model> {
    callOptions(signalAndOthers, options);
    const { signal, ...rest } = options;
    return this.#calls.start(async () => {
      const { transfer } = await import('../transfer/transfer.js');
      const { file, notes } = await transfer(this.#openUntil(signal), rest);
      return new Model(file, 'the model', this.#workers.threads, notes);
    });
  }

  /** @internal */
  get open(): OpenModel {
    return {
      content: this.#content,
      file: this.#file,
      checksum: this.#checksum,
      workers: this.#workers,
      batchRows: this.#batchRows,
    };
  }

  /**
   * Waits for the calls under way; a stream fails after the batches that it has begun. An idle model does not keep
   * the process alive, but holds its workers' memory.
   */
  close(): Promise<void> {
    return this.#calls.close(() => this.#engine.close().finally(() => this.#workers.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #openUntil(signal: AbortSignal | undefined): OpenModel {
    return { ...this.open, workers: this.#workers.until(signal) };
  }

  /** A stream may never end, so closing waits only for each batch. */
  async *#stream(
    { batches, specimen }: Source,
    { signal, onProgress }: StreamOptions,
    journal?: Journal,
  ): AsyncGenerator<ResultColumns> {
    this.#calls.checkOpen();
    const scored = this.#scoreAll(batches, signal, (samples, call) =>
      this.#calls.start(() => this.#score(samples, call, journal)),
    );
    const advance = startStage(onProgress, 'scoring', 0);
    const counted = mapAsync(scored, (batch) => {
      advance(batch.faults.length);
      return batch;
    });
    for await (const batch of bySpecimen(counted, specimen)) {
      yield resultColumns(this.#content, batch);
      freeIfDisposable(batch.samples);
    }
  }

  #scoreAll(batches: Source['batches'], signal?: AbortSignal, score: Score = this.#score): AsyncIterable<ScoredBatch> {
    // With nothing to wait for or to call off, taking turns is quicker.
    return this.#engine.isDirect && Symbol.iterator in batches && !signal
      ? mapPaced(batches, (samples) => score(samples, {}))
      : this.#scoreAhead(batches, signal, score);
  }

  async *#scoreAhead(
    batches: Source['batches'],
    signal: AbortSignal | undefined,
    score: Score,
  ): AsyncGenerator<ScoredBatch> {
    // A run that fails, or is left early, calls off the batches that it began.
    const run = new AbortController();
    const forget = onAbort(signal, () => run.abort());
    try {
      const call = { signal: run.signal };
      yield* mapInOrder(
        paced(batches),
        () => this.#engine.inFlight,
        (samples) => score(samples, call),
        run.signal,
      );
    } finally {
      forget();
      // With a reason, since making the usual one takes as long as scoring dozens of rows.
      run.abort('ended');
    }
  }

  readonly #score = async (samples: Samples, call: Call, journal?: Journal): Promise<ScoredBatch> => {
    const { sound, frames } = soundFrames(samples);
    const score = (): Promise<Scored> => this.#scoreSound(samples, sound, frames, call);
    const scored = await (journal ? journal.through(samples, score) : score());
    return scoredBatch(samples, sound, scored, this.#content.classes);
  };

  async #scoreSound(samples: Samples, sound: number[], frames: Map<string, Frame>, call: Call): Promise<Scored> {
    stopIfAborted(call.signal);
    if (sound.length === 0) return { answers: new Float64Array(), faults: new Map() };
    const batch = { file: this.#file, checksum: this.#checksum, frames, outliers: true };
    const scored = await this.#engine.score(batch, call);
    const [{ spec, frame }] = samples.inputs;
    if (spec.kind === 'spectrum' && spec.perPixel && frame.kind === 'table') {
      const cubes = sound.map((row) => frame.origins?.[row]?.cube);
      await (await import('../cube/mapping.js')).scoreCubes(this.#openUntil(call.signal), cubes, scored);
      // Or its cubes would pass for bad ones.
      stopIfAborted(call.signal);
    }
    return scored;
  }
}

export interface LoadOptions extends EngineOptions, BacklogOptions {
  /** The whole thread budget; every core by default. */
  threads?: number;
}

const loadOptions = z.strictObject({ threads: threadsOption, ...backlogOptions, ...engineOptions });

export async function loadModel(source: string | Uint8Array | ArrayBuffer, options: LoadOptions = {}): Promise<Model> {
  const { threads, ...others } = checked(loadOptions, options, 'INVALID_OPTION', 'options');
  const given = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (typeof given !== 'string' && !(given instanceof Uint8Array))
    fail('INVALID_OPTION', 'expected the path of a model file, or its bytes');
  const name = typeof given === 'string' ? given : 'the model';
  const model = new Model(typeof given === 'string' ? await readBytes(given) : given, name, threads);
  try {
    await model.prepare(others);
    return model;
  } catch (error) {
    await model.close();
    const fault = faultOf(error);
    return raise(faultAt(/OPTION|DEVICE|QUEUE/.test(fault.code) ? '' : name, fault));
  }
}
