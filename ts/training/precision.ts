// int8 is several times faster, but its rounding can drown a faint signal. It is kept only if it loses nothing here.
import type { Dataset } from '../data/dataset.js';
import type { Recipe } from '../recipes/recipe.js';
import { inInt8 } from '../recipes/resolve.js';
import { compare } from './compare.js';
import { headline } from './metrics.js';
import type { RunOptions } from './options.js';

/** The recipe in int8 if that validates as well on the same folds, and else as it is. */
export async function int8IfNoLoss(
  data: Dataset,
  recipe: Recipe,
  options: RunOptions,
  notes: Set<string>,
): Promise<Recipe> {
  const rounded = inInt8(recipe);
  const recipes = [
    { ...recipe, name: 'float' },
    { ...rounded, name: 'int8' },
  ];
  const { results, failed } = await compare(data, { ...options, recipes });
  if (failed.length > 0) {
    notes.add(`int8 was not kept, since ${failed[0].name} failed: ${failed[0].error}`);
    return recipe;
  }
  const [float, int8] = recipes.map(({ name }) => {
    const [{ validation }] = results.filter((result) => result.name === name);
    return { loss: 'rmse' in validation ? validation.rmse : -validation.accuracy, text: headline(validation) };
  });
  const isKept = int8.loss <= float.loss;
  notes.add(`int8 was ${isKept ? 'kept' : 'not kept'}: it validates with ${int8.text}, and float with ${float.text}`);
  return isKept ? rounded : recipe;
}
