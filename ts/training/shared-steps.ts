// The steps that learn nothing from other rows: each sample passes through them once, for every fold and candidate.
import { type Frame, shared, type Table, takeFrame } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import type { Target } from '../data/target.js';
import { stackRows } from '../kernels/matrix.js';
import { turn } from '../kernels/photos.js';
import { type Plan, withAncestors } from '../recipes/plan.js';
import type { Workers } from '../runtime/workers.js';
import { applyStep, type Configured, type Fitted, fitStep } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { Copy, Filter, RowFaults, Transform, Value } from '../steps/step.js';
import { faultAt, raise } from '../support/errors.js';
import { chunks, range } from '../support/lists.js';
import { type OnProgress, startStage } from '../support/progress.js';
import { spreadOver } from '../support/spread.js';
import { entryPath, type FeatureCache, readEntry, trimCache, writeEntry } from './feature-cache.js';

const SLOW_CHUNK = 4;
const SEEN_ROWS = 64;

export interface SharedResults {
  /** By plan node: the tables that folds start from, in shared memory. */
  tables: Map<number, Table>;
  fitted: Map<number, Fitted>;
  /** The rows that filters may add to training, and the same tables for them. */
  copies: { rows: Copy[]; tables: Map<number, Table> };
}

/** A worker's task. The first step sees every row. The others see a few, which are lazy and so cost nothing unless read. */
export async function fitFixed({
  steps,
  frame,
  target,
}: {
  steps: Configured[];
  frame: Frame;
  target: Target;
}): Promise<{ fitted: Fitted[]; notes: string[] }> {
  const notes: string[] = [];
  const fitted: Fitted[] = [];
  let value: Value = frame;
  for (const step of steps) {
    fitted.push(await fitStep(step, value, { target, groups: [], seed: 0, note: (text) => notes.push(text) }));
    if (fitted.length === steps.length) break;
    const some: Value = value === frame ? takeFrame(frame, spreadOver(range(frame.rows), SEEN_ROWS)) : value;
    value = await applyStep(fitted[fitted.length - 1], some, new Map());
  }
  return { fitted, notes };
}

interface Batch {
  fitted: Fitted[];
  frame: Frame;
  /** How each row's photo is turned. */
  turns: number[];
}

async function applyAll({ fitted, frame, turns }: Batch, faults: RowFaults): Promise<Table> {
  let value: Value = frame;
  for (const step of fitted) {
    const output: Value = await applyStep(step, value, faults);
    value =
      output.kind === 'subjects' && turns.some(Boolean)
        ? { ...output, load: async (row) => turn(await output.load(row), turns[row]) }
        : output;
  }
  return value as Table;
}

/** A worker's task. */
export async function applyFixed(
  batch: Batch & { cache?: FeatureCache },
): Promise<{ table: Table; faults: RowFaults }> {
  const { fitted, frame, turns, cache } = batch;
  const faults: RowFaults = new Map();
  if (!cache) return { table: await applyAll(batch, faults), faults };
  const rows: Table[] = [];
  const columns = await applyAll({ fitted, frame: takeFrame(frame, []), turns: [] }, faults);
  for (const row of range(frame.rows)) {
    const path = entryPath(cache, fitted, frame, row, turns[row]);
    const [data, own] = [path && readEntry(path), new Map()];
    const isKept = data && data.length === columns.cols;
    const one = { fitted, frame: takeFrame(frame, [row]), turns: [turns[row]] };
    rows.push(isKept ? { ...columns, data, rows: 1 } : await applyAll(one, own));
    if (own.size > 0) faults.set(row, own.get(0));
    else if (path && !isKept) writeEntry(cache, path, rows[row].data);
  }
  return { table: stackRows(rows), faults };
}

export interface SharedSetting {
  target: Target;
  workers: Workers;
  notes: Set<string>;
  /** Nodes that cannot run, and so neither can those after them. */
  lacking: ReadonlyMap<number, unknown>;
  cache?: FeatureCache;
  onProgress?: OnProgress;
}

/** Every copy that some filter of the plan asks for, once. */
function copiesFor({ nodes }: Plan, target: Target): Copy[] {
  const asked = nodes.flatMap(({ step }) => (step && stepNamed<Filter>(step.step).copies?.(target, step)) || []);
  return [...new Map(asked.map((copy) => [JSON.stringify(copy), copy])).values()];
}

export async function runSharedSteps(plan: Plan, samples: Samples, setting: SharedSetting): Promise<SharedResults> {
  const { target, workers, notes, lacking, cache, onProgress } = setting;
  const frames = new Map<number, Promise<Frame>>();
  const allFitted = new Map<number, Fitted>();
  // Frames here have the samples' rows first, then the copies.
  const [originals, copies] = [range(samples.ids.length), copiesFor(plan, target)];
  const all = [...originals.map((row) => ({ row, turn: 0 })), ...copies];
  const uncopied = <F extends Frame>(frame: F): F => (copies.length > 0 ? shared(takeFrame(frame, originals)) : frame);
  let usedCache = false;

  /** Runs the steps from the nearest frame above `node`: those between give lazy values, which stay in the worker. */
  const compute = async (node: number): Promise<Frame> => {
    const path = [node];
    while (!frames.has(plan.nodes[path[0]].parent as number)) path.unshift(plan.nodes[path[0]].parent as number);
    const frame = await (frames.get(plan.nodes[path[0]].parent as number) as Promise<Frame>);
    const { fitted, notes: found } = await workers.run('fitFixed', {
      steps: path.map((step) => plan.nodes[step].step as Configured),
      frame: uncopied(frame),
      target,
    });
    for (const [index, step] of path.entries()) allFitted.set(step, fitted[index]);
    for (const note of found) notes.add(note);

    const slow = path.length > 1;
    usedCache ||= slow;
    const advance = startStage(slow ? onProgress : undefined, `reading ${plan.nodes[node].input}`, frame.rows);
    const parts = chunks(range(frame.rows), slow ? SLOW_CHUNK : frame.rows).map(async (rows) => {
      const { table, faults } = await workers.run('applyFixed', {
        fitted,
        turns: rows.map((row) => all[row].turn),
        ...(slow ? { frame: takeFrame(frame, rows), cache } : { frame }),
      });
      for (const [row, fault] of faults) raise(faultAt(samples.placeOf(all[rows[row]].row), fault));
      advance(rows.length);
      return table;
    });
    return shared(stackRows(await Promise.all(parts)));
  };

  const sources = all.map(({ row }) => row);
  for (const [node, { input, step, shared: isShared }] of plan.nodes.entries()) {
    if (withAncestors(plan, [node]).some((own) => lacking.has(own))) continue;
    const given = samples.inputs.find(({ spec }) => spec.name === input)?.frame as Frame;
    if (!step) frames.set(node, Promise.resolve(shared(copies.length > 0 ? takeFrame(given, sources) : given)));
    else if (isShared && stepNamed<Transform>(step.step).gives === 'table') frames.set(node, compute(node));
  }
  const done = await Promise.all([...frames].map(async ([node, frame]) => [node, await frame] as const)).finally(
    () => usedCache && cache && trimCache(cache),
  );
  const read = new Set([
    ...plan.nodes.filter((node) => !node.shared).map(({ parent }) => parent),
    ...plan.sets.flatMap(({ leaves }) => leaves),
  ]);
  const tables = done.filter(([node, { kind }]) => read.has(node) && kind === 'table') as [number, Table][];
  const added = range(all.length).slice(originals.length);
  return {
    tables: new Map(tables.map(([node, table]) => [node, uncopied(table)])),
    fitted: allFitted,
    copies: { rows: copies, tables: new Map(tables.map(([node, table]) => [node, shared(takeFrame(table, added))])) },
  };
}
