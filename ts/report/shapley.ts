// What mattered: over all samples, and for single ones.
import * as Plot from '@observablehq/plot';
import type { Explanation, SampleExplanation } from '../explain/explain.js';
import { byFamily, largestFamilies } from '../explain/families.js';
import { groupBy, range, sum } from '../support/lists.js';
import { percent, short, signed } from '../support/numbers.js';
import { legend } from './groups.js';
import { type Content, clipped, figure, type Html, paragraph, section, sideBySide, table } from './html.js';
import { COLOR, draw, rowsNamed, WIDTH } from './plot.js';
import { count } from './verdict.js';

const TOP = 12;
const STEPS = 7;
const MOST_IN_SWARM = 150;
const SLOTS = 120;
const MOST_LISTED = 50;

/** A sample with the values of its features, by name. */
export interface Observed {
  sample: SampleExplanation;
  levelOf(feature: string): number;
}

export function findingOf({ families, inputs }: Explanation): string {
  const top = families.slice(0, 3).map(({ name }) => clipped(name, 80));
  const shares = Object.entries(inputs).sort(([, a], [, b]) => b - a);
  const split = shares.slice(0, 6).map(([input, share]) => `${clipped(input, 80)} ${Math.round(100 * share)}%`);
  return `${new Intl.ListFormat('en-GB').format(top)}.${shares.length > 1 ? ` Shares of the decision: ${split.join(', ')}.` : ''}`;
}

function bars(name: string, label: string, items: [string, number][], format: (value: number) => string): Html {
  const rows = rowsNamed(
    items.map(([text]) => text),
    44,
  );
  const at = { x: ([, value]: [string, number]) => value, y: (_: unknown, row: number) => row };
  return draw(name, {
    ...rows,
    width: WIDTH.full,
    height: 56 + 22 * items.length,
    marginRight: 64,
    y: { ...rows.y, padding: 0.25 },
    x: { label, grid: true, ticks: 6 },
    marks: [
      Plot.barX(items, { ...at, fill: COLOR.blue }),
      Plot.text(items, { ...at, text: ([, value]) => format(value), textAnchor: 'start', dx: 5 }),
    ],
  });
}

/** Dots at about the same place fan out from their row's line, closer together the more there are. */
function beeswarm(explanation: Explanation, observed: Observed[], unit: string): Html {
  const families = explanation.families.slice(0, TOP).map(({ name }) => name);
  const totals = observed.map(({ sample }) => byFamily(explanation, sample));
  const values = families.flatMap((family) => totals.map((own) => own.get(family) as number));
  const slot = (Math.max(...values) - Math.min(...values)) / SLOTS || 1;
  const points = families.flatMap((family, row) => {
    const [{ name }] = explanation.features.filter((feature) => feature.family === family);
    const levels = observed.map(({ levelOf }) => levelOf(name));
    const dots = levels.map((level, place) => ({
      value: totals[place].get(family) as number,
      rank: sum(levels.map((other) => 0.5 + 0.5 * Math.sign(level - other))) / levels.length,
    }));
    const piles = [...groupBy(dots, ({ value }) => Math.round(value / slot)).values()];
    const step = Math.min(0.16, 0.76 / Math.max(...piles.map(({ length }) => length)));
    return piles.flatMap((pile) =>
      pile.map((dot, place) => ({ ...dot, y: row + step * (place - (pile.length - 1) / 2) })),
    );
  });
  const { y, marginLeft } = rowsNamed(families, 44);
  return draw('Beeswarm', {
    width: WIDTH.full,
    height: 56 + 30 * families.length,
    marginLeft,
    marginRight: 64,
    y: { ...y, type: 'linear', domain: [families.length - 0.5, -0.5], ticks: range(families.length), grid: true },
    x: { label: `Contribution to ${unit}`, nice: true, ticks: 6 },
    color: { type: 'linear', domain: [0, 0.5, 1], range: [COLOR.blue, '#b9bec6', COLOR.red] },
    marks: [
      Plot.ruleX([0], { stroke: COLOR.grey }),
      Plot.dot(points, { x: 'value', y: 'y', fill: 'rank', r: observed.length > 40 ? 2.3 : 3.2 }),
    ],
  });
}

function answerOf({ prediction }: SampleExplanation): string {
  return typeof prediction === 'number' ? short(prediction) : prediction;
}

function waterfall(explanation: Explanation, sample: SampleExplanation, unit: string): Html {
  const { id, base, score } = sample;
  const parts = largestFamilies(explanation, sample, STEPS);
  const others = explanation.families.length - parts.length;
  if (others > 0) parts.push([`${others} more`, score - base - sum(parts.map(([, value]) => value))]);
  const steps = parts.map(([, value], row) => {
    const from = base + sum(parts.slice(0, row).map(([, earlier]) => earlier));
    return { row, value, from, to: from + value };
  });
  const rows = rowsNamed(parts.map(([name]) => name));
  const plot = draw('Contributions to one sample', {
    ...rows,
    y: { ...rows.y, padding: 0.3 },
    height: 54 + 21 * steps.length,
    marginRight: 62,
    x: { label: unit[0].toUpperCase() + unit.slice(1), ticks: 3, nice: true },
    marks: [
      Plot.ruleX([base], { stroke: COLOR.grey, strokeDasharray: '3 3' }),
      Plot.ruleX([score]),
      Plot.barX(steps, { x1: 'from', x2: 'to', y: 'row', fill: ({ value }) => (value > 0 ? COLOR.red : COLOR.blue) }),
      Plot.text(steps, { y: 'row', text: ({ value }) => signed(value), frameAnchor: 'right', dx: 60, fontSize: 11 }),
    ],
  });
  return figure(
    `Sample ${clipped(id, 60)}: predicted ${clipped(answerOf(sample), 40)}`,
    plot,
    `From the base of ${short(base)} (dashed) to its score of ${short(score)} (solid).`,
  );
}

function describeMethod({ method, features, background, explains, samples }: Explanation): string {
  const exact = features.filter((feature) => feature.method === 'exact').length;
  const errors = samples.slice(0, MOST_LISTED).flatMap((sample) => Object.values(sample.errors ?? {}));
  const sampled = `sampled, with a mean standard error of ${short(sum(errors) / errors.length)}`;
  const how =
    method === 'exact' ? 'exact' : exact > 0 ? `exact for ${exact} features; the rest are ${sampled}` : sampled;
  return `Shapley values split the score, here ${explains}, among the features, by comparing a sample with ${background} training samples. They are ${how}. They say what the model uses, which need not be what causes the result.`;
}

/** `unit` names the score on an axis. */
export function importanceSection(explanation: Explanation, observed: Observed[], unit: string): Content {
  const { features, families, inputs, samples } = explanation;
  const top = families.slice(0, TOP);
  const ofPhotos = features.filter(({ name, family }) => name !== family && !name.endsWith('.network'));
  const label = `Mean size of the contribution to ${unit}`;
  const shares = Object.entries(inputs).sort(([, a], [, b]) => b - a);
  const swarm = observed.slice(0, MOST_IN_SWARM);
  const key = legend([
    { color: COLOR.blue, glyph: '●', label: 'low value of the feature' },
    { color: COLOR.red, glyph: '●', label: 'high value' },
  ]);
  return section(
    'What mattered',
    paragraph(describeMethod(explanation)),
    shares.length > 1 &&
      figure(
        "Each input's share of the decision",
        bars(
          'Shares of the inputs',
          'Share of the decision (%)',
          shares.slice(0, TOP).map(([input, share]) => [input, 100 * share]),
          (share) => percent(share / 100),
        ),
      ),
    figure(
      'The most important features',
      bars(
        'Importance of the features',
        label,
        top.map(({ name, importance }) => [name, importance]),
        short,
      ),
      [
        `The top ${top.length} of ${count(families.length)}, averaged over ${count(samples.length)} ${samples.length > 1 ? 'samples' : 'sample'}.`,
        ofPhotos.length > 1 && " A photo's measurements are added up by family.",
      ],
    ),
    ofPhotos.length > 1 &&
      figure(
        'The most important measurements of the photo',
        bars(
          'Importance of photo features',
          label,
          ofPhotos.slice(0, STEPS + 1).map(({ name, importance }) => [name, importance]),
          short,
        ),
      ),
    swarm.length > 2 &&
      figure(
        'Which way they push',
        [key, beeswarm(explanation, swarm, unit)],
        `A dot for each of ${swarm.length} samples. To the right, the feature raised the score. A band's value is its mean after preprocessing${ofPhotos.length > 1 ? ", and a family's is that of its most important measurement" : ''}.`,
      ),
  );
}

export function samplesSection(explanation: Explanation, plotted: number, unit: string, isListed: boolean): Content {
  const { samples } = explanation;
  const listed = isListed && samples.length > plotted ? samples.slice(0, MOST_LISTED) : [];
  return section(
    'Single samples',
    legend([
      { color: COLOR.red, glyph: '■', label: 'raises the score' },
      { color: COLOR.blue, glyph: '■', label: 'lowers it' },
    ]),
    sideBySide(samples.slice(0, plotted).map((sample) => waterfall(explanation, sample, unit))),
    listed.length > 0 && [
      listed.length < samples.length && paragraph(`The first ${listed.length} of ${count(samples.length)} samples:`),
      table(
        ['Sample', 'Prediction', 'Largest contribution', 'Second', 'Third'],
        listed.map((sample) => {
          const top = largestFamilies(explanation, sample, 3).map(([name, value]) => `${name}: ${signed(value)}`);
          return [sample.id, answerOf(sample), ...range(3).map((rank) => top[rank] ?? '')];
        }),
      ),
    ],
  );
}
