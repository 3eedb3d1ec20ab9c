// A worker's part of training: everything that learns, fitted on one split's training rows alone.
import { attachmentsOf, joinTables, type Table, takeFrame } from '../data/frame.js';
import { type Target, takeTarget } from '../data/target.js';
import { stackRows, takeRows } from '../kernels/matrix.js';
import { groupMeans } from '../model/combine.js';
import { type Candidate, type FeatureSet, type Plan, withAncestors } from '../recipes/plan.js';
import { applyStep, type Configured, checkText, type Fitted, fitStep, inStep } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { Copy, Estimator, Filter, FitContext, RowFaults, Value } from '../steps/step.js';
import { cancelled, isCancelled } from '../support/cancel.js';
import { type Attempt, attempt, type Fault, faultAt, raise, valueOrRaise } from '../support/errors.js';
import { numbered, range } from '../support/lists.js';
import type { Split } from './folds.js';
import type { SharedResults } from './shared-steps.js';

interface Features {
  train: Table;
  test: Table;
  context: FitContext;
}

export interface Study {
  plan: Plan;
  /** Why a node cannot run. */
  lacking: Map<number, Fault>;
  tables: Map<number, Table>;
  copies: SharedResults['copies'];
  target: Target;
  groups: number[];
  conditions?: number[];
  seed: number;
  /** Where each row came from, for messages. */
  places: string[];
}

/** `rows` ascend, so when none was filtered out they are the start of the table, and need no copy. */
function trainingRows(table: Table, rows: number[]): Table {
  if (rows.at(-1) !== rows.length - 1) return takeFrame(table, rows);
  return {
    ...table,
    ...attachmentsOf(table, rows),
    data: table.data.subarray(0, rows.length * table.cols),
    rows: rows.length,
  };
}

/** Values here have the training rows first, then the copies of training rows, then the test rows. */
class Fold {
  readonly fitted: Map<number, Fitted> = new Map();
  readonly notes: Set<string> = new Set();
  readonly #study: Study;
  readonly #split: Split;
  /** The places in the study's copies of those made from training rows. */
  readonly #copies: number[];
  /** The sample behind each training row and copy. */
  readonly #sources: number[];
  readonly #values: Map<number, Value> = new Map();
  readonly #excluded: Map<number, number[]> = new Map();

  constructor(study: Study, split: Split) {
    this.#study = study;
    this.#split = split;
    const [training, { rows }] = [new Set(split.train), study.copies];
    this.#copies = range(rows.length).filter((copy) => training.has(rows[copy].row));
    this.#sources = [...split.train, ...this.#copies.map((copy) => rows[copy].row)];
  }

  #filter(node: number): [Filter, Record<string, unknown>] {
    const { step, ...settings } = this.#study.plan.nodes[node].step as Configured;
    return [stepNamed<Filter>(step), settings];
  }

  /** The places of the training rows that these filters leave, and of the copies that they add. */
  async kept(filters: number[]): Promise<number[]> {
    const { plan, target, copies } = this.#study;
    const originals = this.#split.train.length;
    for (const node of filters.filter((node) => !this.#excluded.has(node))) {
      const [{ parent, filters: earlier }, [{ name, exclude }, settings]] = [plan.nodes[node], this.#filter(node)];
      if (!exclude) continue;
      const rows = (await this.kept(earlier)).filter((row) => row < originals);
      const all = (await this.#value(parent as number)) as Table;
      const [input, test] = [rows, range(all.rows).slice(this.#sources.length)].map((side) => takeFrame(all, side));
      const places = await inStep(name, () => exclude(input, settings, this.#context(rows, earlier), test));
      this.#excluded.set(
        node,
        places.map((place) => this.#sources[rows[place]]),
      );
    }
    const excluded = new Set(filters.flatMap((node) => this.#excluded.get(node) ?? []));
    const keyOf = ({ row, turn }: Copy): string => `${row} ${turn}`;
    const added = new Set(
      filters.map((node) => this.#filter(node)).flatMap(([step, own]) => step.copies?.(target, own).map(keyOf) ?? []),
    );
    const isAsked = (row: number): boolean => added.has(keyOf(copies.rows[this.#copies[row - originals]]));
    return range(this.#sources.length).filter(
      (row) => !excluded.has(this.#sources[row]) && (row < originals || isAsked(row)),
    );
  }

  async features({ leaves, filters, estimators }: FeatureSet): Promise<Features> {
    const tables: Table[] = [];
    for (const leaf of leaves) tables.push((await this.#value(leaf)) as Table);
    const [all, rows] = [joinTables(tables), await this.kept(filters)];
    checkText(estimators[0].step, all);
    const patches = all.patches && { ...all.patches, of: all.patches.of.subarray(this.#sources.length) };
    const test = {
      ...all,
      patches,
      data: all.data.subarray(this.#sources.length * all.cols),
      rows: this.#split.test.length,
    };
    const branches = tables.map(({ cols, axis }) => ({ width: cols, isSpectrum: axis !== undefined }));
    return { train: trainingRows(all, rows), test, context: { ...this.#context(rows, filters), branches } };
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

  #context(rows: number[], filters: number[]): FitContext {
    const { groups, conditions, seed } = this.#study;
    const sources = rows.map((row) => this.#sources[row]);
    return {
      target: takeTarget(this.#target(filters), sources),
      groups: sources.map((source) => groups[source]),
      conditions: conditions && sources.map((source) => conditions[source]),
      seed,
      note: (text) => this.notes.add(text),
    };
  }

  /** With the training rows' labels as the first filter that changes any leaves them. */
  #target(filters: number[]): Target {
    const [{ target, seed }, { train }] = [this.#study, this.#split];
    const [step, settings] = filters.map((node) => this.#filter(node)).find(([{ relabel }]) => relabel) ?? [];
    const changed = step?.relabel?.(takeTarget(target, train), settings ?? {}, seed);
    if (!changed) return target;
    const values = target.values.slice();
    for (const [place, row] of train.entries()) values[row] = changed[place];
    return { ...target, values };
  }

  async #value(node: number): Promise<Value> {
    const value = this.#values.get(node) ?? (await this.#compute(node));
    this.#values.set(node, value);
    return value;
  }

  async #compute(node: number): Promise<Value> {
    const lacking = this.#study.lacking.get(node);
    if (lacking) raise(lacking);
    const [{ train, test }, table] = [this.#split, this.#study.tables.get(node)];
    const order = [...this.#sources, ...test];
    if (table && this.#copies.length === 0) return takeFrame(table, order);
    if (table) {
      const copies = takeFrame(this.#study.copies.tables.get(node) as Table, this.#copies);
      return stackRows([takeFrame(table, train), copies, takeFrame(table, test)]);
    }
    const { parent, step, filters } = this.#study.plan.nodes[node];
    const [input, rows] = [await this.#value(parent as number), await this.kept(filters)];
    const fitted = await fitStep(
      step as Configured,
      input.kind === 'table' ? trainingRows(input, rows) : input,
      this.#context(rows, filters),
    );
    this.fitted.set(node, fitted);
    const faults: RowFaults = new Map();
    const output = await applyStep(fitted, input, faults);
    for (const [row, fault] of faults) raise(faultAt(this.#study.places[order[row]], fault));
    return output;
  }
}

/** Where superpixels vote, each test row gets the mean scores of those in its own. */
function voted(scores: Float64Array, { patches, rows }: Table): Float64Array {
  if (!patches?.votes) return scores;
  const [of, cols] = [numbered(patches.of), scores.length / rows];
  return takeRows({ data: groupMeans(scores, Uint32Array.from(of), rows, cols), rows, cols }, of).data;
}

/** A failure is returned rather than thrown, so that it ends only its own recipe in a comparison. */
async function eachSet<Result>(
  fold: Fold,
  sets: FeatureSet[],
  work: (step: Estimator, features: Features, index: number) => Result,
): Promise<Attempt<Result>[]> {
  const results: Attempt<Result>[] = [];
  for (const [index, set] of sets.entries()) {
    if (isCancelled()) cancelled();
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
    step.sweep(train, test, chosen[index].estimators, context).map((scores) => voted(scores, test)),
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
  return eachMember(new Fold(task.study, task.split), task, (estimator, state, test) =>
    voted(estimator.score(test, state), test),
  );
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
  const screens = (node: number): boolean => !stepNamed<Filter>(study.plan.nodes[node].step?.step as string).thins;
  const kept = new Set(await fold.kept(members.flatMap(({ set }) => study.plan.sets[set].filters).filter(screens)));
  return {
    steps: fold.fitted,
    estimators,
    excluded: split.train.filter((_, place) => !kept.has(place)),
    notes: [...fold.notes],
  };
}
