import type { z } from 'zod';
import type { Image } from '../backbones/session.js';
import type { Patches } from '../data/cube/source.js';
import type { Photos, Table } from '../data/frame.js';
import type { Target, Task } from '../data/target.js';
import type { Subject } from '../kernels/photos.js';
import { shielded } from '../native/exit-guard.js';
import { cancelled, isCancelled } from '../support/cancel.js';
import { type Fault, fail, faultOf, SpectrogradeError } from '../support/errors.js';
import type { OnProgress } from '../support/progress.js';

/** Rows too large to hold together: each is made when the next step asks for it, and never leaves its worker. */
export interface Lazy<Kind, Row> {
  kind: Kind;
  rows: number;
  /** An image comes at the `size` that its reader asks for, unless the recipe fixes one. */
  load(row: number, size?: number): Promise<Row>;
}

/** What flows between steps. */
export interface Values {
  table: Table;
  photos: Photos;
  subjects: Lazy<'subjects', Subject>;
  images: Lazy<'images', Image>;
}

export type ValueKind = keyof Values;
export type Value = Values[ValueKind];

/** Rows that could not be computed, with the first reason for each. They go on as NaN, so the others are unaffected. */
export type RowFaults = Map<number, Fault>;

export interface FitContext {
  target: Target;
  /** Each row's group. */
  groups: number[];
  /** Each row's condition, if a column names them. */
  conditions?: number[];
  /** For an estimator: how its columns divide among the recipe's branches. */
  branches?: { width: number; isSpectrum: boolean }[];
  seed: number;
  /** Tells the user something about the fit. */
  note(text: string): void;
}

interface Named<Schema extends z.ZodObject> {
  name: string;
  /** Strict, and of scalars only, since a recipe reads a list as a grid. */
  settings: Schema;
  /** The grid, simplest first, for a setting that has no good default and that the recipe leaves out. */
  tuned?: Record<string, readonly number[]>;
  /** The one task that it suits, if not both. */
  only?: Task;
  /** Whether it understands text columns, which other steps would mistake for numbers. */
  takesText?: boolean;
}

/** Changes samples. Its state is typed arrays and JSON, and holds everything that `apply` needs. */
export interface Transform<
  Schema extends z.ZodObject = z.ZodObject,
  State = unknown,
  In extends ValueKind = ValueKind,
  Out extends ValueKind = ValueKind,
> extends Named<Schema> {
  /**
   * `learned`: fitted in every fold. `fixed`: looks at neither the target nor the values of a table, so it is fitted
   * once and each sample passes through it once.
   */
  role: 'fixed' | 'learned';
  takes: In;
  gives: Out;
  fit(input: Values[In], settings: z.output<Schema>, context: FitContext): State | Promise<State>;
  apply(input: Values[In], state: State, faults: RowFaults): Values[Out] | Promise<Values[Out]>;
  /** A state that gives only the `wanted` columns (all, if absent), and the columns that it then needs (likewise). */
  narrow?(state: State, wanted: ReadonlySet<string> | undefined): { state: State; needs?: string[] };
  /** For a linear filter: how many columns away one column can have an effect. */
  reach?(state: State): number;
  /** Fetches what the step needs, on the main thread. It is given the settings in training and the state in scoring. */
  prepare?(step: z.output<Schema> | State, onProgress?: OnProgress, signal?: AbortSignal): Promise<void>;
  /** Fields of the state that only refuse samples, and so do not tell one cached feature from another. */
  checks?: string[];
  /** Why a row comes out as NaN. */
  whyNotFinite?: string;
}

/** A training row again, with its photos turned in one of seven ways. */
export interface Copy {
  row: number;
  turn: number;
}

/** Leaves out, adds or relabels training rows. It has no part in scoring. */
export interface Filter<Schema extends z.ZodObject = z.ZodObject> extends Named<Schema> {
  role: 'filter';
  /** Whether the rows that it leaves out are sound ones, which need not be listed. */
  thins?: boolean;
  /** `test` has the rows on the other side of the split, without their targets. */
  exclude?(input: Table, settings: z.output<Schema>, context: FitContext, test?: Table): number[];
  /** Each is made once, and is trained on only where its original is. */
  copies?(target: Target, settings: z.output<Schema>): Copy[];
  relabel?(target: Target, settings: z.output<Schema>, seed: number): Float64Array;
}

/** Scores are the predicted number, or one for each class with the largest for the likeliest. */
export interface Estimator<Schema extends z.ZodObject = z.ZodObject, State = unknown> extends Named<Schema> {
  role: 'estimator';
  fit(input: Table, settings: z.output<Schema>, context: FitContext): State;
  score(input: Table, state: State): Float64Array;
  /** What `fit` then `score` would give on `test` for each setting of a grid, with work shared between them. */
  sweep(input: Table, test: Table, grid: z.output<Schema>[], context: FitContext): Float64Array[];
}

export type Step = Transform | Filter | Estimator;

export function transform<Schema extends z.ZodObject, State, In extends ValueKind, Out extends ValueKind>(
  step: Transform<Schema, State, In, Out>,
): Transform {
  return step as unknown as Transform;
}

export function filter<Schema extends z.ZodObject>(step: Filter<Schema>): Filter {
  return step as Filter;
}

export function estimator<Schema extends z.ZodObject, State>(step: Estimator<Schema, State>): Estimator {
  return step as Estimator;
}

/** For an estimator whose settings have no work to share. */
export function withSeparateFits<Schema extends z.ZodObject, State>(
  step: Omit<Estimator<Schema, State>, 'sweep'>,
): Estimator<Schema, State> {
  return {
    ...step,
    sweep: (input, test, grid, context) => grid.map((settings) => step.score(test, step.fit(input, settings, context))),
  };
}

export function axisOf({ axis }: Table): number[] {
  return axis ?? fail('INVALID_RECIPE', 'it needs a spectrum, and its input has no axis');
}

export function patchesOf({ patches }: Table): Patches {
  return patches ?? fail('INVALID_RECIPE', 'it needs the pixels of a cube, with a "superpixels" step before it');
}

/** A table's values from one row at a time. A row that fails with one of our errors is recorded and left NaN. */
export async function rowByRow(
  rows: number,
  cols: number,
  faults: RowFaults,
  compute: (row: number) => Promise<ArrayLike<number>>,
): Promise<Float64Array> {
  const data = new Float64Array(rows * cols).fill(Number.NaN);
  for (let row = 0; row < rows; row++) {
    if (isCancelled()) cancelled();
    if (faults.has(row)) continue;
    try {
      data.set(await shielded(() => compute(row)), row * cols);
    } catch (error) {
      if (!(error instanceof SpectrogradeError)) throw error;
      faults.set(row, faultOf(error));
    }
  }
  return data;
}
