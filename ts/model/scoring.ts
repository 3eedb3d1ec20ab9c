// Scoring as a worker does it.
import { type Frame, joinTables, type Table, takeFrame } from '../data/frame.js';
import { freeTables } from '../data/free.js';
import type { Samples } from '../data/samples.js';
import { native } from '../native/addon.js';
import { applyStep, areStagesWatched, inStage } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { Estimator, RowFaults, Transform, Value } from '../steps/step.js';
import { keepRecent, range } from '../support/lists.js';
import { type Doubt, strays } from '../trust/domain.js';
import { combine } from './combine.js';
import { decodeModel } from './file.js';
import type { FittedNode, Scorer } from './fitted.js';
import { foldedFor } from './linear-form.js';
import { inOnePass } from './one-pass.js';

const CACHED_MODELS = 8;

export interface Scored {
  /** For each row, its class probabilities or its number. */
  answers: Float64Array;
  faults: RowFaults;
  /** By row, the outliers, if they were asked for. */
  outliers?: Map<number, Doubt>;
}

/** The rows that came without a fault, and their inputs as a task takes them. */
export function soundFrames({ faults, inputs }: Samples): { sound: number[]; frames: Map<string, Frame> } {
  const rows = range(faults.length);
  const sound = faults.some(Boolean) ? rows.filter((row) => !faults[row]) : rows;
  const frames = new Map(
    inputs.map(({ spec, frame }) => [spec.name, sound.length === frame.rows ? frame : takeFrame(frame, sound)]),
  );
  return { sound, frames };
}

/** Walks back from the estimators, so that each step makes only the columns that something after it reads. */
export function planScoring({ nodes, members, classes, domains = [] }: Scorer): Scorer {
  const wanted: (Set<string> | undefined)[] = nodes.map(() => new Set());
  for (const leaf of members.flatMap(({ leaves }) => leaves)) wanted[leaf] = undefined;
  for (const { node, names } of domains) {
    if (!names) wanted[node] = undefined;
    for (const name of names ?? []) wanted[node]?.add(name);
  }
  const planned: FittedNode[] = [...nodes];
  for (const [index, node] of [...nodes.entries()].reverse()) {
    if ('input' in node) continue;
    const { state, needs } = stepNamed<Transform>(node.step).narrow?.(node.state, wanted[index]) ?? {
      state: node.state,
    };
    planned[index] = { ...node, state };
    if (!needs) wanted[node.parent] = undefined;
    for (const name of needs ?? []) wanted[node.parent]?.add(name);
  }
  return { nodes: planned, members, classes, domains };
}

export async function scoreFrames(
  { nodes, members, classes, domains = [] }: Scorer,
  frames: Map<string, Frame>,
  outliers: boolean,
): Promise<Scored> {
  const faults: RowFaults = new Map();
  const values: Value[] = [];
  for (const node of nodes)
    values.push(
      'input' in node ? (frames.get(node.input) as Frame) : await applyStep(node, values[node.parent], faults),
    );
  const scores = members.map(({ leaves, estimator }) =>
    inStage(estimator.step, () =>
      stepNamed<Estimator>(estimator.step).score(
        joinTables(leaves.map((leaf) => values[leaf] as Table)),
        estimator.state,
      ),
    ),
  );
  const answers = combine(members, scores, classes);
  for (const row of native.nonFiniteRows({ data: answers, cols: classes || 1 }))
    if (!faults.has(row)) faults.set(row, { code: 'BAD_CELL', message: 'its values are too large to score' });
  const checked = domains.map(({ node }) => values[node] as Table);
  const found = outliers && { outliers: inStage('outlier checks', () => strays(domains, checked)) };
  freeTables(values, frames.values());
  return { answers, faults, ...found };
}

const scorers = new Map<string, Scorer>();

/** `file` is in shared memory, so sending it with every batch costs nothing; it is decoded once for each worker. */
export async function score({
  file,
  checksum,
  frames,
  outliers = false,
}: {
  file: Uint8Array;
  checksum: string;
  frames: Map<string, Frame>;
  /** Whether to look for them. */
  outliers?: boolean;
}): Promise<Scored> {
  const scorer = scorers.get(checksum) ?? planScoring(decodeModel(file, 'the model').content);
  keepRecent(scorers, checksum, scorer, CACHED_MODELS);
  return scorePlanned(scorer, frames, outliers);
}

/** By the quickest route that suits the `frames`. */
export async function scorePlanned(planned: Scorer, frames: Map<string, Frame>, outliers: boolean): Promise<Scored> {
  const scorer = await foldedFor(frames, planned);
  return (outliers && !areStagesWatched() && inOnePass(scorer, frames)) || scoreFrames(scorer, frames, outliers);
}
