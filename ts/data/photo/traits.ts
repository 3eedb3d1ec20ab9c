import type { Pixels } from '../../kernels/photos.js';
import { range } from '../../support/lists.js';

const PROBES = 509;
const NEAR_BLACK = 40;

/** Gross differences between photos, each as it ends the sentence "the photo ...". */
export const TRAITS = { blank: 'is blank', grey: 'has no colour', darkCorners: 'has a dark backdrop' } as const;

export type Trait = keyof typeof TRAITS;

/** From a few hundred pixels spread over the frame. */
export function traitsOf({ rgb, width, height }: Pixels): Trait[] {
  const pixel = (at: number): number[] => [rgb[3 * at], rgb[3 * at + 1], rgb[3 * at + 2]];
  const area = width * height;
  // Steps of the golden ratio fall evenly on both axes, whatever the width.
  const probes = range(PROBES).map((probe) => pixel(Math.floor(((probe * 0.6180339887) % 1) * area)));
  const corners = [0, width - 1, area - width, area - 1].map(pixel);
  const holds: Record<Trait, boolean> = {
    blank: probes.every((color) => color.every((level, channel) => Math.abs(level - probes[0][channel]) <= 1)),
    grey: probes.every((color) => Math.max(...color) - Math.min(...color) <= 1),
    darkCorners: corners.every((color) => Math.max(...color) < NEAR_BLACK),
  };
  return (Object.keys(holds) as Trait[]).filter((trait) => holds[trait]);
}
