import { z } from 'zod';
import type { CubeMap, MapOptions } from '../cube/map.js';
import { Dataset } from '../data/dataset.js';
import { sharedBytes } from '../data/frame.js';
import type { InputSpec } from '../data/inputs.js';
import { tableOptions } from '../data/options.js';
import type { TablePaths } from '../data/read-dataset.js';
import { captureSample, packSamples, type Sample } from '../data/sample.js';
import type { Samples } from '../data/samples.js';
import type { Task } from '../data/target.js';
import type { Explainable, ExplainOptions, Explanation } from '../explain/explain.js';
import type { Recipe } from '../recipes/recipe.js';
import { type ReportOption, reportOption } from '../report/option.js';
import { mapInOrder, peeked } from '../runtime/streams.js';
import { threadsOption, Workers } from '../runtime/workers.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { checked } from '../support/checked.js';
import { fail, faultAt, faultOf, raise } from '../support/errors.js';
import { readBytes, writeWhole } from '../support/files.js';
import { type OnProgress, progressOption } from '../support/progress.js';
import type { Validation } from '../training/validation.js';
import type { Transfer, TransferOptions } from '../transfer/transfer.js';
import { type Evaluation, evaluateBatches, type Judged } from './evaluation.js';
import { decodeModel } from './file.js';
import type { ModelContent, OpenModel } from './fitted.js';
import { type Prediction, predictionFields, predictionsOf, type ScoredBatch, scoredBatch } from './prediction.js';
import { soundFrames } from './scoring.js';
import { fromFiles, fromSamples, labelled, type SampleSource, type ScoringOptions, type Source } from './sources.js';
import { bySpecimen } from './specimens.js';

/** Rows to a task: few where each takes milliseconds, so that workers finish together; else many. */
const SLOW_BATCH = 4;
const FAST_BATCH = 512;

export interface EvaluateOptions extends ScoringOptions {
  report?: ReportOption;
}

const evaluateOptions = z.looseObject({ report: reportOption });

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
  /** The fields of a prediction, in order. */
  readonly fields: string[];
  /** What training found and left out. They name samples, so they are not saved. */
  readonly notes: string[];

  readonly #file: Uint8Array;
  readonly #checksum: string;
  readonly #content: ModelContent;
  readonly #workers: Workers;
  readonly #batchRows: number;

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
    this.#batchRows = content.nodes.some((node) => 'step' in node && stepNamed<Transform>(node.step).gives !== 'table')
      ? SLOW_BATCH
      : FAST_BATCH;
    this.#workers = new Workers(threads);
  }

  /** @internal */
  async prepare(onProgress?: OnProgress): Promise<void> {
    for (const node of this.#content.nodes)
      if ('step' in node) await stepNamed<Transform>(node.step).prepare?.(node.state, onProgress);
  }

  toBytes(): Buffer {
    return Buffer.from(this.#file);
  }

  async save(path: string): Promise<void> {
    await writeWhole(checked(z.string().min(1), path, 'INVALID_OPTION', 'path'), [this.toBytes()]);
  }

  /** Throws on a bad sample. */
  predict(sample: Sample): Promise<Prediction>;
  predict(samples: readonly Sample[] | Dataset): Promise<Prediction[]>;
  async predict(given: Sample | readonly Sample[] | Dataset): Promise<Prediction | Prediction[]> {
    const many = Array.isArray(given) || given instanceof Dataset;
    const { inputs } = this.#content;
    const batches = many
      ? this.#answers(fromSamples(this.#content, given, this.#batchRows))
      : [await this.#score(packSamples(inputs, [captureSample(inputs, given as Sample, 1)]))];
    const results: Prediction[][] = [];
    for await (const batch of batches) {
      for (const [row, own] of batch.faults.entries()) {
        const fault = own ?? batch.specimens?.[row].lost[0];
        if (fault) raise(faultAt(many ? `sample ${batch.samples.ids[row]}` : '', fault));
      }
      results.push(predictionsOf(this.#content, batch));
    }
    return many ? results.flat() : results[0][0];
  }

  /** In input order and constant memory. A bad sample has the status `error`. */
  async *predictStream(samples: SampleSource): AsyncGenerator<Prediction> {
    for await (const batch of this.#answers(fromSamples(this.#content, samples, this.#batchRows)))
      yield* predictionsOf(this.#content, batch);
  }

  /** Like `predictStream` for tables, or for photos and folders of them, a batch of rows at a time. */
  async *predictFiles(paths: TablePaths, options: ScoringOptions = {}): AsyncGenerator<Prediction[]> {
    for await (const batch of this.#answers(fromFiles(this.#content, paths, options, this.#batchRows)))
      yield predictionsOf(this.#content, batch);
  }

  async evaluate(data: Dataset | TablePaths, options: EvaluateOptions = {}): Promise<Evaluation> {
    const { report, ...reading } = checked(evaluateOptions, options, 'INVALID_OPTION', 'options');
    const { batches: all, specimen, target } = labelled(this.#content, data, reading, this.#batchRows);
    const { first, items: batches } = await peeked(all);
    if (
      first?.inputs.some(({ frame }) => frame.kind === 'table' && frame.origins?.some((origin) => origin?.cube.labels))
    ) {
      const names = data instanceof Dataset ? data.roles.labels : tableOptions.shape.classes.parse(reading.classes);
      return (await import('../cube/evaluation.js')).evaluatePixels(this.open, batches, {
        target,
        names,
        report,
        given: data,
      });
    }
    const judge = (scored: AsyncIterable<ScoredBatch>): Promise<Judged> =>
      evaluateBatches(this.#content, target, specimen, scored);
    if (report === undefined) return (await judge(this.#scoreAll(batches))).evaluation;
    const { reportEvaluation } = await import('../report/reports.js');
    return reportEvaluation(report, this.open, this.#scoreAll(batches), judge, { given: data, target });
  }

  /** Why each sample got its answer. A bad sample throws, but a bad row of a table is listed as `unexplained`. */
  async explain(given: Explainable, options: ExplainOptions = {}): Promise<Explanation> {
    return (await import('../explain/explain.js')).explain(this.open, given, options);
  }

  /** The answer for each pixel of an ENVI cube. */
  async map(cube: string, options: MapOptions = {}): Promise<CubeMap> {
    return (await import('../cube/map.js')).mapCube(this.open, cube, options);
  }

  /** A new model for a second instrument, from a few samples measured on both. Close it too. */
  async transfer(options: TransferOptions): Promise<Model> {
    const { file, notes } = await (await import('../transfer/transfer.js')).transfer(this.open, options);
    return new Model(file, 'the model', this.#workers.threads, notes);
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

  /** Waits for the predictions under way. An idle model does not keep the process alive, but holds its workers' memory. */
  close(): Promise<void> {
    return this.#workers.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #answers({ batches, specimen }: Source): AsyncIterable<ScoredBatch> {
    return bySpecimen(this.#scoreAll(batches), specimen);
  }

  #scoreAll(batches: Iterable<Samples> | AsyncIterable<Samples>): AsyncIterable<ScoredBatch> {
    return mapInOrder(batches, 2 * this.#workers.threads, (samples) => this.#score(samples));
  }

  async #score(samples: Samples): Promise<ScoredBatch> {
    const { sound, frames } = soundFrames(samples);
    const none = { answers: new Float64Array(), faults: new Map() };
    const scored =
      sound.length > 0
        ? await this.#workers.run('score', { file: this.#file, checksum: this.#checksum, frames, outliers: true })
        : none;
    const [{ spec, frame }] = samples.inputs;
    if (spec.kind === 'spectrum' && spec.perPixel && frame.kind === 'table') {
      const cubes = sound.map((row) => frame.origins?.[row]?.cube);
      await (await import('../cube/mapping.js')).scoreCubes(this.open, cubes, scored);
    }
    return scoredBatch(samples, scored, this.#content.classes);
  }
}

export interface LoadOptions {
  /** The whole thread budget; every core by default. */
  threads?: number;
  /** Reports the download of weights, if the model needs one. */
  onProgress?: OnProgress;
}

const loadOptions = z.strictObject({ threads: threadsOption, onProgress: progressOption });

export async function loadModel(source: string | Uint8Array | ArrayBuffer, options: LoadOptions = {}): Promise<Model> {
  const { threads, onProgress } = checked(loadOptions, options, 'INVALID_OPTION', 'options');
  const given = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (typeof given !== 'string' && !(given instanceof Uint8Array))
    fail('INVALID_OPTION', 'expected the path of a model file, or its bytes');
  const name = typeof given === 'string' ? given : 'the model';
  const model = new Model(typeof given === 'string' ? await readBytes(given) : given, name, threads);
  try {
    await model.prepare(onProgress);
    return model;
  } catch (error) {
    await model.close();
    return raise(faultAt(name, faultOf(error)));
  }
}
