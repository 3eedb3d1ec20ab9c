import { z } from 'zod';
import type { Dataset } from '../data/dataset.js';
import { encodeModel } from '../model/file.js';
import type { FittedNode, Scorer } from '../model/fitted.js';
import { Model } from '../model/model.js';
import { type Plan, withAncestors } from '../recipes/plan.js';
import type { Recipe } from '../recipes/recipe.js';
import { type RecipeSource, resolveRecipe, withBackbone } from '../recipes/resolve.js';
import { type ReportOption, reportOption } from '../report/option.js';
import { Workers } from '../runtime/workers.js';
import type { Fitted } from '../steps/apply.js';
import { checked } from '../support/checked.js';
import { valueOrRaise } from '../support/errors.js';
import { packageVersion } from '../support/package.js';
import { startStage } from '../support/progress.js';
import { counted, listed } from '../support/text.js';
import { backgroundOf } from './background.js';
import { domainsOf } from './domains.js';
import type { FittedMembers } from './fold.js';
import { type RunOptions, runOptions } from './options.js';
import { int8IfNoLoss } from './precision.js';
import { crossValidate, type Run, type Tuned, taskCount, tune } from './search.js';
import { setUp, trainingRows } from './setup.js';
import { describeScheme, finalSplit, type NestedSplit, outerSplits } from './splits.js';
import { summarize } from './validation.js';

export interface TrainOptions extends RunOptions {
  /** `auto` by default. */
  recipe?: RecipeSource;
  /** `false` skips the outer estimate; tuning and calibration still use held-out rows. */
  validate?: boolean;
  /** Runs a ResNet in 8-bit integers, if that validates as well on this data. */
  int8?: boolean;
  report?: ReportOption;
}

const trainOptions = z.strictObject({
  ...runOptions,
  recipe: z.custom<RecipeSource>().default('auto'),
  validate: z.boolean().default(true),
  int8: z.boolean().default(false),
  report: reportOption,
});

export function train(data: Dataset, options: TrainOptions = {}): Promise<Model> {
  return trainAndKeep(data, options);
}

/** `keep` gets the model before its report is made, so that a report that fails or is interrupted cannot lose it. */
export async function trainAndKeep(
  dataset: Dataset,
  options: TrainOptions,
  keep?: (model: Model) => Promise<void>,
): Promise<Model> {
  const given = checked(trainOptions, options, 'INVALID_OPTION', 'options');
  const { recipe: source, backbone, folds, threads, onProgress, signal, report } = given;
  const notes = new Set<string>();
  const workers = new Workers(threads, signal);
  let model: Model | undefined;
  try {
    await workers.runOn(given.device);
    const recipesFor = (data: Dataset): Recipe[] => withBackbone([resolveRecipe(source, data)], backbone);
    const { data, target, recipes } = await trainingRows(dataset, recipesFor, { ...given, workers, notes });
    if (given.int8) recipes[0] = await int8IfNoLoss(dataset, recipes[0], z.object(runOptions).parse(given), notes);
    const { study, design, shared } = await setUp(data, recipes, { ...given, target, workers, notes });
    const { whyNoEstimate } = data.grouping ?? {};
    if (given.validate && whyNoEstimate) notes.add(`not validated: ${whyNoEstimate}`);
    const validate = given.validate && !whyNoEstimate;
    const [whole, outer] = [finalSplit(design), validate ? outerSplits(design, folds) : []];
    const run = {
      study,
      workers,
      advance: startStage(onProgress, validate ? 'tuning and validating' : 'tuning', taskCount([whole, ...outer])),
    };
    const [final, heldOut] = await Promise.all([
      fitFinal(run, whole, data.specimens),
      validate ? crossValidate(run, outer, data.specimens) : undefined,
    ]);

    const { values, ...outcome } = target;
    const used = withAncestors(
      study.plan,
      final.members.flatMap(({ set }) => study.plan.sets[set].leaves),
    );
    const scorer = assemble(
      study.plan,
      used,
      final,
      new Map([...shared.fitted, ...final.steps]),
      target.classes.length,
    );
    const domains = await domainsOf(run, data, whole, { scorer, used, notes });
    const file = encodeModel({
      createdBy: packageVersion(),
      recipe: chosenRecipe(study.plan, final),
      inputs: data.inputs.filter(({ name }) => scorer.nodes.some((node) => 'input' in node && node.input === name)),
      roles: data.roles,
      outcome,
      ...final.calibration,
      validation: heldOut
        ? summarize(valueOrRaise(heldOut[0]), design, describeScheme(outer, design), outer.length)
        : null,
      ...scorer,
      domains,
      background: backgroundOf(study, data, used, final.excluded),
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
    model = new Model(file, 'the model', threads, [...notes]);
    await model.open.workers.runOn(given.device);
    await keep?.(model);
    if (report !== undefined) {
      const { reportTraining } = await import('../report/reports.js');
      const tested = heldOut && valueOrRaise(heldOut[0]);
      const training = { data, study, outer, heldOut: tested, excluded, notes: model.notes, seed: given.seed };
      await reportTraining(report, { ...model.open, workers }, training, onProgress);
    }
    return model;
  } catch (error) {
    await model?.close();
    throw error;
  } finally {
    await workers.abandon();
  }
}

async function fitFinal(run: Run, split: NestedSplit, specimens?: number[]): Promise<Tuned & FittedMembers> {
  const tuned = valueOrRaise((await tune(run, split, specimens))[0]);
  const fitted = await run.workers
    .run('fitMembers', { study: run.study, split, members: tuned.members })
    .finally(run.advance);
  return { ...tuned, ...fitted };
}

function chosenRecipe({ sets, recipes: [recipe] }: Plan, { members }: Tuned): Recipe {
  const blend = members.map(({ set, estimator, weight }) => ({
    weight,
    branches: sets[set].branches,
    estimator: sets[set].estimators[estimator],
  }));
  const [{ branches, estimator }] = blend;
  return 'blend' in recipe ? { name: recipe.name, blend } : { name: recipe.name, branches, estimator };
}

/** `used`, the part of the plan that the chosen members need, with its fitted states. */
function assemble(
  plan: Plan,
  used: number[],
  { members: chosen, estimators }: Tuned & FittedMembers,
  fitted: Map<number, Fitted>,
  classes: number,
): Scorer {
  const nodes = used.map((node): FittedNode => {
    const { input, parent } = plan.nodes[node];
    return parent === undefined ? { input } : { parent: used.indexOf(parent), ...(fitted.get(node) as Fitted) };
  });
  const members = chosen.map(({ set, weight, sharpness }, index) => ({
    leaves: plan.sets[set].leaves.map((leaf) => used.indexOf(leaf)),
    estimator: estimators[index],
    weight,
    sharpness,
  }));
  return { nodes, members, classes };
}
