import * as Plot from '@observablehq/plot';
import { sum } from '../support/lists.js';
import { percent, short } from '../support/numbers.js';
import { type Group, legend } from './groups.js';
import { type Content, figure, type Html, paragraph, section, sideBySide } from './html.js';
import { draw } from './plot.js';
import type { Projections } from './task.js';
import type { Noun } from './verdict.js';

/** The scatter between the groups over the scatter within them, summed over the coordinates. */
export function fisherScore(points: number[][], groups: number[][]): number {
  const scatter = (rows: number[]): number =>
    sum(
      points[0].map((_, axis) => {
        const mean = sum(rows.map((row) => points[row][axis])) / rows.length;
        return sum(rows.map((row) => (points[row][axis] - mean) ** 2));
      }),
    );
  const within = sum(groups.map(scatter));
  return (scatter(groups.flat()) - within) / within;
}

function map(name: string, points: number[][], groups: Group[], [across, down]: string[]): Html {
  const members = groups.map(({ rows }) => rows);
  const plot = draw(name, {
    x: { label: across, ticks: 5, nice: true },
    y: { label: down, ticks: 5, nice: true },
    marks: [
      Plot.frame({ stroke: '#d5dae1' }),
      groups.map(({ rows, color, symbol }) =>
        Plot.dot(
          rows.map((row) => points[row]),
          { fill: color, fillOpacity: 0.75, symbol, r: 3 },
        ),
      ),
    ],
  });
  const score = fisherScore(points, members);
  return figure(groups.length > 1 ? `${name}: Fisher score ${score < 1000 ? short(score) : 'over 1,000'}` : name, plot);
}

/** `of` says what was projected. */
export function mapsSection(projections: Projections | undefined, groups: Group[], of: string, noun: Noun): Content {
  if (!projections) return undefined;
  const { pca, shares, umap } = projections;
  const components = shares.map((share, axis) => `PC${axis + 1} (${percent(share)} of the variance)`);
  return section(
    `Maps of the ${noun}s`,
    paragraph(
      `${pca.length} ${noun}s, placed by ${of}. The Fisher score is the scatter between the groups over the scatter within them: the higher, the better they separate in that plot.`,
    ),
    legend(groups),
    sideBySide(
      map('PCA', pca, groups, components),
      map('UMAP', umap, groups, ['UMAP 1 (no unit)', 'UMAP 2 (no unit)']),
    ),
  );
}
