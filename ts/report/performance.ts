// Answers against known ones.
import * as Plot from '@observablehq/plot';
import { withoutRounding } from '../explain/rounding.js';
import type { Results } from '../model/evaluation.js';
import { chunks, range, sum } from '../support/lists.js';
import { percent, short, signed } from '../support/numbers.js';
import { spreadOver } from '../support/spread.js';
import type { ClassMetrics, NumberMetrics } from '../training/metrics.js';
import { type Content, clipped, figure, paragraph, section, sideBySide, table } from './html.js';
import { COLOR, draw, rowsNamed, WIDTH } from './plot.js';
import { count, FEWEST_RESULTS, type Noun } from './verdict.js';

const MOST_CLASSES = 24;
const MOST_DOTS = 1500;
const WORST = 12;

function classFigures({ classes, confusion, recallByClass }: ClassMetrics, { truth }: Results, noun: Noun): Content {
  const recallOf = (place: number): number => recallByClass[classes[place]] ?? Infinity;
  // The pixels of label images come as counts alone. Those that were masked are in the recall but not the matrix.
  const sizes = confusion.map((row, place) =>
    truth.length > 0 ? 0 : Math.round(row[place] / recallOf(place)) || sum(row),
  );
  for (const row of range(truth.length)) sizes[truth[row]]++;
  const shown = range(classes.length)
    .sort((a, b) => recallOf(a) - recallOf(b) || sizes[b] - sizes[a])
    .slice(0, MOST_CLASSES)
    .sort((a, b) => a - b);
  const isWide = shown.length > 7;
  const labels = shown.map((place) => classes[place]);
  const rows = rowsNamed(labels, isWide ? 30 : 16);
  const width = isWide ? WIDTH.full : WIDTH.half;
  const longest = rows.marginLeft - 18;
  const isSlanted = longest > (width - rows.marginLeft - 40) / shown.length;
  const height = 56 + Math.max(190, 26 * shown.length);
  const cells = shown.flatMap((actual, y) =>
    shown.map((given, x) => ({
      x,
      y,
      n: confusion[actual][given],
      share: confusion[actual][given] / sizes[actual] || 0,
    })),
  );
  const slant = isSlanted ? 0.6 * longest : 0;
  const matrix = draw('Confusion matrix', {
    width,
    height: height + slant,
    marginLeft: rows.marginLeft + 20,
    marginBottom: 42 + slant,
    x: { ...rows.y, label: 'Predicted class', tickRotate: isSlanted ? -35 : 0, padding: 0.04 },
    y: { ...rows.y, label: 'True class', padding: 0.04 },
    color: { type: 'linear', domain: [0, 1], range: ['#f2f5f9', COLOR.blue] },
    marks: [
      Plot.cell(cells, { x: 'x', y: 'y', fill: 'share' }),
      [true, false].map((isDark) =>
        Plot.text(
          cells.filter(({ share, n }) => share > 0.65 === isDark && (n > 0 || !isWide)),
          { x: 'x', y: 'y', text: ({ n }) => count(n), fill: isDark ? 'white' : COLOR.ink },
        ),
      ),
    ],
  });
  const recalls = shown.flatMap((place, y) =>
    sizes[place] > 0 ? { y, recall: (100 * confusion[place][place]) / sizes[place], n: sizes[place] } : [],
  );
  const recall = draw('Recall of each class', {
    ...rows,
    y: { ...rows.y, padding: shown.length < 5 ? 0.5 : 0.25 },
    width,
    height,
    marginRight: 124,
    x: { domain: [0, 100], label: 'Recall (%)', grid: true, ticks: 4 },
    marks: [
      Plot.barX(recalls, { x: 'recall', y: 'y', fill: COLOR.blue }),
      Plot.text(recalls, {
        x: 100,
        y: 'y',
        text: ({ recall, n }) => `${recall.toFixed(1)}% of ${count(n)}`,
        textAnchor: 'start',
        dx: 8,
      }),
    ],
  });
  const only =
    shown.length < classes.length &&
    ` Of ${classes.length} classes, only the ${shown.length} with the lowest recall are shown.`;
  const figures = [
    figure('Confusion matrix', matrix, [`Counts of ${noun}s. Those off the diagonal are mistakes.`, only]),
    figure('Recall of each class', recall, [`The share of each class's ${noun}s that got the right answer.`, only]),
  ];
  return isWide ? figures : sideBySide(...figures);
}

function calibration({ truth, predicted, confidence }: Results): Content {
  const rows = range(predicted.length)
    .filter((row) => predicted[row] >= 0)
    .sort((a, b) => confidence[a] - confidence[b]);
  const mean = (own: number[], of: (row: number) => number): number => (100 * sum(own.map(of))) / own.length;
  const binOf = (own: number[]) => ({
    size: own.length,
    stated: mean(own, (row) => confidence[row]),
    right: mean(own, (row) => Number(predicted[row] === truth[row])),
  });
  const bins = chunks(rows, Math.ceil(rows.length / Math.min(8, Math.ceil(rows.length / 15)))).map(binOf);
  const least = 10 * Math.floor(Math.min(50, ...bins.flatMap(({ stated, right }) => [stated, right])) / 10);
  const plot = draw('Calibration', {
    height: 270,
    x: { domain: [least, 100], label: 'Stated probability of the predicted class (%)', grid: true },
    y: { domain: [least, 100], label: 'Predictions that were right (%)', grid: true },
    marks: [
      Plot.link([0], { x1: least, y1: least, x2: 100, y2: 100, stroke: COLOR.grey, strokeDasharray: '4 3' }),
      Plot.line(bins, { x: 'stated', y: 'right', stroke: COLOR.blue, marker: 'circle' }),
    ],
  });
  const { stated, right } = binOf(rows);
  const tally = table(
    ['#Stated probability', '#Right', '#Results'],
    bins.map(({ stated, right, size }) => [percent(stated / 100), percent(right / 100), count(size)]),
  );
  return sideBySide(
    figure('Calibration', plot, 'Below the dashed line the model is too sure, and above it too modest.'),
    figure(
      'Can its probabilities be trusted?',
      tally,
      `Results in order of the model's confidence. On average it was ${percent(stated / 100)} sure, and ${percent(right / 100)} right.`,
    ),
  );
}

function numberFigures(name: string, { truth, predicted }: Results, worst: number[], margin?: number): Content {
  const rows = range(predicted.length);
  const drawn = [...new Set([...spreadOver(rows, MOST_DOTS), ...worst])];
  const points = drawn.map((row) => ({ truth: truth[row], given: predicted[row], error: predicted[row] - truth[row] }));
  const ends = points.flatMap(({ truth, given }) => [truth, given]);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const dots = { x: 'truth', fill: COLOR.blue, fillOpacity: drawn.length > 400 ? 0.3 : 0.6, r: 2.8 };
  const label = clipped(name, 28);
  const scale = { domain: [low, high], nice: true, grid: true, ticks: 6 };
  const x = { ...scale, label: `Measured ${label}` };
  const dashed = { stroke: COLOR.grey, strokeDasharray: '4 3' };
  const fit = draw('Predicted against measured', {
    x,
    y: { ...scale, label: `Predicted ${label}` },
    marks: [
      Plot.link([0], { x1: low, y1: low, x2: high, y2: high, ...dashed }),
      Plot.dot(points, { ...dots, y: 'given' }),
    ],
  });
  const residuals = draw('Residuals', {
    x,
    y: { label: `Predicted less measured ${label}`, grid: true, nice: true, ticks: 6 },
    marks: [
      Plot.ruleY([0], { stroke: COLOR.grey }),
      Plot.ruleY(margin === undefined ? [] : [-margin, margin], { ...dashed, stroke: COLOR.red }),
      Plot.dot(points, { ...dots, y: 'error' }),
    ],
  });
  const inside = rows.filter((row) => Math.abs(predicted[row] - truth[row]) <= (margin ?? 0)).length / rows.length;
  return sideBySide(
    figure('Predicted against measured', fit, [
      'A perfect model would put every dot on the dashed line.',
      drawn.length < rows.length && ` ${count(drawn.length)} of ${count(rows.length)} are drawn, the worst among them.`,
    ]),
    figure(
      margin === undefined ? 'Residuals' : 'Residuals and calibration',
      residuals,
      margin === undefined
        ? 'A slope or a curve here is an error that depends on the level.'
        : `The dashed lines are the model's 90% interval, ±${short(margin)}. It held ${percent(inside)} of these results.`,
    ),
  );
}

interface Performance {
  noun: Noun;
  name: string;
  metrics: ClassMetrics | NumberMetrics;
  /** `confidence` is empty where the probabilities are not calibrated. */
  results: Results;
  margin?: number;
}

/** Worst first: the largest errors, or the surest mistakes. */
function worstRows({ metrics, results: { truth, predicted, confidence } }: Performance): number[] {
  const rows = range(predicted.length);
  const badness = rows.map((row) =>
    'rmse' in metrics ? Math.abs(predicted[row] - truth[row]) : (confidence[row] ?? 1),
  );
  return rows
    .filter((row) => predicted[row] !== truth[row] && ('rmse' in metrics || predicted[row] >= 0))
    .sort((a, b) => badness[b] - badness[a])
    .slice(0, WORST);
}

export function performanceSection(title: string, performance: Performance): Content {
  const { name, metrics, results, margin, noun } = performance;
  if ('rmse' in metrics) {
    const { rmse, r2, rpd, bias } = metrics;
    return section(
      title,
      paragraph(
        `RMSE ${short(rmse)}, R² ${short(r2)}, RPD ${short(rpd)}, bias ${signed(withoutRounding(bias, rmse))}.`,
      ),
      numberFigures(name, results, worstRows(performance), margin),
    );
  }
  const { accuracy, precision, recall, f1, mcc } = metrics;
  return section(
    title,
    paragraph(
      `Accuracy ${percent(accuracy)}, MCC ${mcc.toFixed(3)}. Averaged over the classes: precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)}, F1 ${f1.toFixed(3)}.`,
    ),
    classFigures(metrics, results, noun),
    results.confidence.length >= FEWEST_RESULTS && calibration(results),
  );
}

export function worstSection(performance: Performance): Content {
  const { ids, truth, predicted, confidence } = performance.results;
  const { metrics, noun } = performance;
  const rows = worstRows(performance);
  if (rows.length === 0) return undefined;
  const digits = (value: number): number => Number(value.toPrecision(4));
  const sureness = (row: number): string[] => (confidence.length > 0 ? [percent(confidence[row])] : []);
  return section(
    `The worst-predicted ${noun}s`,
    paragraph('Check these first for a wrong label or a bad measurement.'),
    'rmse' in metrics
      ? table(
          ['Id', '#Measured', '#Predicted', '#Error'],
          rows.map((row) => [
            ids[row],
            digits(truth[row]),
            digits(predicted[row]),
            signed(predicted[row] - truth[row]),
          ]),
        )
      : table(
          ['Id', 'True class', 'Predicted', ...(confidence.length > 0 ? ['#Its probability'] : [])],
          rows.map((row) => [ids[row], metrics.classes[truth[row]], metrics.classes[predicted[row]], ...sureness(row)]),
        ),
  );
}
