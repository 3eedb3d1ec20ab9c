// A recipe's grid as a tree of steps, in which candidates that start alike share their first nodes.
import { findInput, type InputSpec } from '../data/inputs.js';
import type { Configured } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import { fail } from '../support/errors.js';
import { combinations } from '../support/lists.js';
import { listed } from '../support/text.js';
import { type Branch, checkFlow, expandStep, type Recipe } from './recipe.js';

export interface PlanNode {
  input: string;
  /** Both absent on the node that stands for the input itself. */
  parent?: number;
  step?: Configured;
  /** Filter nodes whose rows this node's fit leaves out. Filters hang off the tree: no data flows through them. */
  filters: number[];
  /** Whether its output is the same in every fold, and so computed once. */
  shared: boolean;
}

/** One choice of branch settings, and the estimator settings to try on it. */
export interface FeatureSet {
  branches: Branch[];
  leaves: number[];
  filters: number[];
  estimators: Configured[];
}

export interface Plan {
  /** Parents come before their children. */
  nodes: PlanNode[];
  sets: FeatureSet[];
}

export interface Candidate {
  set: number;
  estimator: number;
}

export function candidatesOf({ sets }: Plan): Candidate[] {
  return sets.flatMap(({ estimators }, set) => estimators.map((_, estimator) => ({ set, estimator })));
}

/** `nodes` and all that lead to them, in order. */
export function withAncestors(plan: Plan, nodes: readonly number[]): number[] {
  const found = new Set(nodes);
  for (const node of found) found.add(plan.nodes[node].parent ?? node);
  return [...found].sort((a, b) => a - b);
}

export function planRecipe(recipe: Recipe, inputs: readonly InputSpec[]): Plan {
  const nodes: PlanNode[] = [];
  const known = new Map<string, number>();
  const add = (node: PlanNode): number => {
    const key = JSON.stringify(node);
    if (!known.has(key)) known.set(key, nodes.push(node) - 1);
    return known.get(key) as number;
  };
  const addBranch = ({ input, steps }: Branch): { leaf: number; filters: number[] } => {
    let leaf = add({ input, filters: [], shared: true });
    let filters: number[] = [];
    for (const step of steps) {
      const { role } = stepNamed(step.step);
      const node = add({
        input,
        parent: leaf,
        step,
        filters: role === 'fixed' ? [] : filters,
        shared: role === 'fixed' && nodes[leaf].shared,
      });
      if (role === 'filter') filters = [...filters, node];
      else leaf = node;
    }
    return { leaf, filters };
  };

  const estimators = expandStep(recipe.estimator, 'estimator', true);
  const choices = recipe.branches.map((branch) => {
    const { name: input, kind } = inputFor(branch, recipe, inputs);
    checkFlow(branch, kind === 'photo' ? 'photos' : 'table');
    return combinations(branch.steps.map((step) => expandStep(step, input))).map((steps) => ({ input, steps }));
  });
  const sets = combinations(choices).map((branches) => {
    const ends = branches.map(addBranch);
    return {
      branches,
      leaves: ends.map(({ leaf }) => leaf),
      filters: ends.flatMap(({ filters }) => filters),
      estimators,
    };
  });
  return { nodes, sets };
}

function inputFor({ input }: Branch, recipe: Recipe, inputs: readonly InputSpec[]): InputSpec {
  const has = listed(inputs.map(({ name, kind }) => `"${name}" (${kind})`));
  const remedy = 'add that input to the data, or choose or edit a recipe to name one of those';
  return (
    findInput(inputs, input) ??
    fail(
      'MISSING_INPUT',
      `${recipe.name ?? 'the recipe'} needs one input "${input}", and the data has ${has}; ${remedy}`,
    )
  );
}
