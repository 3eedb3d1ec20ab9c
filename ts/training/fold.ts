// A worker's part of training: everything that learns, fitted on one split's training rows alone.
import { joinTables, type Table, takeFrame } from '../data/frame.js';
import { type Target, takeTarget } from '../data/target.js';
import { type Candidate, type FeatureSet, type Plan, withAncestors } from '../recipes/plan.js';
import { applyStep, type Configured, checkText, type Fitted, fitStep, inStep } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { Estimator, Filter, FitContext, RowFaults, Value } from '../steps/step.js';
import { type Attempt, attempt, faultAt, raise, valueOrRaise } from '../support/errors.js';
import { range } from '../support/lists.js';
import type { Split } from './folds.js';

interface Features {
  train: Table;
  test: Table;
  context: FitContext;
}

export interface Study {
  plan: Plan;
  tables: Map<number, Table>;
  target: Target;
  seed: number;
  /** Where each row came from, for messages. */
  places: string[];
}

/** `rows` ascend, so when none was filtered out they are the start of the table, and need no copy. */
function trainingRows(table: Table, rows: number[]): Table {
  if (rows.at(-1) !== rows.length - 1) return takeFrame(table, rows);
  return { ...table, data: table.data.subarray(0, rows.length * table.cols), rows: rows.length };
}

/** Values here have the training rows first, then the test rows. */
class Fold {
  readonly fitted: Map<number, Fitted> = new Map();
  readonly notes: Set<string> = new Set();
  readonly #study: Study;
  readonly #split: Split;
  readonly #values: Map<number, Value> = new Map();
  readonly #excluded: Map<number, number[]> = new Map();

  constructor(study: Study, split: Split) {
    this.#study = study;
    this.#split = split;
  }

  /** The places of the training rows that these filters leave. */
  async kept(filters: number[]): Promise<number[]> {
    for (const node of filters.filter((node) => !this.#excluded.has(node))) {
      const { parent, step: configured, filters: earlier } = this.#study.plan.nodes[node];
      const { step, ...settings } = configured as Configured;
      const rows = await this.kept(earlier);
      const input = takeFrame((await this.#value(parent as number)) as Table, rows);
      const places = await inStep(step, () => stepNamed<Filter>(step).exclude(input, settings, this.#context(rows)));
      this.#excluded.set(
        node,
        places.map((place) => rows[place]),
      );
    }
    const excluded = new Set(filters.flatMap((node) => this.#excluded.get(node) as number[]));
    return range(this.#split.train.length).filter((row) => !excluded.has(row));
  }

  async features({ leaves, filters, estimators }: FeatureSet): Promise<Features> {
    const tables: Table[] = [];
    for (const leaf of leaves) tables.push((await this.#value(leaf)) as Table);
    const [all, rows] = [joinTables(tables), await this.kept(filters)];
    checkText(estimators[0].step, all);
    const test = {
      ...all,
      data: all.data.subarray(this.#split.train.length * all.cols),
      rows: this.#split.test.length,
    };
    return { train: trainingRows(all, rows), test, context: this.#context(rows) };
  }

  /** Frees the values that none of these sets will read. */
  keepOnlyFor(sets: FeatureSet[]): void {
    const needed = new Set(
      withAncestors(
        this.#study.plan,
        sets.flatMap(({ leaves, filters }) => [...leaves, ...filters]),
      ),
    );
    for (const node of this.#values.keys()) if (!needed.has(node)) this.#values.delete(node);
  }

  #context(rows: number[]): FitContext {
    const { target, seed } = this.#study;
    return {
      target: takeTarget(
        target,
        rows.map((row) => this.#split.train[row]),
      ),
      seed,
      note: (text) => this.notes.add(text),
    };
  }

  async #value(node: number): Promise<Value> {
    const value = this.#values.get(node) ?? (await this.#compute(node));
    this.#values.set(node, value);
    return value;
  }

  async #compute(node: number): Promise<Value> {
    const order = [...this.#split.train, ...this.#split.test];
    const table = this.#study.tables.get(node);
    if (table) return takeFrame(table, order);
    const { parent, step, filters } = this.#study.plan.nodes[node];
    const [input, rows] = [await this.#value(parent as number), await this.kept(filters)];
    const fitted = await fitStep(
      step as Configured,
      input.kind === 'table' ? trainingRows(input, rows) : input,
      this.#context(rows),
    );
    this.fitted.set(node, fitted);
    const faults: RowFaults = new Map();
    const output = await applyStep(fitted, input, faults);
    for (const [row, fault] of faults) raise(faultAt(this.#study.places[order[row]], fault));
    return output;
  }
}

/** A failure is returned rather than thrown, so that it ends only its own recipe in a comparison. */
async function eachSet<Result>(
  fold: Fold,
  sets: FeatureSet[],
  work: (step: Estimator, features: Features, index: number) => Result,
): Promise<Attempt<Result>[]> {
  const results: Attempt<Result>[] = [];
  for (const [index, set] of sets.entries()) {
    const [{ step }] = set.estimators;
    results.push(
      await attempt(async () => {
        const features = await fold.features(set);
        return inStep(step, () => work(stepNamed<Estimator>(step), features, index));
      }),
    );
    fold.keepOnlyFor(sets.slice(index + 1));
  }
  return results;
}

/** For each of `sets`, each estimator setting's scores on the test rows. */
export function tryCandidates({
  study,
  split,
  sets,
}: {
  study: Study;
  split: Split;
  sets: number[];
}): Promise<Attempt<Float64Array[]>[]> {
  const chosen = sets.map((set) => study.plan.sets[set]);
  return eachSet(new Fold(study, split), chosen, (step, { train, test, context }, index) =>
    step.sweep(train, test, chosen[index].estimators, context),
  );
}

interface MembersTask {
  study: Study;
  split: Split;
  members: Candidate[];
}

function eachMember<Result>(
  fold: Fold,
  { study, members }: MembersTask,
  use: (step: Estimator, state: unknown, test: Table) => Result,
): Promise<Attempt<Result>[]> {
  const sets = members.map(({ set }) => study.plan.sets[set]);
  return eachSet(fold, sets, (estimator, { train, test, context }, index) => {
    const { step: _, ...settings } = sets[index].estimators[members[index].estimator];
    return use(estimator, estimator.fit(train, settings, context), test);
  });
}

/** Each member's scores on the test rows. */
export function testMembers(task: MembersTask): Promise<Attempt<Float64Array>[]> {
  return eachMember(new Fold(task.study, task.split), task, (estimator, state, test) => estimator.score(test, state));
}

export interface FittedMembers {
  /** By plan node: the steps that were fitted here. */
  steps: Map<number, Fitted>;
  estimators: Fitted[];
  /** Rows that a filter left out. */
  excluded: number[];
  notes: string[];
}

export async function fitMembers(task: MembersTask): Promise<FittedMembers> {
  const { study, split, members } = task;
  const fold = new Fold(study, split);
  const estimators = (await eachMember(fold, task, ({ name }, state) => ({ step: name, state }))).map(valueOrRaise);
  const kept = new Set(await fold.kept(members.flatMap(({ set }) => study.plan.sets[set].filters)));
  return {
    steps: fold.fitted,
    estimators,
    excluded: split.train.filter((_, place) => !kept.has(place)),
    notes: [...fold.notes],
  };
}
