import type { Configured } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import { percent } from '../support/numbers.js';
import { type Pipeline, pipelinesOf, type Recipe } from './recipe.js';

/** With only the settings that differ from the step's defaults. */
function describeStep({ step, ...settings }: Configured): string {
  const { shape } = stepNamed(step).settings;
  const shown = Object.entries(settings).filter(([name, value]) => shape[name]?.safeParse(undefined).data !== value);
  return shown.length > 0 ? `${step} (${shown.map(([name, value]) => `${name} ${value}`).join(', ')})` : step;
}

function describePipeline({ branches, estimator }: Pipeline): string {
  return `${branches.map(({ input, steps }) => [input, ...steps.map(describeStep)].join(' > ')).join('  +  ')}  =>  ${describeStep(estimator)}`;
}

/** Each member's weight and steps, heaviest first. */
export function describeMembers(recipe: Recipe): [weight: string, steps: string][] {
  return pipelinesOf(recipe)
    .toSorted((a, b) => (b.weight ?? 1) - (a.weight ?? 1))
    .map((member) => [percent(member.weight ?? 1), describePipeline(member)]);
}
