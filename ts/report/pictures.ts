import * as Plot from '@observablehq/plot';
import type { SampleExplanation } from '../explain/explain.js';
import { short } from '../support/numbers.js';
import { type Content, clipped, figure, type Html, html, idLine } from './html.js';
import { COLOR, draw } from './plot.js';
import { answerOf, SIGNS } from './shapley.js';
import type { Strip } from './task.js';

const SIDE = 200;

function gallery(columns: number, items: [picture: Html, title: string, id: string][]): Html {
  const cells = items.map(
    ([picture, title, id]) => html`<div>${picture}<b>${clipped(title, 40)}</b>${idLine(id)}</div>`,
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
    const maps = samples.map(({ heatMaps }) => heatMaps?.find((map) => map.input === input)?.patches);
    const most = Math.max(...maps.flatMap((patches) => patches?.flat().map(Math.abs) ?? []));
    const items = samples.flatMap((sample, row): [Html, string, string][] => {
      const patches = kind === 'images' && maps[row];
      if (!patches) return [];
      const cells = patches.flatMap((line, y) => line.map((value, x) => ({ x, y, value })));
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
      return [[plot, answerOf(sample), sample.id]];
    });
    return (
      items.length > 0 &&
      figure(
        `${input}: where the network looked`,
        [SIGNS, gallery(4, items)],
        `What each patch adds to the score of a plain image of the same mean colour. The maps share one scale, on which the strongest colour is ${short(most)}.`,
      )
    );
  });
}
