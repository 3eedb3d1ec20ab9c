import { z } from 'zod';
import type { Configured } from '../steps/apply.js';
import { STEPS } from '../steps/registry.js';
import type { ValueKind } from '../steps/step.js';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { combinations } from '../support/lists.js';

const MOST_CANDIDATES = 10_000;

const stepSchema = z.looseObject({ step: z.string() });

const label = { name: z.string().optional(), description: z.string().optional() };

const pipeline = {
  branches: z
    .array(z.strictObject({ input: z.string(), steps: z.array(stepSchema).max(100) }))
    .min(1)
    .max(100),
  estimator: stepSchema,
};

const pipelineSchema = z.strictObject({ ...label, ...pipeline });

const blendSchema = z.strictObject({
  ...label,
  blend: z
    .array(z.strictObject({ ...pipeline, weight: z.number().gt(0).optional() }))
    .min(1)
    .max(1000)
    .refine(
      (members) => new Set(members.map(({ weight }) => weight === undefined)).size <= 1,
      'expected a weight on every member or on none',
    ),
});

export interface Branch {
  input: string;
  steps: Configured[];
}

/** Branches joined side by side, then an estimator. A list in place of a setting is a grid to tune. */
export interface Pipeline {
  branches: Branch[];
  estimator: Configured;
  /** Its share of a blend. */
  weight?: number;
}

/**
 * One pipeline, or a blend of them. A blend with weights tunes each member by itself; one without is a search, which
 * weighs every setting of every member on held-out rows.
 */
export type Recipe = { name?: string; description?: string } & (Pipeline | { blend: Pipeline[] });

/** Whether it is a blend whose weights are to be found. */
export function isSearch(recipe: Recipe): boolean {
  return 'blend' in recipe && recipe.blend[0].weight === undefined;
}

export function pipelinesOf(recipe: Recipe): Pipeline[] {
  return 'blend' in recipe ? recipe.blend : [recipe];
}

export function usesSuperpixels(recipe: Recipe): boolean {
  return pipelinesOf(recipe).some(({ branches }) =>
    branches.some(({ steps }) => steps.some(({ step }) => step === 'superpixels')),
  );
}

const DESCRIPTIONS: Record<ValueKind, string> = {
  table: 'numbers',
  photos: 'photos',
  subjects: 'subjects from "segment"',
  images: 'images from "field" or "frame"',
};

/** `source` names the recipe in errors. */
export function checkRecipe(value: unknown, source: string): Recipe {
  const isBlend = typeof value === 'object' && value !== null && 'blend' in value;
  const recipe: Recipe = checked(isBlend ? blendSchema : pipelineSchema, value, 'INVALID_RECIPE', source);
  let candidates = 0;
  for (const [member, { branches, estimator }] of pipelinesOf(recipe).entries()) {
    const place = isBlend ? `${source}.blend[${member}]` : source;
    const grids = branches.flatMap(({ steps }, branch) =>
      steps.map((step, index) => expandStep(step, `${place}.branches[${branch}].steps[${index}]`)),
    );
    candidates += grids.reduce(
      (count, grid) => count * grid.length,
      expandStep(estimator, `${place}.estimator`, true).length,
    );
  }
  checkGridSize(candidates, source);
  const [first, ...others] = pipelinesOf(recipe).flatMap(({ branches }) => branches);
  if (
    usesSuperpixels(recipe) &&
    (others.length > 0 || first.steps.findLastIndex(({ step }) => step === 'superpixels') !== 0)
  )
    fail('INVALID_RECIPE', `${source}: "superpixels" must be the first step of a recipe's only branch`);
  return recipe;
}

function checkGridSize(count: number, place: string): void {
  if (count > MOST_CANDIDATES)
    fail(
      'INVALID_RECIPE',
      `${place}: its lists make ${count} combinations, and the limit is ${MOST_CANDIDATES}; shorten them`,
    );
}

/** Every combination of a step's lists, checked and with defaults filled in. */
export function expandStep(
  { step: name, ...settings }: Configured,
  place: string,
  isEstimator: boolean = false,
): Configured[] {
  const allowed = [...STEPS.values()].filter(({ role }) => (role === 'estimator') === isEstimator);
  const step = allowed.find((step) => step.name === name);
  if (!step)
    fail(
      'INVALID_RECIPE',
      `${place}: "${name}" is not ${isEstimator ? 'an estimator' : 'a step of a branch'}; use one of ${allowed.map((step) => step.name).join(', ')}`,
    );
  const lists = Object.entries({ ...step.tuned, ...settings }).map(([key, value]) => {
    const values = Array.isArray(value) ? value : [value];
    return values.length > 0
      ? values.map((one) => [key, one] as const)
      : fail('INVALID_RECIPE', `${place}.${key}: the list is empty`);
  });
  checkGridSize(
    lists.reduce((count, list) => count * list.length, 1),
    place,
  );
  return combinations(lists).map((entries) => ({
    step: name,
    ...checked(step.settings, Object.fromEntries(entries), 'INVALID_RECIPE', `${place} (${name})`),
  }));
}

/** Fails unless each step takes what the one before gives, and the last gives numbers. */
export function checkFlow({ input, steps }: Branch, start: ValueKind): void {
  const check = (who: string, takes: ValueKind, given: ValueKind): void => {
    if (takes !== given)
      fail(
        'INVALID_RECIPE',
        `in the branch of "${input}", ${who} takes ${DESCRIPTIONS[takes]} but would get ${DESCRIPTIONS[given]}; add or reorder steps`,
      );
  };
  const end = steps.reduce((kind, { step: name }) => {
    const step = STEPS.get(name);
    if (step?.role === 'filter' && !step.exclude) return kind;
    const { takes, gives } = step && 'takes' in step ? step : ({ takes: 'table', gives: 'table' } as const);
    check(`"${name}"`, takes, kind);
    return gives;
  }, start);
  check('the estimator', 'table', end);
}
