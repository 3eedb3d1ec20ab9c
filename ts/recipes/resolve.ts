import { existsSync } from 'node:fs';
import { hasInt8, USUAL_BACKBONE } from '../backbones/catalogue.js';
import type { Configured } from '../steps/apply.js';
import { backboneSetting } from '../steps/embed.js';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { readJson } from '../support/files.js';
import { autoRecipe, type DataShape } from './auto.js';
import { PRESETS } from './presets.js';
import { checkRecipe, pipelinesOf, type Recipe } from './recipe.js';

/** A preset's name, the path of a JSON file, or the recipe itself. */
export type RecipeSource = string | Recipe;

/** The presets, or the one of this name, as copies to edit. */
export function recipes(): Recipe[];
export function recipes(name: string): Recipe;
export function recipes(name?: string): Recipe | Recipe[] {
  if (name === undefined) return PRESETS.map((preset) => structuredClone(preset));
  const names = PRESETS.map((preset) => preset.name).join(', ');
  return (
    structuredClone(PRESETS.find((preset) => preset.name === name)) ??
    fail('INVALID_OPTION', `"${name}" is neither a preset nor a recipe file; the presets are ${names}`)
  );
}

/** `auto` is made to fit the data; every other source is the recipe as it stands. */
export function resolveRecipe(source: RecipeSource, data: DataShape): Recipe {
  if (typeof source !== 'string') return checkRecipe(source, 'recipe');
  if (source === 'auto') return autoRecipe(data);
  if (PRESETS.some(({ name }) => name === source) || !existsSync(source)) return recipes(source);
  const recipe = checkRecipe(readJson(source, 'INVALID_RECIPE'), `${source}: recipe`);
  return { ...recipe, name: recipe.name ?? source };
}

function embedsOf(recipe: Recipe): Configured[] {
  return pipelinesOf(recipe).flatMap(({ branches }) =>
    branches.flatMap(({ steps }) => steps.filter(({ step }) => step === 'embed')),
  );
}

/** Fails unless it has a backbone that can run in int8. */
export function inInt8(recipe: Recipe): Recipe {
  const copy = structuredClone(recipe);
  const able = embedsOf(copy).filter(({ backbone }) =>
    [backbone].flat().every((name) => hasInt8(backboneSetting.parse(name ?? USUAL_BACKBONE))),
  );
  if (able.length === 0)
    fail('INVALID_OPTION', 'options.int8 has no use, since the recipe runs neither resnet18 nor resnet50');
  for (const step of able) step.precision = 'int8';
  return copy;
}

/** The recipes with `given` in every `embed` step. Fails if none has one. */
export function withBackbone(all: Recipe[], given: string | undefined): Recipe[] {
  if (given === undefined) return all;
  const backbone = checked(backboneSetting, given, 'INVALID_OPTION', 'options.backbone');
  if (all.flatMap(embedsOf).length === 0)
    fail('INVALID_OPTION', `the backbone "${backbone}" has no use, since no recipe here has an "embed" step`);
  return all.map((recipe) => {
    const copy = structuredClone(recipe);
    for (const step of embedsOf(copy)) step.backbone = backbone;
    return copy;
  });
}
