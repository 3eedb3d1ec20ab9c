// The steps that learn nothing from other rows: each sample passes through them once, for every fold and candidate.
import { type Frame, shared, type Table, takeFrame } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import type { Target } from '../data/target.js';
import { stackRows } from '../kernels/matrix.js';
import type { Plan } from '../recipes/plan.js';
import type { Workers } from '../runtime/workers.js';
import { applyStep, type Configured, type Fitted, fitStep } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { RowFaults, Transform, Value } from '../steps/step.js';
import { faultAt, raise } from '../support/errors.js';
import { chunks, range } from '../support/lists.js';
import { type OnProgress, startStage } from '../support/progress.js';

const SLOW_CHUNK = 4;

export interface SharedResults {
  /** By plan node: the tables that folds start from, in shared memory. */
  tables: Map<number, Table>;
  fitted: Map<number, Fitted>;
}

/** A worker's task. Only the first step sees rows: the others need no more than their input's columns. */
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
    fitted.push(await fitStep(step, value, { target, seed: 0, note: (text) => notes.push(text) }));
    value = await applyStep(fitted[fitted.length - 1], value === frame ? takeFrame(frame, []) : value, new Map());
  }
  return { fitted, notes };
}

/** A worker's task. */
export async function applyFixed({
  fitted,
  frame,
}: {
  fitted: Fitted[];
  frame: Frame;
}): Promise<{ table: Table; faults: RowFaults }> {
  const faults: RowFaults = new Map();
  let value: Value = frame;
  for (const step of fitted) value = await applyStep(step, value, faults);
  return { table: value as Table, faults };
}

export async function runSharedSteps(
  plan: Plan,
  samples: Samples,
  target: Target,
  workers: Workers,
  notes: Set<string>,
  onProgress?: OnProgress,
): Promise<SharedResults> {
  const frames = new Map<number, Promise<Frame>>();
  const allFitted = new Map<number, Fitted>();

  /** Runs the steps from the nearest frame above `node`: those between give lazy values, which stay in the worker. */
  const compute = async (node: number): Promise<Frame> => {
    const path = [node];
    while (!frames.has(plan.nodes[path[0]].parent as number)) path.unshift(plan.nodes[path[0]].parent as number);
    const frame = await (frames.get(plan.nodes[path[0]].parent as number) as Promise<Frame>);
    const { fitted, notes: found } = await workers.run('fitFixed', {
      steps: path.map((step) => plan.nodes[step].step as Configured),
      frame,
      target,
    });
    for (const [index, step] of path.entries()) allFitted.set(step, fitted[index]);
    for (const note of found) notes.add(note);

    const slow = path.length > 1;
    const advance = startStage(slow ? onProgress : undefined, `reading ${plan.nodes[node].input}`, frame.rows);
    const parts = chunks(range(frame.rows), slow ? SLOW_CHUNK : frame.rows).map(async (rows) => {
      const { table, faults } = await workers.run('applyFixed', {
        fitted,
        frame: slow ? takeFrame(frame, rows) : frame,
      });
      for (const [row, fault] of faults) raise(faultAt(samples.places[rows[row]], fault));
      advance(rows.length);
      return table;
    });
    return shared(stackRows(await Promise.all(parts)));
  };

  for (const [node, { input, step, shared: isShared }] of plan.nodes.entries()) {
    const given = samples.inputs.find(({ spec }) => spec.name === input)?.frame as Frame;
    if (!step) frames.set(node, Promise.resolve(shared(given)));
    else if (isShared && stepNamed<Transform>(step.step).gives === 'table') frames.set(node, compute(node));
  }
  const done = await Promise.all([...frames].map(async ([node, frame]) => [node, await frame] as const));
  const read = new Set([
    ...plan.nodes.filter((node) => !node.shared).map(({ parent }) => parent),
    ...plan.sets.flatMap(({ leaves }) => leaves),
  ]);
  return { tables: new Map(done.filter(([node]) => read.has(node)) as [number, Table][]), fitted: allFitted };
}
