import * as Plot from '@observablehq/plot';
import type { SampleExplanation } from '../explain/explain.js';
import { short } from '../support/numbers.js';
import { legend } from './groups.js';
import { type Content, clipped, figure, type Html, html } from './html.js';
import { COLOR, draw } from './plot.js';
import type { Strip } from './task.js';

const SIDE = 200;

function gallery(columns: number, items: [picture: Html, title: string, detail: string][]): Html {
  const cells = items.map(
    ([picture, title, detail]) => html`<div>${picture}<b>${clipped(title, 40)}</b>${clipped(detail, 60)}</div>`,
  );
  return html`<div class="gallery" style="--columns:${columns}">${cells}</div>`;
}

/** `labels` has a group and an id for each picture of a strip. */
export function pictureFigures(strips: Strip[], labels: [group: string, id: string][]): Content {
  return strips.map(({ input, step, kind, urls }) => {
    const [title, caption] =
      kind === 'subjects'
        ? ['masked subjects', 'Only the part in full colour is measured. Any backdrop is faded out.']
        : step === 'field'
          ? [
              'field images',
              'Both sides run along the spectrum from the top left. Blue is the least value and yellow the greatest.',
            ]
          : ['images', 'As the network is given them.'];
    const items = urls.map((url, row): [Html, string, string] => [
      html`<img src="${url}" alt="${title}">`,
      ...labels[row],
    ]);
    return figure(`${input}: ${title}`, gallery(6, items), caption);
  });
}

/** `strips` has a picture for each of `samples`. */
export function heatMapFigures(strips: Strip[], samples: SampleExplanation[]): Content {
  return strips.map(({ input, kind, urls }) => {
    const items = samples.flatMap(({ id, prediction, heatMaps }, row): [Html, string, string][] => {
      const patches = kind === 'images' && heatMaps?.find((map) => map.input === input)?.patches;
      if (!patches) return [];
      const cells = patches.flatMap((line, y) => line.map((value, x) => ({ x, y, value })));
      const most = Math.max(...cells.map(({ value }) => Math.abs(value)));
      const side = { axis: null, padding: 0 };
      const plot = draw('Heat map', {
        ...{
          width: SIDE,
          height: SIDE,
          marginLeft: 0,
          marginRight: 0,
          marginTop: 0,
          marginBottom: 0,
          x: side,
          y: side,
        },
        marks: [
          Plot.image([0], {
            src: urls[row],
            width: SIDE,
            height: SIDE,
            frameAnchor: 'middle',
            imageFilter: 'grayscale(1)',
            opacity: 0.55,
          }),
          Plot.cell(cells, {
            x: 'x',
            y: 'y',
            fill: ({ value }) => (value > 0 ? COLOR.red : COLOR.blue),
            fillOpacity: { value: ({ value }) => (0.8 * Math.abs(value)) / (most || 1), scale: null },
          }),
        ],
      });
      const answer = typeof prediction === 'number' ? short(prediction) : prediction;
      return [[plot, answer, `${clipped(id, 30)}; strongest patch ${short(most)}`]];
    });
    const key = legend([
      { color: COLOR.red, glyph: '■', label: 'raises the score' },
      { color: COLOR.blue, glyph: '■', label: 'lowers it' },
    ]);
    return (
      items.length > 0 &&
      figure(
        `${input}: where the network looked`,
        [key, gallery(4, items)],
        'What each patch adds to the score of a plain image of the same mean colour. Each map has its own scale.',
      )
    );
  });
}
