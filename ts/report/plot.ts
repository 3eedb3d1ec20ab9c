// Observable Plot, drawn to static SVG.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { clipped, Html } from './html.js';

export const WIDTH = { full: 840, half: 405 };

/** Okabe and Ito's colours, which readers with any common colour blindness can tell apart. */
export const COLOR = {
  blue: '#0072b2',
  orange: '#e69f00',
  green: '#009e73',
  red: '#d55e00',
  purple: '#cc79a7',
  sky: '#56b4e9',
  ink: '#1c2430',
  grey: '#8a93a0',
};

const { document } = parseHTML('<html></html>');

/** `name` is what a screen reader calls it. */
export function draw(name: string, options: Plot.PlotOptions): Html {
  const svg = Plot.plot({
    document,
    ariaLabel: name,
    width: WIDTH.half,
    height: 300,
    marginLeft: 58,
    marginBottom: 42,
    marginTop: 12,
    marginRight: 20,
    style: { fontSize: '12px', fontFamily: 'inherit' },
    ...options,
    x: { labelAnchor: 'center', labelArrow: 'none', ...options.x },
    y: { labelAnchor: 'center', labelArrow: 'none', ...options.y },
  });
  // Hundredths of a pixel are enough, and halve the file.
  const rounded = svg.outerHTML.replace(/ (?:d|c?[xy][12]?|transform)="[^"<>]*"(?=[^<>]*>)/g, (attribute: string) =>
    attribute.replace(/(\.\d\d)\d+(?![\de])/g, '$1'),
  );
  return new Html(rounded);
}

/** An axis with a row for each of these texts, by place, so that Plot never takes one for a number or a date. */
export function rowsNamed(labels: string[], length: number = 30): { y: Plot.ScaleOptions; marginLeft: number } {
  const shown = labels.map((label) => clipped(label, length));
  return {
    y: { type: 'band', domain: [...labels.keys()], tickFormat: (row: number) => shown[row], tickSize: 0, label: null },
    marginLeft: 18 + 6.8 * Math.max(...shown.map((label) => label.length)),
  };
}
