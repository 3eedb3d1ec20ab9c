import * as Plot from '@observablehq/plot';
import type { Table } from '../data/frame.js';
import type { SpectrumSpec } from '../data/inputs.js';
import type { Samples } from '../data/samples.js';
import type { Explanation } from '../explain/explain.js';
import { rowOf, takeRows } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { range } from '../support/lists.js';
import { spreadOver } from '../support/spread.js';
import { type Group, legend } from './groups.js';
import { type Content, figure } from './html.js';
import { COLOR, draw, WIDTH } from './plot.js';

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
    marginLeft: 66,
    x: { label, domain: [axis[0], axis[axis.length - 1]], tickFormat: '~f' },
    y: {
      label: references.length > 0 ? 'Reflectance (share of white)' : 'Signal (as in the table)',
      grid: true,
      ticks: 6,
    },
  };
}

/** The mean, in a ribbon of one standard deviation. */
function meanMarks({ axis }: SpectrumSpec, spectra: Table, color: string, hasRibbon: boolean): Plot.Markish[] {
  const { means, deviations } = native.columnScale(spectra);
  // The kernel gives a constant column a deviation of 1, to divide by.
  const spread = (band: number): number => (deviations[band] === 1 ? 0 : deviations[band]);
  const [bands, x] = [spreadOver(range(axis.length), MOST_POINTS), (band: number) => axis[band]];
  return [
    hasRibbon
      ? Plot.areaY(bands, {
          x,
          y1: (band) => means[band] - spread(band),
          y2: (band) => means[band] + spread(band),
          fill: color,
          fillOpacity: 0.1,
        })
      : null,
    Plot.line(bands, { x, y: (band) => means[band], stroke: color, strokeWidth: 1.8 }),
  ];
}

export function spectraFigures(samples: Samples, groups: Group[], by: string, explanation?: Explanation): Content {
  const all = spectraIn(samples);
  return all.map(({ spec, frame }) => {
    // A band of one wavelength is given some width.
    const least = (spec.axis[spec.axis.length - 1] - spec.axis[0]) / 300;
    const bands = (explanation?.bands ?? [])
      .filter(({ input }) => input === spec.name)
      .map((band, rank) => ({
        ...band,
        rank,
        ...(band.to === band.from && { from: band.from - least, to: band.to + least }),
      }));
    const marked = bands.slice(0, MARKED_BANDS).filter(({ importance }) => importance > 0);
    const [axes, hasRibbons] = [axesOf(spec), groups.length <= 4];
    const spectra = draw('Spectra', {
      ...axes,
      ...(bands.length > 0 && { x: { ...axes.x, label: null }, marginBottom: 26 }),
      height: 270,
      marginTop: 20,
      marks: [
        Plot.rectX(marked, { x1: 'from', x2: 'to', fill: COLOR.ink, fillOpacity: 0.08, inset: 0.5 }),
        Plot.text(marked, {
          x: ({ from, to }) => (from + to) / 2,
          text: ({ rank }) => String(rank + 1),
          frameAnchor: 'top',
          dy: -15,
          fontWeight: 600,
        }),
        groups.map(({ rows, color }) => meanMarks(spec, takeRows(frame, rows), color, hasRibbons)),
      ],
    });
    const importance =
      bands.length > 0 &&
      draw('Importance by band', {
        ...axes,
        height: 150,
        y: { label: 'Importance', grid: true, ticks: 3 },
        marks: [
          Plot.rectY(bands, {
            x1: 'from',
            x2: 'to',
            y: 'importance',
            fill: ({ rank }) => (rank < MARKED_BANDS ? COLOR.ink : '#b4bcc7'),
            insetLeft: bands.length > 100 ? 0 : 0.5,
            insetRight: bands.length > 100 ? 0 : 0.5,
          }),
          Plot.ruleY([0]),
        ],
      });
    return figure(
      `${all.length > 1 ? `${spec.name}: spectra` : 'Spectra'} by ${by}`,
      [legend(groups), spectra, importance],
      [
        `The mean of each group${hasRibbons ? ', in a ribbon of one standard deviation' : ''}.`,
        importance &&
          " The bands that mattered most are shaded and ranked. A band's importance is the mean size of its contribution to the score.",
      ],
    );
  });
}

export function screenedFigures(samples: Samples, excluded: number[]): Content {
  const screened = new Set(excluded);
  const kept = range(samples.ids.length).filter((row) => !screened.has(row));
  return spectraIn(samples).map(({ spec, frame }) => {
    const bands = spreadOver(range(frame.cols), MOST_POINTS);
    const lines = excluded
      .slice(0, MOST_LINES)
      .map((row) => rowOf(frame, row))
      .map((values) =>
        Plot.line(bands, {
          x: (band) => spec.axis[band],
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
    const marks = [lines, meanMarks(spec, takeRows(frame, kept), COLOR.blue, true)];
    return figure(`${spec.name}: unusual scans`, [
      key,
      draw('Screened spectra', { ...axesOf(spec), height: 240, marks }),
    ]);
  });
}
