// The ranges of brightness, a pixel's mean over the bands, that hold background and glare.
import { native } from '../../native/addon.js';
import type { CubeScan } from '../../native/binding.js';
import { quantile, range } from '../../support/lists.js';
import { spreadOver } from '../../support/spread.js';
import type { Background } from './source.js';

const SURVEYED_PIXELS = 30_000;
/** A backdrop holds three corners, and this share of the frame's edge. */
const LEAST_OF_RIM = 0.4;
/** In reflectance, no food is as dark as this over a whole spectrum. */
const BLACK = 0.12;
/** In counts, a dark backdrop has under this share of the subject's brightness. */
const DARK = 0.25;
/** Any other backdrop is neutral, its spectrum varying by under this share, and stands out from the subject by this ratio. */
const [NEUTRAL, CONTRAST] = [0.3, 0.7];
const BACKDROP_PIXELS = 16;
/** Glare is brighter than white, and than this many times the subject. */
const GLARE = 1.5;

export type Limits = Pick<CubeScan, 'darkest' | 'brightest' | 'glare'>;

export const NO_LIMITS: Limits = { darkest: -Infinity, brightest: Infinity, glare: Infinity };

const median = (values: number[]): number => quantile(values, 0.5);

/**
 * Midway between a backdrop that is darker than the subject and the subject's darker parts. It is anchored on the
 * backdrop, since a split of the histogram could fall between lean and fat.
 */
function cutAbove(
  all: number[],
  rim: number[],
  corners: number[],
): { cut: number; backdrop: number; subject: number } | undefined {
  const backdrop = quantile(rim, LEAST_OF_RIM / 2);
  const noise = backdrop - quantile(rim, LEAST_OF_RIM / 20);
  const clear = backdrop + Math.max(4 * noise, 0.08 * (quantile(all, 0.998) - backdrop));
  const above = all.filter((level) => level > clear);
  if (above.length === 0) return undefined;
  const cut = Math.max(clear, (backdrop + quantile(above, 0.25)) / 2);
  const share = (levels: number[]): number => levels.filter((level) => level <= cut).length / levels.length;
  return share(corners) >= 0.75 && share(rim) >= LEAST_OF_RIM ? { cut, backdrop, subject: median(above) } : undefined;
}

/** `isFood` says whether a brightness is known to be that of samples, and so no backdrop. */
export function findLimits(
  scan: CubeScan,
  lines: Uint32Array,
  background: Background,
  isFood: (level: number) => boolean,
): Limits {
  if (background === 'none') return NO_LIMITS;
  const { samples } = scan.layout;
  const { states, brightness } = native.cubeImages(scan, lines, new Float32Array());
  const levelsAt = (pixels: number[]): number[] => pixels.filter((at) => states[at] === 0).map((at) => brightness[at]);
  const count = Math.min(SURVEYED_PIXELS, states.length);
  const spread = (index: number): number =>
    count < states.length ? Math.floor(((index * 0.6180339887) % 1) * states.length) : index;
  const all = levelsAt(range(count).map(spread));
  const bottom = states.length - samples;
  // The sides count by their length in the cube, however few lines were surveyed.
  const across = range(Math.ceil((samples * lines.length) / scan.layout.lines)).map((index, _, { length }) =>
    Math.floor((index * samples) / length),
  );
  const edge = [
    ...across.flatMap((x) => [x, bottom + x]),
    ...range(lines.length).flatMap((y) => [y * samples, (y + 1) * samples - 1]),
  ];
  const cornerPixels = [0, samples - 1, bottom, bottom + samples - 1];
  const [rim, corners] = [levelsAt(edge), levelsAt(cornerPixels)];

  const isNeutral = (isBackdrop: (level: number) => boolean): boolean => {
    const own = edge.filter((at) => states[at] === 0 && isBackdrop(brightness[at]));
    const wanted = spreadOver(own, BACKDROP_PIXELS).map(
      (at) => lines[Math.floor(at / samples)] * samples + (at % samples),
    );
    const { means } = native.columnScale({
      data: native.cubePixels(scan, Uint32Array.from(wanted).sort()).values,
      cols: scan.places.length,
    });
    return quantile(means, 0.9) - quantile(means, 0.1) < NEUTRAL * quantile(means, 0.9);
  };

  const limits = { ...NO_LIMITS, darkest: background === 'auto' ? -Infinity : background };
  if (background === 'auto' && rim.length > 0) {
    const inFractions = median(all) < 1;
    // Glare on a close crop must not pass for a subject on a darker backdrop.
    const matte = inFractions ? all.filter((level) => level <= 1) : all;
    const [dark, light] = [1, -1].map((sign) => {
      const [own, edges, ends] = [matte, rim, corners.length > 0 ? corners : rim].map((levels) =>
        levels.map((level) => sign * level),
      );
      const found = cutAbove(own, edges, ends);
      return found && !isFood(sign * found.backdrop)
        ? { cut: sign * found.cut, backdrop: Math.abs(found.backdrop), subject: sign * found.subject }
        : undefined;
    });
    const isBlack =
      dark && dark.backdrop < (inFractions ? Math.min(BLACK, CONTRAST * dark.subject) : DARK * dark.subject);
    if (dark && (isBlack || (dark.backdrop < CONTRAST * dark.subject && isNeutral((level) => level <= dark.cut))))
      limits.darkest = dark.cut;
    else if (light && light.subject < CONTRAST * light.backdrop && isNeutral((level) => level >= light.cut))
      limits.brightest = light.cut;
  }
  const subject = median(all.filter((level) => level >= limits.darkest && level <= limits.brightest));
  // Only a cube in fractions of white can show what is brighter than white.
  return { ...limits, glare: subject > 0.001 && subject < 1 ? Math.max(1, GLARE * subject) : Infinity };
}
