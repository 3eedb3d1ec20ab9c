import * as Plot from '@observablehq/plot';
import { percent, short, signed } from '../support/numbers.js';
import type { Compared, Comparison } from '../training/compare.js';
import { figureOf } from '../training/metrics.js';
import { legend } from './groups.js';
import { type Content, figure, paragraph, section, table } from './html.js';
import { COLOR, draw, rowsNamed, WIDTH } from './plot.js';

const MOST_DRAWN = 30;
const SIGNIFICANT = 0.05;

export function isTied({ pAdjusted }: Compared): boolean {
  return pAdjusted === null || pAdjusted > SIGNIFICANT;
}

export function rankingSection({ results, failed }: Comparison): Content {
  const [{ validation: best }] = results;
  const isClasses = 'accuracy' in best;
  const [format, scale, name] = isClasses ? [percent, 100, 'Accuracy'] : [short, 1, 'RMSE'];
  const drawn = results.slice(0, MOST_DRAWN);
  const rows = rowsNamed(
    drawn.map((result) => result.name),
    44,
  );
  const y = (_: unknown, row: number): number => row;
  const color = (result: Compared): string => (isTied(result) ? COLOR.blue : COLOR.orange);
  const end = (side: number) => (result: Compared) => scale * result.validation.interval[side];
  const plot = draw('Recipes compared', {
    ...rows,
    width: WIDTH.full,
    height: 66 + 24 * drawn.length,
    x: { label: isClasses ? 'Accuracy (%), higher is better' : 'RMSE, lower is better', grid: true, nice: true },
    marks: [
      Plot.ruleY(drawn, { y, x1: end(0), x2: end(1), stroke: color, strokeWidth: 2 }),
      Plot.dot(drawn, { y, x: (result) => scale * figureOf(result.validation), fill: color, r: 4.5 }),
    ],
  });
  const key = legend([
    { color: COLOR.blue, glyph: '●', label: 'the best, or not shown to be worse' },
    ...(drawn.every(isTied) ? [] : [{ color: COLOR.orange, glyph: '●', label: 'worse than the best' }]),
  ]);
  return section(
    'The recipes side by side',
    figure(
      `${name} with its 95% interval`,
      [key, plot],
      [
        `A constant guess scores ${format(best.baseline)}.`,
        drawn.length < results.length && ` The best ${drawn.length} of ${results.length} are drawn.`,
      ],
    ),
    table(
      ['Recipe', `#${name}`, '#95% interval', '#Against the best', '#Adjusted p'],
      results.map((result) => [
        result.name,
        format(figureOf(result.validation)),
        result.validation.interval.map(format).join(' to '),
        result.pAdjusted === null ? 'best' : signed(result.difference, format),
        result.pAdjusted?.toFixed(4) ?? '',
      ]),
    ),
    paragraph(
      `All ran on the same folds. An adjusted p above ${SIGNIFICANT} means that this data cannot tell the recipe from the best.`,
    ),
    failed.length > 0 &&
      table(
        ['Recipe that failed', 'Reason'],
        failed.map(({ name, error }) => [name, error]),
      ),
  );
}
