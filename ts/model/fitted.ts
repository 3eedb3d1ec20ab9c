import type { InputSpec } from '../data/inputs.js';
import type { ColumnRoles } from '../data/options.js';
import type { Outcome } from '../data/target.js';
import type { Recipe } from '../recipes/recipe.js';
import type { Workers } from '../runtime/workers.js';
import type { Fitted } from '../steps/apply.js';
import type { Validation } from '../training/validation.js';
import type { Transfer } from '../transfer/transfer.js';
import type { Calibration } from '../trust/conformal.js';
import type { Domain } from '../trust/domain.js';

/** An input by name, or a fitted step on an earlier node. */
export type FittedNode = { input: string } | (Fitted & { parent: number });

export interface Member {
  /** The nodes whose columns, side by side, the estimator reads. */
  leaves: number[];
  estimator: Fitted;
  /** Its share of the answer. */
  weight: number;
  /** The factor on class scores that makes their softmax a calibrated probability. */
  sharpness: number;
}

/** Everything that scoring runs. */
export interface Scorer {
  nodes: FittedNode[];
  members: Member[];
  /** 0 for numbers. */
  classes: number;
  /** What outliers are found by. The first release's files have none. */
  domains?: Domain[];
}

/** Some training rows at one node. An input's columns are named by its spec. */
export interface BackgroundTable {
  node: number;
  data: Float64Array;
  names?: string[];
}

/** What a model file holds. */
export interface ModelContent extends Scorer, Calibration {
  createdBy: string;
  /** With the settings that tuning chose. */
  recipe: Recipe;
  inputs: InputSpec[];
  roles: ColumnRoles;
  outcome: Outcome;
  validation: Validation | null;
  /** What explanations compare a sample with. The first release's files have none. */
  background?: BackgroundTable[];
  /** How it was carried to other instruments, in order. */
  transfers?: Transfer[];
}

/** A model with the workers that run it. */
export interface OpenModel {
  content: ModelContent;
  /** In shared memory. */
  file: Uint8Array;
  checksum: string;
  workers: Workers;
  /** Rows to a scoring task. */
  batchRows: number;
}
