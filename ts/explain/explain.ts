// Explanations of many samples, and what they have in common. docs/explain.md gives the method.
import { z } from 'zod';
import { Dataset } from '../data/dataset.js';
import type { TablePaths } from '../data/read-dataset.js';
import type { Sample } from '../data/sample.js';
import type { Samples } from '../data/samples.js';
import { scaleFindings } from '../data/scale.js';
import type { ModelContent, OpenModel } from '../model/fitted.js';
import { soundFrames } from '../model/scoring.js';
import { fromFiles, fromSamples, type ScoringOptions } from '../model/sources.js';
import { type Destination, type ReportOption, reportOption } from '../report/option.js';
import { mapAsync, mapInOrder } from '../runtime/streams.js';
import type { ForestSelection } from '../steps/forest-rfe.js';
import { checked } from '../support/checked.js';
import { type Fault, fail, faultAt, raise } from '../support/errors.js';
import { sum } from '../support/lists.js';
import { type OnProgress, progressOption } from '../support/progress.js';
import type { Band } from './players.js';
import { type Importance, Tally } from './tally.js';
import type { Explained, Method, Outline, Request } from './task.js';

/** Rows to a task, for tasks of similar length. */
const BATCH = { network: 1, sampled: 16, exact: 256 };

export interface ExplainOptions extends ScoringOptions {
  /** How many bands a spectrum is cut into: 20, or 16 where a network reads it. */
  bands?: number;
  /** Of the sampled method, for each sample. The standard error falls with its square root. */
  permutations?: number;
  /** How many samples, from the first, get a heat map of each photo that a network reads. */
  heatMaps?: number;
  seed?: number;
  report?: ReportOption;
  onProgress?: OnProgress;
}

export interface SampleExplanation {
  id: string;
  prediction: string | number;
  /** `base` and the contributions add up to this. */
  score: number;
  /** The mean score of the background rows. */
  base: number;
  contributions: Record<string, number>;
  /** The standard error of each sampled contribution. */
  errors?: Record<string, number>;
  /** What each patch of a photo adds to the score, row by row from the top left. */
  heatMaps?: { input: string; patches: number[][] }[];
}

export interface Explanation {
  /** `sampled` if any feature is. */
  method: Method;
  /** What `score` is, in words. */
  explains: string;
  /** The number of training rows that each sample is compared with. */
  background: number;
  /** For each sample, without its heat maps. */
  networkPasses: number;
  /** Each input's share of the decision; they add up to 1. */
  inputs: Record<string, number>;
  /** Most important first. */
  bands: (Band & Importance & { name: string; input: string })[];
  features: (Importance & { name: string; input: string; family: string; method: Method })[];
  /** The same with a photo's features added up by family, such as redness or grain. */
  families: (Importance & { name: string; input: string })[];
  /** Where what is explained differs from what `predict` does. */
  notes: string[];
  samples: SampleExplanation[];
  /** Rows of a table that could not be explained. */
  unexplained: { id: string; detail: string }[];
}

const explainOptions = z.looseObject({
  bands: z.int().min(1).max(2000).optional(),
  permutations: z.int().min(4).max(100_000).optional(),
  heatMaps: z.int().min(0).default(8),
  seed: z.int().default(0),
  report: reportOption,
  onProgress: progressOption,
});

function describeScore({ content: { outcome, members } }: OpenModel, score: Outline['score']): string {
  if (score === 'prediction') return `the predicted ${outcome.name}`;
  if (score === 'probability') return 'the probability of the predicted class';
  return members[0].estimator.step === 'svm'
    ? "the predicted class's mean decision value against the others"
    : "the predicted class's score less the mean of the others' scores";
}

function cubeNotes({ nodes }: ModelContent, { inputs }: Samples): string[] {
  const hasTexture = nodes.some((node) => 'step' in node && (node.state as ForestSelection)?.textureBands?.length > 0);
  const held = hasTexture ? ', with texture held at its training mean' : '';
  return inputs.flatMap(({ spec, frame }) => {
    if (spec.kind !== 'spectrum' || frame.kind !== 'table') return [];
    if (!frame.origins?.some(Boolean)) return hasTexture ? `Each pixel is explained by its own spectrum${held}.` : [];
    const differs = " The model's own prediction is the mean of its answers for the pixels, and may differ.";
    return `Each cube is explained by its mean spectrum${held}.${spec.perPixel ? differs : ''}`;
  });
}

export class Explainer {
  readonly outline: Outline;
  readonly batchRows: number;
  readonly #model: OpenModel;
  readonly #request: Request;

  private constructor(model: OpenModel, request: Request, outline: Outline) {
    this.#model = model;
    this.#request = request;
    this.outline = outline;
    const rows = outline.networkPasses > 0 ? BATCH.network : BATCH[this.method];
    this.batchRows = Math.min(rows, model.batchRows);
  }

  static async of(model: OpenModel, settings: Pick<Request, 'bands' | 'pairs' | 'seed'>): Promise<Explainer> {
    const request = { file: model.file, checksum: model.checksum, ...settings };
    return new Explainer(model, request, await model.workers.run('outline', request));
  }

  get method(): Method {
    return this.outline.features.some(({ method }) => method === 'sampled') ? 'sampled' : 'exact';
  }

  /** In input order. `onBatch` sees each batch with its results, and `onFault` each row that has none. */
  async run(
    batches: Iterable<Samples> | AsyncIterable<Samples>,
    heatMaps: number,
    onBatch: (samples: Samples, results: (SampleExplanation | undefined)[], rows: (Explained | undefined)[]) => void,
    onFault?: (id: string, fault: Fault) => void,
  ): Promise<Explanation> {
    const { features, background, networkPasses, score } = this.outline;
    const { workers, content } = this.#model;
    let mapsLeft = heatMaps;
    const sent = mapAsync(batches, (given) => {
      const samples = { ...given, faults: [...given.faults] };
      const scales = scaleFindings(given.inputs);
      for (const [row, { fault }] of scales) if (fault) samples.faults[row] ??= faultAt(given.placeOf(row), fault);
      const { sound, frames } = soundFrames(samples);
      const own = mapsLeft;
      mapsLeft -= sound.length;
      return { samples, scales, sound, task: { ...this.#request, frames, heatMaps: own } };
    });
    const done = mapInOrder(sent, 2 * workers.threads, async ({ samples, scales, sound, task }) => {
      const found = sound.length > 0 ? await workers.run('explainRows', task) : undefined;
      const [rows, faults] = [samples.ids.map((): Explained | undefined => undefined), [...samples.faults]];
      const doubts: string[] = [];
      for (const [place, row] of sound.entries()) {
        const fault = found?.faults.get(place);
        if (fault) faults[row] = faultAt(samples.placeOf(row), fault);
        else rows[row] = found?.rows[place];
        const doubt = scales.get(row)?.doubt ?? found?.outliers.get(place)?.message;
        if (doubt && !fault) doubts.push(`${samples.ids[row]}: ${doubt}`);
      }
      return { samples, rows, faults, doubts };
    });

    const [byName, byFamily, byInput] = (['name', 'family', 'input'] as const).map((key) => new Tally(features, key));
    const samples: SampleExplanation[] = [];
    const unexplained: Explanation['unexplained'] = [];
    const notes = new Set<string>();
    const doubted: string[] = [];
    let firstFault: Fault | undefined;
    for await (const batch of done) {
      doubted.push(...batch.doubts);
      const results = batch.rows.map((row, place) => {
        const [id, fault] = [batch.samples.ids[place], batch.faults[place] as Fault];
        if (!row) {
          onFault?.(id, fault);
          firstFault ??= fault;
          return void unexplained.push({ id, detail: fault.message });
        }
        for (const tally of [byName, byFamily, byInput]) tally.add(row);
        return samples[samples.push(this.#sampleOf(id, content.outcome.classes[row.place] ?? row.answer, row)) - 1];
      });
      for (const note of cubeNotes(content, batch.samples)) notes.add(note);
      onBatch(batch.samples, results, batch.rows);
    }
    if (firstFault && samples.length === 0) raise(faultAt('no row could be explained', firstFault));
    if (samples.length === 0) fail('TOO_FEW_ROWS', 'there is no sample to explain');

    const count = doubted.length > 1 ? `are ${doubted.length}, such as` : 'is one,';
    if (doubted.length > 0) notes.add(`An outlier's answer and reasons may mislead, and there ${count} ${doubted[0]}.`);

    const [ranked, inputs] = [byName.ranked, byInput.ranked];
    const whole = sum(inputs.map(({ importance }) => importance));
    return {
      method: this.method,
      explains: describeScore(this.#model, score),
      background,
      networkPasses,
      inputs: Object.fromEntries(
        inputs.map(({ input, importance }) => [input, whole > 0 ? importance / whole : 1 / inputs.length]),
      ),
      bands: ranked.flatMap(({ band, name, input, importance, error }) =>
        band ? { ...band, importance, error, name, input } : [],
      ),
      features: ranked.map(({ band: _, isUnordered: __, ...feature }) => feature),
      families: byFamily.ranked.map(({ family, input, importance, error }) => ({
        name: family,
        input,
        importance,
        error,
      })),
      notes: [...notes],
      samples,
      unexplained,
    };
  }

  #sampleOf(id: string, prediction: string | number, row: Explained): SampleExplanation {
    const { features } = this.outline;
    const { score, base, values, errors, heatMaps } = row;
    const contributions = Object.fromEntries(features.map(({ name }, place) => [name, values[place]]));
    const sample: SampleExplanation = { id, prediction, score, base, contributions };
    if (this.method === 'sampled')
      sample.errors = Object.fromEntries(
        features.flatMap(({ name, method }, place) => (method === 'sampled' ? [[name, errors[place]]] : [])),
      );
    return heatMaps.length > 0 ? { ...sample, heatMaps } : sample;
  }
}

export type Explainable = Sample | readonly Sample[] | Dataset | TablePaths;

function isPaths(given: Explainable): given is TablePaths {
  return typeof given === 'string' || (Array.isArray(given) && typeof given[0] === 'string');
}

export async function explain(model: OpenModel, given: Explainable, options: ExplainOptions): Promise<Explanation> {
  const { bands, permutations, heatMaps, seed, report, onProgress, ...reading } = checked(
    explainOptions,
    options,
    'INVALID_OPTION',
    'options',
  );
  const [option] = isPaths(given) ? [] : Object.keys(reading).filter((name) => name !== 'onWarning');
  if (option) fail('INVALID_OPTION', `"${option}" is not an option for explaining samples or a Dataset`);
  const page = report === undefined ? undefined : await import('../report/reports.js');
  const explainer = await Explainer.of(model, { bands, pairs: permutations && Math.ceil(permutations / 2), seed });
  const many = Array.isArray(given) || given instanceof Dataset;
  const { batches, specimen } = isPaths(given)
    ? fromFiles(model.content, given, reading, explainer.batchRows)
    : fromSamples(model.content, (many ? given : [given]) as Sample[] | Dataset, explainer.batchRows);

  const witness = page && new page.ExplanationWitness(explainer.outline);
  let done = 0;
  onProgress?.({ stage: 'explaining', done, total: 0 });
  const explanation = await explainer.run(
    batches,
    heatMaps,
    (samples, results, rows) => {
      witness?.see(samples, results, rows);
      done += results.length;
      onProgress?.({ stage: 'explaining', done, total: 0 });
    },
    isPaths(given) ? undefined : (id, fault) => raise(faultAt(many ? `sample ${id}` : '', fault)),
  );
  if (specimen.length > 0)
    explanation.notes.push('Scans are explained one by one, though a prediction puts those of a specimen together.');
  if (page && witness)
    await page.reportExplanation(report as Destination, model, explanation, witness, { given, seed });
  return explanation;
}
