// From a dataset and recipes to what folds need: a checked target, a plan, the shared tables and the groups.
import type { PixelOptions } from '../cube/pixel-dataset.js';
import { Dataset } from '../data/dataset.js';
import type { Table } from '../data/frame.js';
import { isPainted } from '../data/samples.js';
import type { Target } from '../data/target.js';
import { type FeatureSet, type Plan, planRecipes, withAncestors } from '../recipes/plan.js';
import { isSearch, type Recipe, usesSuperpixels } from '../recipes/recipe.js';
import type { Workers } from '../runtime/workers.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { attempt, type Fault, fail, raise } from '../support/errors.js';
import { placesByKey } from '../support/lists.js';
import type { OnProgress } from '../support/progress.js';
import { counted } from '../support/text.js';
import { featureCache } from './feature-cache.js';
import type { Study } from './fold.js';
import { runSharedSteps, type SharedResults } from './shared-steps.js';
import type { Design } from './splits.js';

const FEWEST_ROWS = 10;
const MOST_ROWS = 50_000;

/** The rows to learn from, which may be the pixels of the given ones, with their target and the recipes made for them. */
export async function trainingRows(
  given: Dataset,
  recipesFor: (data: Dataset, notes: Set<string>) => Recipe[],
  setting: PixelOptions & Pick<Setting, 'workers' | 'notes'>,
): Promise<{ data: Dataset; target: Target; recipes: Recipe[] }> {
  if (!(given instanceof Dataset)) fail('INVALID_INPUT', 'expected a Dataset, from readDataset or createDataset');
  const { workers, notes } = setting;
  let data = given;
  if (isPainted(given.samples) || (given.target && recipesFor(given, new Set()).some(usesSuperpixels))) {
    const groups = given.target && (await groupsFor(given, () => [], { workers, notes, target: given.target }));
    data = await (await import('../cube/pixel-dataset.js')).pixelDataset(given, groups, workers, setting, notes);
  }
  return { data, target: trainingTarget(data, notes), recipes: recipesFor(data, notes) };
}

/** The dataset's target without classes that have no rows. Fails if there is nothing to learn. */
function trainingTarget(data: Dataset, notes: Set<string>): Target {
  const target = data.target ?? fail('BAD_TARGET', 'the dataset has no target; read or create it with "target"');
  const { name, classes, values } = target;
  if (data.size < FEWEST_ROWS)
    fail(
      'TOO_FEW_ROWS',
      `too few rows to train: there are ${data.size} with a value of "${name}", and at least ${FEWEST_ROWS} are needed; add samples`,
    );
  if (data.size > MOST_ROWS)
    fail(
      'INVALID_INPUT',
      `training takes at most ${MOST_ROWS} rows, and there are ${data.size}; average replicates, or choose rows with --where`,
    );
  if (values.every((value) => value === values[0])) {
    fail(
      'BAD_TARGET',
      `"${name}" has a single ${target.task === 'classify' ? 'class' : 'value'}, "${classes[values[0]] ?? values[0]}", so there is nothing to learn; add samples that differ`,
    );
  }
  const used = classes.filter((_, place) => values.includes(place));
  if (used.length === classes.length) return target;
  notes.add(
    `${counted(classes.length - used.length, 'class has', 'classes have')} no rows and will never be predicted: ${classes.filter((label) => !used.includes(label)).join(', ')}`,
  );
  return { ...target, classes: used, values: values.map((place) => used.indexOf(classes[place])) };
}

type Grouping = Pick<Design, 'groups' | 'caveat' | 'unit'>;

export interface Setting {
  target: Target;
  seed: number;
  workers: Workers;
  notes: Set<string>;
  cache: boolean;
  /** The one that the user named. */
  backbone?: string;
  onProgress?: OnProgress;
  signal?: AbortSignal;
  /** Instead of the dataset's groups, or those found in it. */
  groups?: number[];
}

export async function setUp(
  data: Dataset,
  recipes: Recipe[],
  setting: Setting,
): Promise<{ study: Study; design: Design; shared: SharedResults }> {
  const { target, seed, notes } = setting;
  const { plan, lacking } = await preparedPlan(data, recipes, setting);
  const shared = await runSharedSteps(plan, data.samples, {
    ...setting,
    lacking,
    cache: setting.cache ? featureCache() : undefined,
  });
  const unused = data.inputs.filter(({ name }) => !plan.nodes.some(({ input }) => input === name));
  if (unused.length > 0) notes.add(`not used by the recipe: ${unused.map(({ name }) => `input "${name}"`).join(', ')}`);
  const featuresOf = (input: string): Table[] =>
    [...shared.tables].flatMap(([node, table]) => (plan.nodes[node].input === input ? table : [])).slice(0, 1);
  const { groups, caveat, unit }: Grouping = setting.groups
    ? { groups: setting.groups }
    : await groupsFor(data, featuresOf, setting);
  const caveats = [caveat, circularGrade(data, plan)].filter(Boolean);
  return {
    study: {
      plan,
      lacking,
      tables: shared.tables,
      copies: shared.copies,
      target,
      groups,
      conditions: data.conditions,
      seed,
      places: data.ids.map((_, row) => data.samples.placeOf(row)),
    },
    design: { target, groups, seed, unit, caveat: caveats.join('; and ') || undefined },
    shared,
  };
}

function circularGrade({ roles }: Dataset, { nodes }: Plan): string | undefined {
  const terms = roles.grading?.terms
    ?.map(({ column }) => column)
    .filter((name) => /red|colou?r|circ|round/i.test(name));
  if (!terms?.length || !nodes.some(({ step }) => step?.step === 'shape')) return undefined;
  return `the grade is partly made of ${terms.join(' and ')}, which the model measures in the photo, so part of this is only arithmetic`;
}

/**
 * Fetches what the steps need. Where weights that the user did not name cannot be had, a search does without them,
 * and in a comparison only the recipes that need them fail: `lacking` has the reason for each such node.
 */
async function preparedPlan(
  data: Dataset,
  recipes: Recipe[],
  setting: Setting,
): Promise<{ plan: Plan; lacking: Map<number, Fault> }> {
  const { target, backbone, notes, onProgress, signal } = setting;
  const plan = planRecipes(recipes, data.inputs, target.task);
  const lacking = new Map<number, Fault>();
  for (const nodes of placesByKey(plan.nodes.map(({ step }) => JSON.stringify(step)))) {
    const { step } = plan.nodes[nodes[0]];
    const result = await attempt(() => step && stepNamed<Transform>(step.step).prepare?.(step, onProgress, signal));
    if (!('fault' in result)) continue;
    if (result.fault.code !== 'WEIGHTS_UNAVAILABLE' || backbone) raise(result.fault);
    for (const node of nodes) lacking.set(node, result.fault);
  }
  const reasonFor = ({ leaves }: FeatureSet): Fault | undefined =>
    withAncestors(plan, leaves)
      .map((node) => lacking.get(node))
      .find(Boolean);
  const sets = recipes.flatMap((whole, recipe) => {
    const own = plan.sets.filter((set) => set.recipe === recipe);
    const [able, reason] = [own.filter((set) => !reasonFor(set)), own.map(reasonFor).find(Boolean)];
    if (reason && isSearch(whole) && able.length > 0) {
      notes.add(`the search left out CNN features: ${reason.message}`);
      return able;
    }
    return reason && recipes.length === 1 ? raise(reason) : own;
  });
  return { plan: { ...plan, sets }, lacking };
}

/** Replicates are looked for in every numeric input and in the features of the photos in use. */
async function groupsFor(
  data: Dataset,
  featuresOf: (input: string) => Table[],
  { target, workers, notes }: Pick<Setting, 'target' | 'workers' | 'notes'>,
): Promise<Grouping> {
  const { groups, specimens, grouping } = data;
  if (groups && grouping) return { groups, ...grouping };
  if (groups && data.roles.group?.length === 0) return { groups: specimens ?? groups };
  const { ids, inputs, columns } = data.samples;
  const views = inputs.flatMap(({ spec, frame }) => (frame.kind === 'table' ? frame : featuresOf(spec.name)));
  const others = columns.filter(({ name }) => name !== target.name).map(({ name, texts }) => ({ name, texts }));
  const found = await workers.run('findGroups', {
    ids,
    named: groups,
    specimens,
    tables: views,
    columns: others,
    target,
  });
  for (const note of found.notes) notes.add(note);
  return found;
}
