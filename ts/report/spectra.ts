import * as Plot from '@observablehq/plot';
import type { Table } from '../data/frame.js';
import type { SpectrumSpec } from '../data/inputs.js';
import type { Samples } from '../data/samples.js';
import type { Explanation } from '../explain/explain.js';
import { runsOf } from '../explain/runs.js';
import { rowOf, takeRows } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { quietBands } from '../steps/trim-noise.js';
import { range } from '../support/lists.js';
import { short } from '../support/numbers.js';
import { spreadOver } from '../support/spread.js';
import { type Group, legend } from './groups.js';
import { type Content, figure } from './html.js';
import { COLOR, draw, WIDTH } from './plot.js';
import { standsOut, whiskerOf } from './shapley.js';

const MOST_POINTS = 600;
const MOST_LINES = 30;
const MOST_INPUTS = 8;
const MARKED_BANDS = 3;

function spectraIn({ inputs }: Samples): { spec: SpectrumSpec; frame: Table }[] {
  return inputs
    .flatMap(({ spec, frame }) => (spec.kind === 'spectrum' ? { spec, frame: frame as Table } : []))
    .slice(0, MOST_INPUTS);
}

function axesOf({ axis, unit, references }: SpectrumSpec): Plot.PlotOptions {
  const label = { nm: 'Wavelength (nm)', 'cm-1': 'Wavenumber (cm⁻¹)' }[unit ?? ''] ?? 'Band (as headed in the table)';
  return {
    width: WIDTH.full,
    marginLeft: 82,
    x: { label, domain: [axis[0], axis[axis.length - 1]], tickFormat: '~f' },
    y: {
      label: references.length > 0 ? 'Reflectance (share of white)' : 'Signal (as in the table)',
      grid: true,
      ticks: 6,
    },
  };
}

/** The bands to draw, and the channels that place them and break their lines at gaps. */
function along({ axis }: SpectrumSpec): [number[], Record<'x' | 'z', (band: number) => number>] {
  const runs = runsOf(axis);
  return [spreadOver(range(axis.length), MOST_POINTS), { x: (band) => axis[band], z: (band) => runs[band] }];
}

type Curve = Record<'y' | 'y1' | 'y2', (band: number) => number>;

/** The mean, in a ribbon of one standard deviation or of no width. */
function meanCurve(spectra: Table, hasRibbon: boolean): Curve {
  const { means, deviations } = native.columnScale(spectra);
  // The kernel gives a constant column a deviation of 1, to divide by.
  const spread = (band: number): number => (!hasRibbon || deviations[band] === 1 ? 0 : deviations[band]);
  return {
    y: (band) => means[band],
    y1: (band) => means[band] - spread(band),
    y2: (band) => means[band] + spread(band),
  };
}

function curveMarks(spec: SpectrumSpec, { y, y1, y2 }: Curve, color: string): Plot.Markish[] {
  const [bands, at] = along(spec);
  return [
    Plot.areaY(bands, { ...at, y1, y2, fill: color, fillOpacity: 0.1, clip: true }),
    Plot.line(bands, { ...at, y, stroke: color, strokeWidth: 1.8, clip: true }),
  ];
}

export function spectraFigures(samples: Samples, groups: Group[], by: string, explanation?: Explanation): Content {
  const all = spectraIn(samples);
  return all.map(({ spec, frame }) => {
    // A band of one wavelength is given some width.
    const least = (spec.axis[spec.axis.length - 1] - spec.axis[0]) / 300;
    const bands = (explanation?.bands ?? [])
      .filter(({ input }) => input === spec.name)
      .map((band) => ({
        ...band,
        ...(band.to === band.from && { from: band.from - least, to: band.to + least }),
      }));
    const marked = bands.filter((band) => explanation && standsOut(explanation, band)).slice(0, MARKED_BANDS);
    const [axes, hasRibbons] = [axesOf(spec), groups.length <= 4];
    const curves = groups.map(({ rows }) => meanCurve(takeRows(frame, rows), hasRibbons));
    const quiet = new Set(quietBands(frame));
    const isScaled = (band: number): boolean =>
      quiet.has(band) || bands.some(({ from, to }) => from <= spec.axis[band] && spec.axis[band] <= to);
    const [drawn] = along(spec);
    const heights = drawn.filter(isScaled).flatMap((band) => curves.flatMap(({ y1, y2 }) => [y1(band), y2(band)]));
    const spectra = draw('Spectra', {
      ...axes,
      ...(bands.length > 0 && { x: { ...axes.x, label: null }, marginBottom: 26 }),
      y: { ...axes.y, domain: [Math.min(...heights), Math.max(...heights)] },
      height: 270,
      marginTop: 20,
      marks: [
        Plot.rectX(marked, { x1: 'from', x2: 'to', fill: COLOR.ink, fillOpacity: 0.08, inset: 0.5 }),
        Plot.text(marked, {
          x: ({ from, to }) => (from + to) / 2,
          text: (_, rank) => String(rank + 1),
          frameAnchor: 'top',
          dy: -15,
          fontWeight: 600,
        }),
        groups.map(({ color }, group) => curveMarks(spec, curves[group], color)),
      ],
    });
    const importance =
      bands.length > 0 &&
      draw('Importance by band', {
        ...axes,
        height: 150,
        y: { label: 'Importance', grid: true, ticks: 3, tickFormat: short },
        marks: [
          Plot.rectY(bands, {
            x1: 'from',
            x2: 'to',
            y: 'importance',
            fill: (band) => (marked.includes(band) ? '#566070' : '#b4bcc7'),
            insetLeft: bands.length > 100 ? 0 : 0.5,
            insetRight: bands.length > 100 ? 0 : 0.5,
          }),
          Plot.ruleX(bands, {
            x: ({ from, to }) => (from + to) / 2,
            y1: (band) => whiskerOf(band)[0],
            y2: (band) => whiskerOf(band)[1],
            filter: 'error',
          }),
          Plot.ruleY([0]),
        ],
      });
    return figure(
      `${all.length > 1 ? `${spec.name}: spectra` : 'Spectra'} by ${by}`,
      [legend(groups), spectra, importance],
      [
        `The mean of each group${hasRibbons ? ', in a ribbon of one standard deviation' : ''}.`,
        !drawn.every(isScaled) && ' Noise at the ends may run off the scale.',
        marked.length > 0 && ' The bands that mattered most are shaded and ranked.',
        importance && marked.length === 0 && ' No band stands out from the other features and from its error.',
        importance && " A band's importance is the mean size of its contribution to the score.",
        bands.some(({ error }) => error > 0) && ' Whiskers reach two standard errors each way.',
      ],
    );
  });
}

export function screenedFigures(samples: Samples, excluded: number[]): Content {
  const screened = new Set(excluded);
  const kept = range(samples.ids.length).filter((row) => !screened.has(row));
  return spectraIn(samples).map(({ spec, frame }) => {
    const [bands, at] = along(spec);
    const lines = excluded
      .slice(0, MOST_LINES)
      .map((row) => rowOf(frame, row))
      .map((values) =>
        Plot.line(bands, {
          ...at,
          y: (band) => values[band],
          stroke: COLOR.red,
          strokeWidth: 0.8,
        }),
      );
    const key = legend([
      {
        color: COLOR.red,
        glyph: '━',
        label: `screened out${excluded.length > MOST_LINES ? ` (the first ${MOST_LINES})` : ''}`,
      },
      { color: COLOR.blue, glyph: '━', label: 'kept: mean and standard deviation' },
    ]);
    const marks = [lines, curveMarks(spec, meanCurve(takeRows(frame, kept), true), COLOR.blue)];
    return figure(`${spec.name}: unusual scans`, [
      key,
      draw('Screened spectra', { ...axesOf(spec), height: 240, marks }),
    ]);
  });
}
