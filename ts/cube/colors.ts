import { rgb } from 'd3-color';
import { interpolateSinebow, interpolateViridis } from 'd3-scale-chromatic';

export type Color = [number, number, number];

/** Okabe and Ito's, then Tol's muted ones: readers with any common colour blindness can tell each set apart. */
const DISTINCT =
  '0072b2 e69f00 009e73 d55e00 cc79a7 56b4e9 f0e442 332288 882255 999933 117733 aa4499 ddcc77 44aa99 661100 222222'.split(
    ' ',
  );

export const MASKED: Color = [228, 230, 234];

function channels(text: string): Color {
  const { r, g, b } = rgb(text);
  return [r, g, b];
}

export function classColor(place: number): Color {
  return channels(place < DISTINCT.length ? `#${DISTINCT[place]}` : interpolateSinebow((place * 0.618) % 1));
}

/** From 0 to 1. */
export function heatColor(share: number): Color {
  return channels(interpolateViridis(share));
}
