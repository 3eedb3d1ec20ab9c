// The RFE curve: the chosen recipe, tested again with other numbers of features.
import * as Plot from '@observablehq/plot';
import type { Dataset } from '../data/dataset.js';
import type { Table } from '../data/frame.js';
import type { OpenModel } from '../model/fitted.js';
import { type Plan, planRecipes, withAncestors } from '../recipes/plan.js';
import { type Pipeline, pipelinesOf } from '../recipes/recipe.js';
import type { Configured } from '../steps/apply.js';
import { argmax, sum } from '../support/lists.js';
import type { Study } from '../training/fold.js';
import { crossValidate } from '../training/search.js';
import type { NestedSplit } from '../training/splits.js';
import { lossesOf } from '../training/validation.js';
import { type Content, figure, section } from './html.js';
import { COLOR, draw, WIDTH } from './plot.js';

const SHARES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1];

function isElimination({ step, keep }: Configured): boolean {
  return step.endsWith('-rfe') && keep !== undefined;
}

/** `study` for other recipes that begin as its own do, and so can start from its tables. */
function withPlan(study: Study, plan: Plan): Study {
  const route = (own: Plan, node: number): string =>
    JSON.stringify(withAncestors(own, [node]).map((earlier) => own.nodes[earlier].step ?? own.nodes[earlier].input));
  const routes = plan.nodes.map((_, node) => route(plan, node));
  const moved = (tables: Map<number, Table>): Map<number, Table> =>
    new Map([...tables].map(([node, table]) => [routes.indexOf(route(study.plan, node)), table]));
  const copies = { ...study.copies, tables: moved(study.copies.tables) };
  return { ...study, plan, lacking: new Map(), tables: moved(study.tables), copies };
}

export async function eliminationSection(
  { content, workers }: OpenModel,
  data: Dataset,
  study: Study,
  splits: NestedSplit[],
): Promise<Content> {
  const eliminating = pipelinesOf(content.recipe).filter(({ branches }) =>
    branches.some(({ steps }) => steps.some(isElimination)),
  );
  if (eliminating.length === 0 || splits.length === 0) return undefined;
  const { branches, estimator } = eliminating[argmax(eliminating.map(({ weight = 1 }) => weight))];
  const chosen = branches.flatMap(({ steps }) => steps).find(isElimination) as Configured;
  const kept = chosen.keep as number;
  const keeps = [
    ...new Set([...SHARES.map((share) => (kept <= 1 ? share : Math.max(2, Math.round(kept * share * 10)))), kept]),
  ];
  const recipes = keeps.map(
    (keep): Pipeline => ({
      branches: branches.map(({ input, steps }) => ({
        input,
        steps: steps.map((step) => (step === chosen ? { ...step, keep } : step)),
      })),
      estimator,
    }),
  );
  const { target } = study;
  const run = { study: withPlan(study, planRecipes(recipes, data.inputs, target.task)), workers, advance: () => {} };
  const points = (await crossValidate(run, splits, data.specimens))
    .flatMap((result, index) => {
      if ('fault' in result) return [];
      const loss = sum(lossesOf(result.value, target)) / result.value.rows.length;
      const figure = target.task === 'regress' ? Math.sqrt(loss) : 100 * (1 - loss);
      return { x: kept <= 1 ? 100 * keeps[index] : keeps[index], figure, isChosen: keeps[index] === kept };
    })
    .sort((a, b) => a.x - b.x);
  const own = points.filter(({ isChosen }) => isChosen);
  const figures = points.map(({ figure }) => figure);
  // A flat curve needs an axis all the same.
  const domain = [Math.min(...figures, 0.95 * Math.max(...figures)), Math.max(...figures) || 1];
  const plot = draw('Feature elimination', {
    width: WIDTH.full,
    height: 230,
    marginTop: 26,
    x: {
      type: 'log',
      label: kept <= 1 ? 'Features kept (%)' : 'Features kept, at most',
      ticks: points.map(({ x }) => x),
      tickFormat: '~g',
      inset: 24,
    },
    y: { label: target.task === 'regress' ? 'RMSE' : 'Accuracy (%)', domain, grid: true, nice: true, ticks: 5 },
    marks: [
      Plot.line(points, { x: 'x', y: 'figure', stroke: COLOR.blue, marker: 'circle' }),
      Plot.dot(own, { x: 'x', y: 'figure', stroke: COLOR.red, r: 7 }),
      Plot.text(own, { x: 'x', y: 'figure', text: () => 'this model', dy: -17 }),
    ],
  });
  return section(
    'How many features it needs',
    figure(
      'Recursive feature elimination',
      plot,
      "Held-out results on the validation folds, with elimination repeated in each. The estimator keeps its final settings, so read the curve's shape, and take the figure from the top of this page.",
    ),
  );
}
