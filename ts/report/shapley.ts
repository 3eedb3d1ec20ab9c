// What mattered: over all samples, and for single ones.
import * as Plot from '@observablehq/plot';
import type { Explanation, SampleExplanation } from '../explain/explain.js';
import { byFamily, largestFamilies } from '../explain/families.js';
import type { Importance } from '../explain/tally.js';
import { groupBy, range, sum } from '../support/lists.js';
import { percent, short, signed } from '../support/numbers.js';
import { legend } from './groups.js';
import { type Content, clipped, figure, type Html, idLine, paragraph, section, sideBySide, table } from './html.js';
import { COLOR, draw, rowsNamed, WIDTH } from './plot.js';
import { count, type Noun } from './verdict.js';

const TOP = 12;
const STEPS = 7;
const MOST_IN_SWARM = 150;
const SLOTS = 120;
const MOST_LISTED = 50;
const MOST_PANELS = 4;
/** What is under this share of the top feature is not worth naming. */
const SLIGHT = 0.05;
/** Standard errors to a whisker. */
const REACH = 2;

export const SIGNS: Html = legend([
  { color: COLOR.red, glyph: '■', label: 'raises the score' },
  { color: COLOR.blue, glyph: '■', label: 'lowers it' },
]);

/** `unit` names the score on an axis. */
export interface Wording {
  unit: string;
  noun: Noun;
  classes: string[];
}

/** A sample with the values of its features, by name. Those that are neither low nor high are NaN. */
export interface Observed {
  sample: SampleExplanation;
  levelOf(feature: string): number;
}

export function standsOut({ families }: Explanation, { importance, error }: Importance): boolean {
  return importance > Math.max(SLIGHT * families[0].importance, REACH * error);
}

export function whiskerOf({ importance, error }: Importance): [number, number] {
  return [Math.max(0, importance - REACH * error), importance + REACH * error];
}

export function findingOf(explanation: Explanation): string {
  const { families, inputs, bands } = explanation;
  const top = families.filter((family) => standsOut(explanation, family)).slice(0, 3);
  const isBare = ({ name }: { name: string }): boolean => bands.some((band) => band.name === name && !band.unit);
  const areBare = top.length > 1 && top.every(isBare);
  const names = top.map((family) => `${isBare(family) && !areBare ? 'band ' : ''}${clipped(family.name, 80)}`);
  const named = `${areBare ? 'bands ' : ''}${new Intl.ListFormat('en-GB').format(names)}`;
  const shares = Object.entries(inputs).sort(([, a], [, b]) => b - a);
  const split = shares.slice(0, 6).map(([input, share]) => `${clipped(input, 80)} ${Math.round(100 * share)}%`);
  return `${named || 'no feature stands clear of its error'}.${shares.length > 1 ? ` Shares of the decision: ${split.join(', ')}.` : ''}`;
}

function bars(
  name: string,
  label: string,
  items: (Importance & { name: string })[],
  format: typeof percent = short,
): Html {
  const rows = rowsNamed(
    items.map((item) => item.name),
    44,
  );
  const dots = items.map((item, y) => ({ ...item, y, low: whiskerOf(item)[0], high: whiskerOf(item)[1] }));
  return draw(name, {
    ...rows,
    width: WIDTH.full,
    height: 56 + 22 * items.length,
    marginRight: 64,
    y: { ...rows.y, padding: 0.25 },
    x: { label, grid: true, ticks: 6 },
    marks: [
      Plot.barX(dots, { x: 'importance', y: 'y', fill: COLOR.blue }),
      Plot.ruleY(dots, { x1: 'low', x2: 'high', y: 'y', filter: 'error', strokeWidth: 1.5 }),
      Plot.text(dots, { x: 'high', y: 'y', text: ({ importance }) => format(importance), textAnchor: 'start', dx: 5 }),
    ],
  });
}

interface Swarm {
  /** Each sample that is drawn, with the sign that its contributions take. */
  drawn: (Observed & { sign: number })[];
  families: string[];
  label: string;
  width: number;
}

/** Dots at about the same place fan out from their row's line. Their colour is their rank among all the `observed`. */
function beeswarm(explanation: Explanation, observed: Observed[], { drawn, families, label, width }: Swarm): Html {
  const totals = drawn.map(({ sample }) => byFamily(explanation, sample));
  const values = families.map((family) => drawn.map(({ sign }, place) => sign * (totals[place].get(family) as number)));
  const slot = ((Math.max(...values.flat()) - Math.min(...values.flat())) * WIDTH.full) / width / SLOTS || 1;
  const points = families.flatMap((family, row) => {
    const [{ name }] = explanation.features.filter((feature) => feature.family === family);
    const levels = observed.map(({ levelOf }) => levelOf(name));
    const dots = drawn.map(({ levelOf }, place) => ({
      value: values[row][place],
      rank: sum(levels.map((other) => 0.5 + 0.5 * Math.sign(levelOf(name) - other))) / levels.length,
    }));
    const piles = [...groupBy(dots, ({ value }) => Math.round(value / slot)).values()];
    const step = Math.min(0.16, 0.76 / Math.max(...piles.map(({ length }) => length)));
    return piles.flatMap((pile) =>
      pile.map((dot, place) => ({ ...dot, y: row + step * (place - (pile.length - 1) / 2) })),
    );
  });
  const { y, marginLeft } = rowsNamed(families, width < WIDTH.full ? 22 : 44);
  const dot = { x: 'value', y: 'y', r: drawn.length > 40 ? 2.3 : 3.2 };
  return draw('Beeswarm', {
    width,
    height: 56 + 30 * families.length,
    marginLeft,
    marginRight: width < WIDTH.full ? 20 : 64,
    y: { ...y, type: 'linear', domain: [families.length - 0.5, -0.5], ticks: range(families.length), grid: true },
    x: { label, nice: true, ticks: width / 140 },
    color: { type: 'linear', domain: [0, 0.5, 1], range: [COLOR.blue, '#b9bec6', COLOR.red] },
    marks: [
      Plot.ruleX([0], { stroke: COLOR.grey }),
      Plot.dot(points, { ...dot, filter: ({ rank }) => rank >= 0, fill: 'rank' }),
      Plot.dot(points, { ...dot, filter: ({ rank }) => Number.isNaN(rank), stroke: COLOR.ink, strokeWidth: 0.7 }),
    ],
  });
}

/** A sample's score is that of its own predicted class, so classes cannot share an axis as they are. */
function swarmFigure(explanation: Explanation, observed: Observed[], { unit, noun, classes }: Wording): Html {
  const families = explanation.families.slice(0, TOP).map(({ name }) => name);
  const isFlipped = ({ sample }: Observed): boolean => classes.length === 2 && sample.prediction === classes[0];
  const all = observed.map((own) => ({ ...own, sign: isFlipped(own) ? -1 : 1 }));
  const byClass = [...groupBy(all, ({ sample }) => sample.prediction)].sort(([, a], [, b]) => b.length - a.length);
  const commonest = byClass.slice(0, MOST_PANELS).sort(([a], [b]) => classes.indexOf(`${a}`) - classes.indexOf(`${b}`));
  const panel = ([name, drawn]: (typeof byClass)[number]): Html => {
    const totals = drawn.map(({ sample }) => byFamily(explanation, sample));
    const sizeOf = (family: string): number => sum(totals.map((own) => Math.abs(own.get(family) as number)));
    const own = [...totals[0].keys()].sort((a, b) => sizeOf(b) - sizeOf(a)).slice(0, TOP / 2);
    const swarm = { drawn, families: own, label: `Contribution to ${unit}`, width: WIDTH.half };
    return figure(`Predicted ${clipped(String(name), 60)}`, beeswarm(explanation, observed, swarm));
  };
  const [left, right] = classes.map((name) => clipped(name, 24));
  const label =
    classes.length === 2
      ? `← towards ${left}  |  contribution to ${unit}  |  towards ${right} →`
      : `Contribution to ${unit}`;
  const shown =
    classes.length > 2 ? explanation.features : explanation.features.filter(({ family }) => families.includes(family));
  const key = legend([
    { color: COLOR.blue, glyph: '●', label: 'low value of the feature' },
    { color: COLOR.red, glyph: '●', label: 'high value' },
    ...(shown.some(({ name }) => Number.isNaN(observed[0].levelOf(name)))
      ? [{ color: COLOR.ink, glyph: '○', label: 'neither, as with text' }]
      : []),
  ]);
  const plots =
    classes.length > 2
      ? sideBySide(commonest.map(panel))
      : beeswarm(explanation, observed, { drawn: all, families, label, width: WIDTH.full });
  return figure(
    'Which way they push',
    [key, plots],
    [
      classes.length > 2
        ? `A dot for each ${noun} that was given the class. To the right, the feature spoke for that class.`
        : `A dot for each of ${observed.length} ${noun}s.`,
      classes.length === 0 && ' To the right, the feature raised the prediction.',
      classes.length > 2 && byClass.length > MOST_PANELS && ` The ${MOST_PANELS} classes given most often are shown.`,
      explanation.bands.length > 0 && " A band's value is its mean after preprocessing.",
      shown.some(isMeasurement) && " A family's value is that of its most important measurement.",
    ],
  );
}

function isMeasurement({ name, family }: Explanation['features'][number]): boolean {
  return name !== family && !name.endsWith('.network');
}

export function answerOf({ prediction }: SampleExplanation): string {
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
    [idLine(id), `predicted ${clipped(answerOf(sample), 40)}`],
    plot,
    `From the base of ${short(base)} (dashed) to its score of ${short(score)} (solid).`,
  );
}

function describeMethod({ method, features, background, explains, samples }: Explanation, noun: Noun): string {
  const exact = features.filter((feature) => feature.method === 'exact').length;
  const errors = samples.slice(0, MOST_LISTED).flatMap((sample) => Object.values(sample.errors ?? {}));
  const sampled = `sampled, with a mean standard error of ${short(sum(errors) / errors.length)}`;
  const how =
    method === 'exact' ? 'exact' : exact > 0 ? `exact for ${exact} features; the rest are ${sampled}` : sampled;
  return `Shapley values split the score, here ${explains}, among the features, by comparing a ${noun} with ${background} training rows. They are ${how}. They say what the model uses, which need not be what causes the result.`;
}

export function importanceSection(explanation: Explanation, observed: Observed[], wording: Wording): Content {
  const { unit, noun } = wording;
  const { features, families, inputs, samples } = explanation;
  const top = families.slice(0, TOP);
  const ofPhotos = features.filter(isMeasurement);
  const label = `Mean size of the contribution to ${unit}`;
  const shares = Object.entries(inputs).sort(([, a], [, b]) => b - a);
  const swarm = observed.slice(0, MOST_IN_SWARM);
  return section(
    'What mattered',
    paragraph(describeMethod(explanation, noun)),
    shares.length > 1 &&
      figure(
        "Each input's share of the decision",
        bars(
          'Shares of the inputs',
          'Share of the decision (%)',
          shares.slice(0, TOP).map(([input, share]) => ({ name: input, importance: 100 * share, error: 0 })),
          (share) => percent(share / 100),
        ),
      ),
    figure('The most important features', bars('Importance of the features', label, top), [
      `The top ${top.length} of ${count(families.length)}, averaged over ${count(samples.length)} ${noun}${samples.length > 1 ? 's' : ''}.`,
      top.some(({ error }) => error > 0) && ' Whiskers reach two standard errors of the sampling each way.',
      ofPhotos.length > 1 && " A photo's measurements are added up by family.",
    ]),
    ofPhotos.length > 1 &&
      figure(
        'The most important measurements of the photo',
        bars('Importance of photo features', label, ofPhotos.slice(0, STEPS + 1)),
      ),
    swarm.length > 2 && swarmFigure(explanation, swarm, wording),
  );
}

export function samplesSection(
  explanation: Explanation,
  plotted: number,
  { unit, noun }: Wording,
  isListed: boolean,
): Content {
  const { samples } = explanation;
  const listed = isListed && samples.length > plotted ? samples.slice(0, MOST_LISTED) : [];
  return section(
    `Single ${noun}s`,
    SIGNS,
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
