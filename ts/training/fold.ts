// A worker's part of training: everything that learns, fitted on one split's training rows alone.
import { type Table, takeFrame } from '../data/frame.js';
import { type Target, takeTarget } from '../data/target.js';
import { type Matrix, sideBySide, takeRows } from '../kernels/matrix.js';
import { type Candidate, type FeatureSet, type Plan, withAncestors } from '../recipes/plan.js';
import { applyStep, type Configured, type Fitted, fitStep, inStep } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { Estimator, Filter, FitContext, RowFaults, Value } from '../steps/step.js';
import { faultAt, raise } from '../support/errors.js';
import { range } from '../support/lists.js';
import type { Split } from './folds.js';

export interface Study {
  plan: Plan;
  tables: Map<number, Table>;
  target: Target;
  seed: number;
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

  async features({ leaves, filters }: FeatureSet): Promise<{ train: Matrix; test: Matrix; context: FitContext }> {
    const tables: Table[] = [];
    for (const leaf of leaves) tables.push((await this.#value(leaf)) as Table);
    const { data, cols } = sideBySide(tables);
    const [all, rows] = [{ data, cols, rows: data.length / cols }, await this.kept(filters)];
    const test = { data: data.subarray(this.#split.train.length * cols), cols, rows: this.#split.test.length };
    return { train: takeRows(all, rows), test, context: this.#context(rows) };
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
      input.kind === 'table' ? takeFrame(input, rows) : input,
      this.#context(rows),
    );
    this.fitted.set(node, fitted);
    const faults: RowFaults = new Map();
    const output = await applyStep(fitted, input, faults);
    for (const [row, fault] of faults) raise(faultAt(`sample ${order[row] + 1}`, fault));
    return output;
  }
}

/** Every candidate's scores on the test rows. */
export async function tryCandidates({ study, split }: { study: Study; split: Split }): Promise<Float64Array[]> {
  const fold = new Fold(study, split);
  const scores: Float64Array[][] = [];
  for (const [index, set] of study.plan.sets.entries()) {
    const { train, test, context } = await fold.features(set);
    const [{ step }] = set.estimators;
    scores.push(await inStep(step, () => stepNamed<Estimator>(step).sweep(train, test, set.estimators, context)));
    fold.keepOnlyFor(study.plan.sets.slice(index + 1));
  }
  return scores.flat();
}

export interface FittedMembers {
  /** By plan node: the steps that were fitted here. */
  steps: Map<number, Fitted>;
  estimators: Fitted[];
  /** Each member's scores on the test rows. */
  scores: Float64Array[];
  /** Rows that a filter left out. */
  excluded: number[];
  notes: string[];
}

export async function fitMembers({
  study,
  split,
  members,
}: {
  study: Study;
  split: Split;
  members: Candidate[];
}): Promise<FittedMembers> {
  const fold = new Fold(study, split);
  const sets = members.map(({ set }) => study.plan.sets[set]);
  const estimators: Fitted[] = [];
  const scores: Float64Array[] = [];
  for (const [index, set] of sets.entries()) {
    const { train, test, context } = await fold.features(set);
    const { step, ...settings } = set.estimators[members[index].estimator];
    const state = await inStep(step, () => stepNamed<Estimator>(step).fit(train, settings, context));
    estimators.push({ step, state });
    scores.push(stepNamed<Estimator>(step).score(test, state));
    fold.keepOnlyFor(sets.slice(index + 1));
  }
  const kept = new Set(await fold.kept(sets.flatMap(({ filters }) => filters)));
  return {
    steps: fold.fitted,
    estimators,
    scores,
    excluded: split.train.filter((_, place) => !kept.has(place)),
    notes: [...fold.notes],
  };
}
