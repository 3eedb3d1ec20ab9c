import { z } from 'zod';
import { type SuperpixelSettings, scoreDirections, segmentStrip, stripsOf, texturesOf } from '../cube/superpixels.js';
import { openCube } from '../data/cube/cube.js';
import { type Origin, TEXTURES } from '../data/cube/source.js';
import type { Table } from '../data/frame.js';
import type { SpectrumSpec } from '../data/inputs.js';
import { cancelled, isCancelled } from '../support/cancel.js';
import { groupBy, numbered, range } from '../support/lists.js';
import { transform } from './step.js';

/** Training rows are single pixels. Which bands' texture will be wanted is learned later, so all are measured. */
function inSuperpixels(
  input: Table,
  origins: Required<Origin>[],
  spec: SpectrumSpec,
  settings: SuperpixelSettings,
): Table {
  const [of, parts] = [new Uint32Array(input.rows), [] as Float32Array[]];
  const axis = settings.texture ? spec.axis : [];
  let known = 0;
  for (const [source, rows] of groupBy(range(input.rows), (row) => origins[row].cube)) {
    const cube = openCube(source, spec);
    const [{ samples }, directions] = [cube.header.layout, scoreDirections(cube)];
    for (const strip of stripsOf(cube)) {
      if (isCancelled()) cancelled();
      const placeOf = (row: number): number => origins[row].pixel - strip.first * samples;
      const own = rows.filter((row) => placeOf(row) >= 0 && placeOf(row) < strip.count * samples);
      if (own.length === 0) continue;
      const whole = segmentStrip(cube, strip, directions, settings);
      const used = numbered(own.map((row) => whole.labels[placeOf(row)]));
      const renumbered = new Uint32Array(whole.count + 1);
      for (const [place, row] of own.entries()) renumbered[whole.labels[placeOf(row)]] = used[place] + 1;
      const needed = { ...whole, labels: whole.labels.map((label) => renumbered[label]), count: new Set(used).size };
      for (const [place, row] of own.entries()) of[row] = known + used[place];
      parts.push(texturesOf(cube, spec, needed, axis));
      known += needed.count;
    }
  }
  const textures = new Float32Array(new SharedArrayBuffer(4 * known * axis.length * TEXTURES.length));
  parts.reduce((offset, part) => {
    textures.set(part, offset);
    return offset + part.length;
  }, 0);
  return {
    ...input,
    pixels: undefined,
    origins: undefined,
    patches: { of, textures, axis, votes: settings.form === 'superpixel' },
  };
}

export const superpixels = transform({
  name: 'superpixels',
  role: 'fixed',
  takes: 'table',
  gives: 'table',
  settings: z.strictObject({
    side: z.int().min(2).max(100).default(10),
    compactness: z.number().gt(0).default(5),
    /** Whether a superpixel's pixels vote on one answer, or each has its own. */
    form: z.enum(['superpixel', 'pixel']).default('superpixel'),
    /** Whether to measure their texture, for `forest-rfe` to choose from. */
    texture: z.boolean().default(false),
  }),
  fit: (_, settings) => settings,
  // Mapping cuts each strip itself, since it needs the texture at a few bands only; its rows pass through.
  apply: (input, settings) =>
    input.pixels ? inSuperpixels(input, input.origins as Required<Origin>[], input.pixels, settings) : input,
});
