// How fast a model scores some tables on this machine.
import { cpus } from 'node:os';
import { z } from 'zod';
import type { TablePaths } from '../data/read-dataset.js';
import type { Sample } from '../data/sample.js';
import { loadModel, type Model } from '../model/model.js';
import { fromFiles, type ScoringOptions } from '../model/sources.js';
import { threadsOption } from '../runtime/workers.js';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { quantile } from '../support/lists.js';
import { type OnProgress, progressOption, startStage } from '../support/progress.js';
import { checkComparable, type Job, readBaseline } from './baseline.js';
import { type Cost, costOf } from './clock.js';
import { type Verdict, verdictOf } from './slowdown.js';
import { survey } from './survey.js';

/** How often something is timed: `most` times, or as near to that as `ms` allows. */
const PASSES = { least: 3, most: 12, ms: 10_000 };
const SINGLES = { least: 10, most: 1000, ms: 3000 };
/** Of CPU time. A short table is scored several times in a pass, and for longer before the first, while V8 compiles. */
const LEAST_MS = { pass: 100, warming: 1000 };

export interface BenchOptions extends ScoringOptions {
  threads?: number;
  /** An earlier result, or the path of its JSON. */
  baseline?: string | Benchmark;
  /** The slowdown that is allowed against it, in percent. */
  tolerance?: number;
  onProgress?: OnProgress;
}

export interface Benchmark {
  job: Job;
  rows: number;
  rowsPerSecond: number;
  /** Of `predict` on one sample, in milliseconds. */
  latency: { calls: number; p50: number; p95: number; p99: number };
  /** On one thread. Steps of one name count together. */
  stages: { stage: string; msPerRow: number }[];
  /** The cost of scoring all the rows, each time that it was measured. */
  passes: Cost[];
  /** With a baseline. `change` is in CPU time: 0.3 is 30% slower. */
  comparison?: { verdict: Verdict; change: number };
}

const benchOptions = z.looseObject({
  threads: threadsOption,
  baseline: z.union([z.string(), z.looseObject({})]).optional(),
  tolerance: z.number().positive().optional(),
  onProgress: progressOption,
});

async function repeated<Result>(
  { least, most, ms }: typeof PASSES,
  measure: (index: number) => Promise<Result>,
): Promise<Result[]> {
  const [results, end] = [[] as Result[], performance.now() + ms];
  while (results.length < least || (results.length < most && performance.now() < end))
    results.push(await measure(results.length));
  return results;
}

/** A row that fails takes less time, and would flatter the figures. */
async function scoreAll(model: Model, tables: TablePaths, options: ScoringOptions): Promise<void> {
  for await (const batch of model.predictFiles(tables, options)) {
    const bad = batch.find(({ status, failed }) => status === 'error' || failed);
    if (bad) fail('INVALID_INPUT', `only rows that can be scored are timed, and "${bad.id}" cannot: ${bad.detail}`);
  }
}

async function latencyOf(model: Model, samples: Sample[]): Promise<Benchmark['latency']> {
  await model.predict(samples[0]);
  const times = await repeated(SINGLES, async (call) => {
    return (await costOf(() => model.predict(samples[call % samples.length]))).wall;
  });
  const [p50, p95, p99] = [0.5, 0.95, 0.99].map((share) => quantile(times, share));
  return { calls: times.length, p50, p95, p99 };
}

/** `source` is as for `loadModel`. */
export async function bench(
  source: string | Uint8Array | ArrayBuffer,
  tables: TablePaths,
  options: BenchOptions = {},
): Promise<Benchmark> {
  const given = checked(benchOptions, options, 'INVALID_OPTION', 'options');
  const { threads, baseline: saved, tolerance = 20, onProgress, onWarning, ...reading } = given;
  if (saved === undefined && given.tolerance) fail('INVALID_OPTION', 'options.tolerance needs a baseline');
  const baseline = saved === undefined ? undefined : readBaseline(saved);
  const model = await loadModel(source, { threads, onProgress });
  try {
    const { open } = model;
    const advance = startStage(onProgress, 'timing', 3);
    await scoreAll(model, tables, { ...reading, onWarning: options.onWarning });
    const surveyed = (): ReturnType<typeof survey> =>
      survey(open, () => fromFiles(open.content, tables, reading, open.batchRows));
    const { rows, checksum, singles } = await surveyed();
    if (rows === 0) fail('TOO_FEW_ROWS', `there are no rows to time in ${[tables].flat().join(', ')}`);
    const processor = cpus()[0]?.model.trim() ?? process.arch;
    const job = { model: open.checksum, input: checksum, threads, processor };
    if (baseline) checkComparable(baseline, job);

    const pass = (leastMs: number): Promise<Cost> => costOf(() => scoreAll(model, tables, reading), leastMs);
    await pass(LEAST_MS.warming);
    const passes = await repeated(PASSES, () => pass(LEAST_MS.pass));
    let comparison: Benchmark['comparison'];
    while (baseline && !comparison) {
      const ratios = passes.map(({ cpu }, index) => cpu / baseline.passes[index % baseline.passes.length].cpu);
      const verdict = verdictOf(ratios, tolerance / 100);
      if (verdict) comparison = { verdict, change: quantile(ratios, 0.5) - 1 };
      else passes.push(await pass(LEAST_MS.pass));
    }
    advance();
    const { stages } = await surveyed();
    advance();
    const latency = await latencyOf(model, singles);
    advance();
    const walls = passes.map(({ wall }) => wall);
    return {
      job,
      rows,
      rowsPerSecond: (1000 * rows) / quantile(walls, 0.5),
      latency,
      stages: [...stages].map(([stage, ms]) => ({ stage, msPerRow: ms / rows })),
      passes,
      ...(comparison && { comparison }),
    };
  } finally {
    await model.close();
  }
}
