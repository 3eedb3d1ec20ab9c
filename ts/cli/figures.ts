// Metrics in words.
import type { Trust } from '../model/evaluation.js';
import { percent, short } from '../support/numbers.js';
import { type ClassMetrics, headline, type NumberMetrics } from '../training/metrics.js';
import type { Validation } from '../training/validation.js';
import { columns } from './terminal.js';

export function details(metrics: ClassMetrics | NumberMetrics): string {
  if ('rmse' in metrics) return `R2 ${short(metrics.r2)}, RPD ${short(metrics.rpd)}, bias ${short(metrics.bias)}`;
  const { precision, recall, f1, mcc, classes, confusion, recallByClass } = metrics;
  const rows = classes.map((label, place) => {
    const own = recallByClass[label];
    return [label, ...confusion[place], own === null ? '-' : percent(own)];
  });
  const figures = `precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)}, F1 ${f1.toFixed(3)}, MCC ${mcc.toFixed(3)}`;
  return `${figures}\n\n${columns([['true \\ predicted', ...classes, 'recall'], ...rows])}`;
}

export function trustLine({ coverage, uncertain, outlier }: Trust, isClasses: boolean): string {
  const flagged = `flagged ${percent(outlier)} outlier${isClasses ? ` and ${percent(uncertain)} uncertain` : ''}`;
  return coverage === null
    ? flagged
    : `90% ${isClasses ? 'sets of grades' : 'intervals'} held ${percent(coverage)}; ${flagged}`;
}

export function verdict(validation: Validation): string {
  const [format, guess] = 'accuracy' in validation ? [percent, 'the commonest class'] : [short, 'the mean'];
  const { interval, baseline, n, scheme, notValidated } = validation;
  return [
    `${headline(validation)} (95% interval ${interval.map(format).join(' to ')}); always giving ${guess} scores ${format(baseline)}`,
    `from ${n} results by ${scheme}`,
    ...(notValidated.length > 0 ? [`not validated, since each lies in one group: ${notValidated.join(', ')}`] : []),
  ].join('\n');
}
