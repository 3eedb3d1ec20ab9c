// The ranges of brightness, a pixel's mean over the bands, that hold background and glare.
import { native } from '../../native/addon.js';
import type { CubeScan } from '../../native/binding.js';
import { quantile, range, sum } from '../../support/lists.js';
import { spreadOver } from '../../support/spread.js';
import type { Background } from './source.js';

const SURVEYED_PIXELS = 30_000;
/** A backdrop holds three corners, and this share of the frame's edge. */
const LEAST_OF_RIM = 0.4;
/** In reflectance, a neutral one as dark as this needs no corners. */
const PITCH_BLACK = 0.06;
const BINS = 16;
/** A tissue is a peak in the histogram, of at least this share of the subject. */
const LEAST_TISSUE = 0.002;
/** In reflectance, no food is as dark as this over a whole spectrum. */
const BLACK = 0.12;
/** In counts, a dark backdrop has under this share of the subject's brightness. */
const DARK = 0.25;
/** Any other is neutral, its spectrum varying by under this share, or of the opposite colour, and stands out from the subject by this ratio. */
const [NEUTRAL, CONTRAST] = [0.3, 0.7];
const BACKDROP_PIXELS = 16;
/** Glare is brighter than white, and than this many times the subject. */
const GLARE = 1.5;

export type Limits = Pick<CubeScan, 'darkest' | 'brightest' | 'glare'>;

export const NO_LIMITS: Limits = { darkest: -Infinity, brightest: Infinity, glare: Infinity };

const median = (values: number[]): number => quantile(values, 0.5);

/** The emptiest level before the first peak between `from` and `to`; without a peak, what lies there is mixed pixels. */
function valley(levels: number[], from: number, to: number): number {
  const [step, counts] = [(to - from) / BINS, range(BINS).map(() => 0)];
  for (const level of levels) if (level > from && level < to) counts[Math.floor((level - from) / step)]++;
  let lowest = 0;
  for (const [bin, count] of counts.entries()) {
    if (count <= counts[lowest]) lowest = bin;
    else if (count > 3 * counts[lowest] + Math.max(8, LEAST_TISSUE * levels.length)) return from + lowest * step;
  }
  return to;
}

interface Backdrop {
  cut: number;
  backdrop: number;
  subject: number;
  holdsCorners: boolean;
}

/**
 * Midway between a backdrop that is darker than the subject and the subject's darker parts, or short of a tissue that
 * lies nearer. It is anchored on the backdrop, since a split of the histogram could fall between lean and fat.
 */
function cutAbove(all: number[], rim: number[], corners: number[]): Backdrop | undefined {
  const backdrop = quantile(rim, LEAST_OF_RIM / 2);
  const noise = backdrop - quantile(rim, LEAST_OF_RIM / 20);
  const clear = backdrop + Math.max(4 * noise, 0.08 * (quantile(all, 0.998) - backdrop));
  const above = all.filter((level) => level > clear);
  if (above.length === 0) return undefined;
  const midway = Math.max(clear, (backdrop + quantile(above, 0.25)) / 2);
  // The rim shows how unevenly the backdrop is lit.
  const uneven = quantile(
    rim.filter((level) => level <= midway),
    0.8,
  );
  const from = Math.min(midway, Math.max(uneven + noise, (backdrop + clear) / 2));
  const cut = valley(
    all.filter((level) => level > from),
    from,
    midway,
  );
  const share = (levels: number[]): number => levels.filter((level) => level <= cut).length / levels.length;
  const holdsCorners = share(corners) >= 0.75 && share(rim) >= LEAST_OF_RIM;
  return { cut, backdrop, subject: median(above), holdsCorners };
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
  const surveyed = range(count).map(spread);
  const all = levelsAt(surveyed);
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

  const spectrumOf = (pixels: number[], isOwn: (level: number) => boolean): Float64Array => {
    const own = pixels.filter((at) => states[at] === 0 && isOwn(brightness[at]));
    const wanted = spreadOver(own, BACKDROP_PIXELS).map(
      (at) => lines[Math.floor(at / samples)] * samples + (at % samples),
    );
    const data = native.cubePixels(scan, Uint32Array.from(wanted).sort()).values;
    return native.columnScale({ data, cols: scan.places.length }).means;
  };
  /** Tissues of one food rise and fall together; a blue belt under meat does the opposite. */
  const isForeign = (isBackdrop: (level: number) => boolean): boolean => {
    const own = spectrumOf(edge, isBackdrop);
    if (quantile(own, 0.9) - quantile(own, 0.1) < NEUTRAL * quantile(own, 0.9)) return true;
    const [subject, level] = [spectrumOf(surveyed, (other) => !isBackdrop(other)), sum(own) / own.length];
    return sum(own.map((value, band) => (value - level) * subject[band])) < 0;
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
        ? { ...found, cut: sign * found.cut, backdrop: Math.abs(found.backdrop), subject: sign * found.subject }
        : undefined;
    });
    const isDarkBackdrop = ({ cut, backdrop, subject, holdsCorners }: Backdrop): boolean => {
      if (holdsCorners && backdrop < (inFractions ? Math.min(BLACK, CONTRAST * subject) : DARK * subject)) return true;
      const below = holdsCorners ? CONTRAST * subject : inFractions ? Math.min(PITCH_BLACK, DARK * subject) : -Infinity;
      return backdrop < below && isForeign((level) => level <= cut);
    };
    const isLightBackdrop = ({ cut, backdrop, subject, holdsCorners }: Backdrop): boolean =>
      holdsCorners && subject < CONTRAST * backdrop && isForeign((level) => level >= cut);
    if (dark && isDarkBackdrop(dark)) limits.darkest = dark.cut;
    else if (light && isLightBackdrop(light)) limits.brightest = light.cut;
  }
  const subject = median(all.filter((level) => level >= limits.darkest && level <= limits.brightest));
  // Only a cube in fractions of white can show what is brighter than white.
  return { ...limits, glare: subject > 0.001 && subject < 1 ? Math.max(1, GLARE * subject) : Infinity };
}
