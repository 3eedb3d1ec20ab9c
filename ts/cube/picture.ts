// A map as a PNG with its legend.
import { escape as escapeMarkup } from 'html-escaper';
import { loadSharp, pixelsOf } from '../data/photo/sharp.js';
import type { Outcome } from '../data/target.js';
import type { Pixels } from '../kernels/photos.js';
import type { MappedStrip } from '../native/binding.js';
import { quantile, range, sum } from '../support/lists.js';
import { percent, short } from '../support/numbers.js';
import { packagePath } from '../support/package.js';
import { type Color, classColor, heatColor, MASKED } from './colors.js';
import type { CubeMap } from './map.js';
import type { Strip } from './superpixels.js';

/** A larger cube is shown by every second pixel, or third; a smaller one is enlarged. The raster has them all. */
const [SMALLEST_SIDE, LARGEST_SIDE] = [560, 3000];
const HEAT_LEVELS = 256;
const LONGEST_LABEL = 40;

export class Preview {
  readonly width: number;
  readonly height: number;
  readonly values: Float32Array;
  readonly #samples: number;
  readonly #stride: number;

  constructor(samples: number, lines: number) {
    this.#samples = samples;
    this.#stride = Math.ceil(Math.max(samples, lines) / LARGEST_SIDE);
    [this.width, this.height] = [samples, lines].map((side) => Math.ceil(side / this.#stride));
    this.values = new Float32Array(this.width * this.height);
  }

  add({ first, count, values }: Strip & MappedStrip): void {
    const stride = this.#stride;
    for (let y = Math.ceil(first / stride); y * stride < first + count; y++)
      for (let x = 0; x < this.width; x++)
        this.values[y * this.width + x] = values[(y * stride - first) * this.#samples + x * stride];
  }
}

type Layer = Pixels & { left: number; top: number };

function painted(
  width: number,
  height: number,
  left: number,
  top: number,
  colorAt: (x: number, y: number) => Color,
): Layer {
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0, at = 0; y < height; y++)
    for (let x = 0; x < width; x++) {
      const color = colorAt(x, y);
      for (let channel = 0; channel < 3; channel++) rgb[at++] = color[channel];
    }
  return { rgb, width, height, left, top };
}

/** In the package's own font, since a server may have none. `middle` is the height that it is centred on. */
async function lettered(text: string, size: number, left: number, middle: number): Promise<Layer> {
  const shown = [...text.replace(/[\p{Cc}\p{Z}]+/gu, ' ')].slice(0, LONGEST_LABEL + 10).join('');
  const letters = loadSharp()({
    text: {
      text: escapeMarkup(/[\p{L}\p{N}]/u.test(shown) ? shown : `"${shown}"`),
      font: `DejaVu Sans ${size}`,
      fontfile: packagePath('assets/DejaVuSans.ttf'),
      rgba: true,
    },
  });
  const pixels = await pixelsOf(letters.flatten({ background: 'white' }));
  return { ...pixels, left, top: Math.max(0, Math.round(middle - pixels.height / 2)) };
}

/** On white. Copying their rows takes a fraction of the time that sharp's `composite` does. */
function pasted(layers: Layer[], margin: number, leastHeight: number): Promise<Buffer> {
  const width = Math.max(...layers.map((layer) => layer.left + layer.width)) + margin;
  const height = Math.max(leastHeight, ...layers.map((layer) => layer.top + layer.height));
  const page = Buffer.alloc(3 * width * height, 255);
  for (const { rgb, left, top, ...own } of layers)
    for (let y = 0; y < own.height; y++)
      page.set(rgb.subarray(3 * y * own.width, 3 * (y + 1) * own.width), 3 * ((top + y) * width + left));
  return loadSharp()(page, { raw: { width, height, channels: 3 } })
    .png()
    .toBuffer();
}

export async function drawMap(preview: Preview, { name, classes }: Outcome, map: CubeMap): Promise<Buffer> {
  const zoom = Math.ceil(SMALLEST_SIDE / Math.max(preview.width, preview.height));
  const [width, height] = [zoom * preview.width, zoom * preview.height];
  const size = Math.max(14, Math.round(Math.max(width, height) / 55));
  const [left, pitch] = [width + 2 * size, Math.round(1.8 * size)];
  // The ends of the scale leave out one pixel in a hundred, or a few wild ones would take all its contrast.
  const scored = classes.length > 0 ? [] : preview.values.filter((value) => !Number.isNaN(value));
  const [low = 0, high = 0] =
    scored.length > 0 ? [0.01, 0.99].map((share) => quantile(scored, share)) : (map.range ?? []);
  const colors =
    classes.length > 0
      ? classes.map((_, place) => classColor(place))
      : range(HEAT_LEVELS).map((level) => heatColor(level / (HEAT_LEVELS - 1)));
  const heatLevel = (share: number): number => Math.max(0, Math.min(HEAT_LEVELS - 1, Math.floor(HEAT_LEVELS * share)));
  const colorOf = (value: number): Color =>
    Number.isNaN(value)
      ? MASKED
      : colors[classes.length > 0 ? value : heatLevel(high > low ? (value - low) / (high - low) : 0.5)];

  const layers: (Layer | Promise<Layer>)[] = [
    painted(width, height, 0, 0, (x, y) =>
      colorOf(preview.values[Math.floor(y / zoom) * preview.width + Math.floor(x / zoom)]),
    ),
    lettered(name, Math.round(1.2 * size), left, pitch),
  ];
  let top = 2 * pitch;
  const entry = (color: Color, text: string): void => {
    layers.push(
      painted(size, size, left, top, () => color),
      lettered(text, size, left + pitch, top + size / 2),
    );
    top += pitch;
  };
  for (const [place, label] of classes.entries())
    entry(colors[place], `${label.slice(0, LONGEST_LABEL)}: ${percent(map.shares?.[label] ?? 0)}`);
  if (classes.length === 0) {
    const length = 8 * pitch;
    layers.push(painted(size, length, left, top, (_, y) => colors[heatLevel(1 - y / length)]));
    for (const share of [0, 0.25, 0.5, 0.75, 1])
      layers.push(lettered(short(high - share * (high - low)), size, left + pitch, top + share * length));
    top += length + pitch;
  }
  if (sum(Object.values(map.masked)) > 0) entry(MASKED, 'masked');

  return pasted(await Promise.all(layers), 2 * size, top + pitch);
}
