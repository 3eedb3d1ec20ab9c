import { existsSync } from 'node:fs';
import { fail, messageOf } from '../support/errors.js';
import { readBytes } from '../support/files.js';
import { PRESETS } from './presets.js';
import { checkRecipe, type Recipe } from './recipe.js';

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

export async function resolveRecipe(source: RecipeSource): Promise<Recipe> {
  if (typeof source !== 'string') return checkRecipe(source, 'recipe');
  if (PRESETS.some(({ name }) => name === source) || !existsSync(source)) return recipes(source);
  const text = new TextDecoder().decode(await readBytes(source));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    fail(
      'INVALID_RECIPE',
      `${source} is not JSON (${messageOf(error)}); "spectrograde recipes gadf-svm" prints a recipe to start from`,
    );
  }
  return checkRecipe(json, `${source}: recipe`);
}

export function withBackbone(recipe: Recipe, backbone: string): Recipe {
  if (!recipe.branches.some(({ steps }) => steps.some(({ step }) => step === 'embed'))) {
    fail('INVALID_OPTION', `the backbone "${backbone}" has no use, since the recipe has no "embed" step`);
  }
  const branches = recipe.branches.map((branch) => ({
    ...branch,
    steps: branch.steps.map((step) => (step.step === 'embed' ? { ...step, backbone } : step)),
  }));
  return { ...recipe, branches };
}
