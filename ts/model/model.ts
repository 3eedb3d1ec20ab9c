import { z } from 'zod';
import { Dataset } from '../data/dataset.js';
import { sharedBytes, takeFrame } from '../data/frame.js';
import { type Grading, withGrades } from '../data/grading.js';
import type { InputSpec } from '../data/inputs.js';
import { type CheckedTableOptions, namedColumns, type TableOptions, tableOptions } from '../data/options.js';
import { type TablePaths, tablePaths } from '../data/read-dataset.js';
import { captureSample, conformDataset, packSamples, type Sample } from '../data/sample.js';
import { columnOf, type Samples, takeSamples } from '../data/samples.js';
import { scoringBatches } from '../data/scoring-tables.js';
import type { Task } from '../data/target.js';
import type { Recipe } from '../recipes/recipe.js';
import { gathered, mapAsync, mapInOrder } from '../runtime/streams.js';
import { threadsOption, Workers } from '../runtime/workers.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { checked } from '../support/checked.js';
import { fail, faultAt, faultOf, raise } from '../support/errors.js';
import { readBytes, writeWhole } from '../support/files.js';
import { chunks, range } from '../support/lists.js';
import { type OnProgress, progressOption } from '../support/progress.js';
import type { Validation } from '../training/validation.js';
import { type Evaluation, evaluateBatches } from './evaluation.js';
import { decodeModel } from './file.js';
import type { ModelContent } from './fitted.js';
import { type Prediction, predictionFields, predictionsOf, type ScoredBatch, scoredBatch } from './prediction.js';
import { bySpecimen } from './specimens.js';

/** Rows to a task: few where each takes milliseconds, so that workers finish together; else many. */
const SLOW_BATCH = 4;
const FAST_BATCH = 512;

const scoringOptions = tableOptions.pick({
  target: true,
  specimen: true,
  id: true,
  join: true,
  where: true,
  white: true,
  dark: true,
});

/** The model remembers the other table options. */
export type ScoringOptions = Pick<TableOptions, keyof z.output<typeof scoringOptions>>;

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
      ? this.#answers(given)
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
  async *predictStream(samples: Iterable<Sample> | AsyncIterable<Sample> | Dataset): AsyncGenerator<Prediction> {
    for await (const batch of this.#answers(samples)) yield* predictionsOf(this.#content, batch);
  }

  /** Like `predictStream` for tables, or for photos and folders of them, a batch of rows at a time. */
  async *predictFiles(paths: TablePaths, given: Omit<ScoringOptions, 'target'> = {}): AsyncGenerator<Prediction[]> {
    const options = checked(scoringOptions.omit({ target: true }), given, 'INVALID_OPTION', 'options');
    for await (const batch of bySpecimen(
      this.#scoreAll(this.#fileBatches(paths, options)),
      this.#specimenColumns(options),
    )) {
      yield predictionsOf(this.#content, batch);
    }
  }

  /** A model trained with a grade rule applies it to the numbers here too. */
  async evaluate(data: Dataset | TablePaths, given: ScoringOptions = {}): Promise<Evaluation> {
    const { outcome, roles } = this.#content;
    const options = checked(scoringOptions, given, 'INVALID_OPTION', 'options');
    const isDataset = data instanceof Dataset;
    const column = isDataset
      ? (data.roles.target ??
        fail('BAD_TARGET', 'the dataset has no target to compare with; read it with the option "target"'))
      : options.target;
    const grading =
      isDataset && (data.roles.grading || columnOf(data.samples, column as string)?.numbers.every(Number.isNaN))
        ? undefined
        : regrading(roles.grading, column);
    const target = grading?.name ?? column ?? outcome.name;
    const batches = isDataset ? this.#batchesOf(data) : this.#fileBatches(data, { ...options, target, grading });
    const graded = mapAsync(batches, (samples) => (grading ? withGrades(samples, grading) : samples));
    return evaluateBatches(
      outcome,
      target,
      isDataset ? (data.roles.specimen ?? []) : this.#specimenColumns(options),
      this.#scoreAll(graded),
    );
  }

  /** Waits for the predictions under way. An idle model does not keep the process alive, but holds its workers' memory. */
  close(): Promise<void> {
    return this.#workers.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #specimenColumns({ specimen }: CheckedTableOptions): string[] {
    return namedColumns(specimen ?? this.#content.roles.specimen);
  }

  #fileBatches(paths: TablePaths, options: CheckedTableOptions): Iterable<Samples> {
    const { inputs, roles } = this.#content;
    return scoringBatches(tablePaths(paths), inputs, roles, options, this.#batchRows);
  }

  #answers(given: Iterable<Sample> | AsyncIterable<Sample> | Dataset): AsyncIterable<ScoredBatch> {
    return bySpecimen(
      this.#scoreAll(this.#batchesOf(given)),
      given instanceof Dataset ? (given.roles.specimen ?? []) : [],
    );
  }

  #batchesOf(given: Iterable<Sample> | AsyncIterable<Sample> | Dataset): AsyncIterable<Samples> {
    const { inputs } = this.#content;
    if (given instanceof Dataset) {
      const all = conformDataset(inputs, given);
      return mapAsync(chunks(range(given.size), this.#batchRows), (rows) => takeSamples(all, rows));
    }
    if (typeof given !== 'object' || given === null || !(Symbol.iterator in given || Symbol.asyncIterator in given)) {
      fail('INVALID_INPUT', 'expected a Dataset, or an iterable of samples');
    }
    const captured = mapAsync(given, (sample, index) => captureSample(inputs, sample, index + 1));
    return mapAsync(gathered(captured, this.#batchRows), (batch) => packSamples(inputs, batch));
  }

  #scoreAll(batches: Iterable<Samples> | AsyncIterable<Samples>): AsyncIterable<ScoredBatch> {
    return mapInOrder(batches, 2 * this.#workers.threads, (samples) => this.#score(samples));
  }

  async #score(samples: Samples): Promise<ScoredBatch> {
    const sound = range(samples.ids.length).filter((row) => !samples.faults[row]);
    const frames = new Map(
      samples.inputs.map(({ spec, frame }) => [
        spec.name,
        sound.length === frame.rows ? frame : takeFrame(frame, sound),
      ]),
    );
    const none = { answers: new Float64Array(), faults: new Map() };
    const scored =
      sound.length > 0
        ? await this.#workers.run('score', { file: this.#file, checksum: this.#checksum, frames })
        : none;
    return scoredBatch(samples, scored, this.#content.classes);
  }
}

/** The rule for a target in `column`, if one is named: a one-column rule moves to it, and any other gives way to it. */
function regrading(grading: Grading | undefined, column: string | undefined): Grading | undefined {
  if (column === undefined) return grading;
  return grading?.column === undefined ? undefined : { ...grading, column, name: column };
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
