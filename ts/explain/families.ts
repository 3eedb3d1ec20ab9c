// Photo features in everyday words. A hundred of them each say a little, so they are also added up by family.
import type { Explanation, SampleExplanation } from './explain.js';

const CHANNELS: Record<string, string> = {
  'rgb.r': 'red',
  'rgb.g': 'green',
  'rgb.b': 'blue',
  'hsv.h': 'hue',
  'hsv.s': 'saturation',
  'hsv.v': 'brightness',
  'lab.l': 'lightness (L*)',
  'lab.a': 'redness (a*)',
  'lab.b': 'yellowness (b*)',
};

const FAMILIES: Record<string, string> = {
  ...CHANNELS,
  glcm: 'roughness (GLCM)',
  lbp: 'grain (LBP)',
  gabor: 'streaks (Gabor)',
  'red-ratio': 'share of red',
  circularity: 'roundness',
  network: 'photo (CNN)',
};

/** `own` is the feature's name without its input's. */
export function photoFamily(input: string, own: string): string {
  const parts = own.replace(/^(half|chroma)\./, '').split('.');
  const family = FAMILIES[parts.slice(0, 2).join('.')] ?? FAMILIES[parts[0]] ?? own;
  return input === 'photo' ? family : `${input}: ${family}`;
}

export function byFamily({ features }: Explanation, { contributions }: SampleExplanation): Map<string, number> {
  const totals = new Map<string, number>();
  for (const { name, family } of features) totals.set(family, (totals.get(family) ?? 0) + contributions[name]);
  return totals;
}

export function largestFamilies(explanation: Explanation, sample: SampleExplanation, most: number): [string, number][] {
  return [...byFamily(explanation, sample)].sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).slice(0, most);
}
