import { z } from 'zod';
import type { Dataset } from '../data/dataset.js';
import type { Recipe } from '../recipes/recipe.js';
import { type RecipeSource, resolveRecipe, withBackbone } from '../recipes/resolve.js';
import { STUDIES, type StudyName, studyRecipes } from '../recipes/studies.js';
import { type ReportOption, reportOption } from '../report/option.js';
import { Workers } from '../runtime/workers.js';
import { checked } from '../support/checked.js';
import { fail, valueOrRaise } from '../support/errors.js';
import { range, sum } from '../support/lists.js';
import { startStage } from '../support/progress.js';
import { figureOf } from './metrics.js';
import { type RunOptions, runOptions } from './options.js';
import { holm, signFlipTest } from './paired-test.js';
import { protocolSplits } from './protocols.js';
import { crossValidate, taskCount } from './search.js';
import { setUp, trainingRows } from './setup.js';
import { describeScheme, outerSplits } from './splits.js';
import { lossesOf, summarize, type Validation } from './validation.js';

export interface CompareOptions extends RunOptions {
  recipes?: RecipeSource[];
  /** A paper's grid of recipes, after any in `recipes`. */
  study?: StudyName;
  /** `paper` validates as the study's paper did. It ignores groups, so its figures may be too good. */
  protocol?: 'nested' | 'paper';
  report?: ReportOption;
}

export interface Compared {
  name: string;
  validation: Validation;
  /** Its accuracy or RMSE less the best recipe's. */
  difference: number;
  /** Of a paired test that it is as good as the best, alone and adjusted for all the tests. Null for the best. */
  p: number | null;
  pAdjusted: number | null;
}

export interface Comparison {
  protocol: 'nested' | 'paper';
  scheme: string;
  /** Best first. */
  results: Compared[];
  /** Recipes that could not be fitted to this data. */
  failed: { name: string; error: string }[];
  notes: string[];
}

const compareOptions = z.strictObject({
  ...runOptions,
  recipes: z.array(z.custom<RecipeSource>()).max(200).default([]),
  study: z.enum(Object.keys(STUDIES) as StudyName[]).optional(),
  protocol: z.enum(['nested', 'paper']).default('nested'),
  report: reportOption,
});

/** Every recipe is tuned and tested on the same folds. */
export async function compare(dataset: Dataset, options: CompareOptions): Promise<Comparison> {
  const given = checked(compareOptions, options, 'INVALID_OPTION', 'options');
  const { recipes: sources, study: studyName, protocol, backbone, folds, seed, threads, onProgress, signal } = given;
  if (sources.length === 0 && !studyName)
    fail('INVALID_OPTION', 'there is nothing to compare; give recipes, or a study');
  const paper =
    protocol === 'paper'
      ? STUDIES[studyName ?? fail('INVALID_OPTION', 'the protocol "paper" needs a study')].protocol
      : undefined;
  const notes = new Set<string>();
  const recipesFor = (data: Dataset, notes: Set<string>): Recipe[] => {
    const occasion = { inputs: data.inputs, task: data.target?.task, paperProtocol: paper !== undefined, backbone };
    const own = sources.map((source) => resolveRecipe(source, data));
    return withBackbone([...own, ...(studyName ? studyRecipes(studyName, occasion, notes) : [])], backbone);
  };
  const workers = new Workers(threads, signal);
  try {
    await workers.runOn(given.device);
    const { data, target, recipes } = await trainingRows(dataset, recipesFor, { ...given, workers, notes });
    if (data.grouping?.whyNoEstimate) fail('TOO_FEW_ROWS', data.grouping.whyNoEstimate);
    const names = distinctNames(recipes, sources);
    const { study, design } = await setUp(data, recipes, {
      ...given,
      target,
      workers,
      notes,
      groups: paper && range(data.size),
    });
    const splits = paper ? protocolSplits(paper, data, target, seed, notes) : outerSplits(design, folds);
    const scheme = paper ? `the ${studyName} paper's protocol: ${paper.description}` : describeScheme(splits, design);
    const advance = startStage(onProgress, 'comparing', taskCount(splits));
    const attempts = await crossValidate({ study, workers, advance }, splits, paper ? undefined : data.specimens);
    if (attempts.every((result) => 'fault' in result)) valueOrRaise(attempts[0]);

    const ranked = attempts
      .flatMap((result, index) =>
        'value' in result ? { name: names[index], heldOut: result.value, losses: lossesOf(result.value, target) } : [],
      )
      .sort((a, b) => sum(a.losses) - sum(b.losses));
    const [best, ...others] = ranked;
    const tested = best.heldOut.rows.map((row) => design.groups[row]);
    const p = others.map(({ losses }) =>
      signFlipTest(
        losses.map((loss, row) => loss - best.losses[row]),
        tested,
        seed,
      ),
    );
    const adjusted = holm(p);
    const validations = ranked.map(({ heldOut }) => summarize(heldOut, design, scheme, splits.length));
    const results = validations.map((validation, rank) => ({
      name: ranked[rank].name,
      validation,
      difference: figureOf(validation) - figureOf(validations[0]),
      p: p[rank - 1] ?? null,
      pAdjusted: adjusted[rank - 1] ?? null,
    }));
    const failed = attempts.flatMap((result, index) =>
      'fault' in result ? { name: names[index], error: result.fault.message } : [],
    );
    const comparison = { protocol, scheme, results, failed, notes: [...notes] };
    if (given.report !== undefined) {
      const { reportComparison } = await import('../report/reports.js');
      const recipe = recipes[names.indexOf(best.name)];
      await reportComparison(given.report, comparison, { data, study, workers, heldOut: best.heldOut, recipe, seed });
    }
    return comparison;
  } finally {
    await workers.abandon();
  }
}

/** An edited preset keeps the preset's name, so a file goes by its path. */
function distinctNames(recipes: Recipe[], sources: RecipeSource[]): string[] {
  const names = recipes.map(({ name }, index) =>
    typeof sources[index] === 'string' ? sources[index] : (name ?? `recipe ${index + 1}`),
  );
  return names.map((name, index) => (names.indexOf(name) < index ? `${name} (${index + 1})` : name));
}
