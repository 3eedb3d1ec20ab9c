// A recipe's grid as a tree of steps, in which candidates that start alike share their first nodes.
import { findInput, type InputSpec, USUAL_NAME } from '../data/inputs.js';
import type { Task } from '../data/target.js';
import type { Configured } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import { fail } from '../support/errors.js';
import { combinations } from '../support/lists.js';
import { listed } from '../support/text.js';
import { type Branch, checkFlow, expandStep, isSearch, type Pipeline, pipelinesOf, type Recipe } from './recipe.js';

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
  /** Its places among the recipes planned together, and among that recipe's pipelines. */
  recipe: number;
  pipeline: number;
  branches: Branch[];
  leaves: number[];
  filters: number[];
  estimators: Configured[];
}

export interface Plan {
  recipes: Recipe[];
  /** Parents come before their children. */
  nodes: PlanNode[];
  sets: FeatureSet[];
}

export interface Candidate {
  set: number;
  estimator: number;
}

export function candidatesOf({ sets }: Plan, recipe: number): Candidate[] {
  return sets.flatMap((own, set) =>
    own.recipe === recipe ? own.estimators.map((_, estimator) => ({ set, estimator })) : [],
  );
}

/** `nodes` and all that lead to them, in order. */
export function withAncestors(plan: Plan, nodes: readonly number[]): number[] {
  const found = new Set(nodes);
  for (const node of found) found.add(plan.nodes[node].parent ?? node);
  return [...found].sort((a, b) => a - b);
}

export function planRecipes(recipes: Recipe[], inputs: readonly InputSpec[], task: Task): Plan {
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

  const sets = recipes.flatMap((whole, recipe) =>
    suitedPipelines(whole, task).flatMap(([pipeline, { branches, estimator }]) => {
      const estimators = expandStep(estimator, 'estimator', true);
      const choices = branches.map((branch) => {
        const { name: input, kind } = inputFor(branch, whole, inputs);
        checkFlow(branch, kind === 'photo' ? 'photos' : 'table');
        return combinations(branch.steps.map((step) => expandStep(step, input))).map((steps) => ({ input, steps }));
      });
      return combinations(choices).map((branches): FeatureSet => {
        const ends = branches.map(addBranch);
        return {
          recipe,
          pipeline,
          branches,
          estimators,
          leaves: ends.map(({ leaf }) => leaf),
          filters: ends.flatMap(({ filters }) => filters),
        };
      });
    }),
  );
  return { recipes, nodes, sets };
}

/** A search may list members for both tasks, and passes over those for the other. Elsewhere one is an error. */
function suitedPipelines(recipe: Recipe, task: Task): [number, Pipeline][] {
  const misfit = ({ branches, estimator }: Pipeline): string | undefined =>
    [...branches.flatMap(({ steps }) => steps), estimator].find(({ step }) => (stepNamed(step).only ?? task) !== task)
      ?.step;
  const all = pipelinesOf(recipe);
  const suited = [...all.entries()].filter(([, pipeline]) => !misfit(pipeline));
  if (suited.length === all.length || (suited.length > 0 && isSearch(recipe))) return suited;
  const problem =
    task === 'regress'
      ? 'classes, and the target is numbers; make grades of it with --cut'
      : 'numbers, and the target is classes; pass --task regress if it is numeric';
  return fail(
    'INVALID_RECIPE',
    `the step "${all.map(misfit).find(Boolean)}" of ${recipe.name ?? 'the recipe'} needs ${problem}, or choose another recipe`,
  );
}

/** Any one input that is not a photo can stand as the `sensor`. */
export function branchInput(inputs: readonly InputSpec[], name: string): InputSpec | undefined {
  const others = inputs.filter(({ kind }) => kind !== 'photo');
  return findInput(inputs, name) ?? (name === USUAL_NAME.features && others.length === 1 ? others[0] : undefined);
}

function inputFor({ input }: Branch, recipe: Recipe, inputs: readonly InputSpec[]): InputSpec {
  const has = listed(inputs.map(({ name, kind }) => `"${name}" (${kind})`));
  const how = input === USUAL_NAME.features ? ' (name its columns with --features)' : '';
  const remedy = `add that input to the data${how}, or choose or edit a recipe to name one of those`;
  return (
    branchInput(inputs, input) ??
    fail(
      'MISSING_INPUT',
      `${recipe.name ?? 'the recipe'} needs one input "${input}", and the data has ${has}; ${remedy}`,
    )
  );
}
