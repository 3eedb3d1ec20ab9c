import { z } from 'zod';
import { BACKBONE_NAMES } from '../backbones/catalogue.js';
import type { Dataset } from '../data/dataset.js';
import { encodeModel } from '../model/file.js';
import type { FittedNode, Scorer } from '../model/fitted.js';
import { Model } from '../model/model.js';
import { type Plan, planRecipe, withAncestors } from '../recipes/plan.js';
import { type RecipeSource, resolveRecipe, withBackbone } from '../recipes/resolve.js';
import { threadsOption, Workers } from '../runtime/workers.js';
import type { Fitted } from '../steps/apply.js';
import { checked } from '../support/checked.js';
import { packageVersion } from '../support/package.js';
import { type OnProgress, progressOption, startStage } from '../support/progress.js';
import { counted, listed } from '../support/text.js';
import { nestedSplits, outOfFold, type Tuned, taskCount, tune } from './search.js';
import { runSharedSteps } from './shared-steps.js';
import { groupsFor, prepareSteps, trainingTarget } from './study.js';
import { summarize } from './validation.js';

export interface TrainOptions {
  recipe?: RecipeSource;
  /** Replaces the backbone of every `embed` step. */
  backbone?: string;
  /** `false` skips the outer estimate; tuning and calibration still use held-out rows. */
  validate?: boolean;
  /** Of the outer estimate. */
  folds?: number;
  seed?: number;
  /** The whole thread budget; every core by default. It does not change the model. */
  threads?: number;
  onProgress?: OnProgress;
}

const trainOptions = z.strictObject({
  recipe: z.custom<RecipeSource>().optional(),
  backbone: z.enum(BACKBONE_NAMES).optional(),
  validate: z.boolean().default(true),
  folds: z.int().min(2).max(100).default(5),
  seed: z.int().default(0),
  threads: threadsOption,
  onProgress: progressOption,
});

export async function train(data: Dataset, options: TrainOptions = {}): Promise<Model> {
  const {
    recipe: source,
    backbone,
    validate,
    folds,
    seed,
    threads,
    onProgress,
  } = checked(trainOptions, options, 'INVALID_OPTION', 'options');
  const notes = new Set<string>();
  const target = trainingTarget(data, notes);
  const named = await resolveRecipe(source ?? 'spectrum-svm');
  const recipe = backbone ? withBackbone(named, backbone) : named;
  const plan = planRecipe(recipe, data.inputs);
  const workers = new Workers(threads);
  try {
    await prepareSteps(plan, onProgress);
    const shared = await runSharedSteps(plan, data.samples, target, workers, notes, onProgress);
    const groups = await groupsFor(data, target, plan, shared, workers, notes);
    const study = { plan, tables: shared.tables, target, seed };
    const splits = nestedSplits(study, groups, validate ? folds : 0);
    const advance = startStage(onProgress, validate ? 'tuning and validating' : 'tuning', taskCount(splits));
    const [final, ...outer] = await Promise.all(splits.map((split) => tune(study, split, workers, advance)));

    const { values, ...outcome } = target;
    const classes = target.classes.length;
    const scorer = assemble(plan, final, new Map([...shared.fitted, ...final.steps]), classes);
    const [{ set, estimator }] = final.candidates;
    const file = encodeModel({
      createdBy: packageVersion(),
      recipe: { name: recipe.name, branches: plan.sets[set].branches, estimator: plan.sets[set].estimators[estimator] },
      inputs: data.inputs.filter(({ name }) => scorer.nodes.some((node) => 'input' in node && node.input === name)),
      roles: data.roles,
      outcome,
      margin: final.choice.margin,
      validation: validate
        ? summarize(outOfFold(splits.slice(1), outer, classes), target, groups, outer.length, seed)
        : null,
      ...scorer,
    });
    for (const note of final.notes) notes.add(note);
    const { excluded } = final;
    if (excluded.length > 0)
      notes.add(
        `screened ${counted(excluded.length, 'row')} out of training: ${listed(
          excluded.map((row) => data.ids[row]),
          50,
        )}`,
      );
    return new Model(file, 'the model', threads, [...notes]);
  } finally {
    await workers.abandon();
  }
}

/** The part of the plan that the chosen members use, with its fitted states. */
function assemble(
  plan: Plan,
  { candidates, choice, estimators }: Tuned,
  fitted: Map<number, Fitted>,
  classes: number,
): Scorer {
  const used = withAncestors(
    plan,
    candidates.flatMap(({ set }) => plan.sets[set].leaves),
  );
  const nodes = used.map((node): FittedNode => {
    const { input, parent } = plan.nodes[node];
    return parent === undefined ? { input } : { parent: used.indexOf(parent), ...(fitted.get(node) as Fitted) };
  });
  const members = choice.members.map(({ weight, sharpness }, index) => ({
    leaves: plan.sets[candidates[index].set].leaves.map((leaf) => used.indexOf(leaf)),
    estimator: estimators[index],
    weight,
    sharpness,
  }));
  return { nodes, members, classes };
}
