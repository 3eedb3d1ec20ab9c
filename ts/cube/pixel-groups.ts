// Which pixels stay in one fold. Cubes are the honest groups; with too few of them, it is blocks within each.
import type { CubeSource } from '../data/cube/source.js';
import type { Dataset } from '../data/dataset.js';
import { numbered, placesByKey, range } from '../support/lists.js';
import { keysOfTexts } from '../training/marks.js';
import { mergeGroups } from '../training/merge-groups.js';
import type { PixelSample } from './pixel-sample.js';

const BLOCKS_TO_A_CUBE = 50;
const SMALLEST_BLOCK = 4;
const FEWEST_GROUPS = 3;

export interface CubeGroups {
  groups: number[];
  caveat?: string;
}

interface Pixels {
  sources: CubeSource[];
  found: PixelSample[];
  /** Each pixel's cube, and its target. */
  cubes: number[];
  texts: string[];
}

/** How many groups each class lies in, the most first. */
function spreadOf(groups: unknown[], texts: string[]): number[] {
  return placesByKey(texts)
    .map((rows) => new Set(rows.map((row) => groups[row])).size)
    .sort((a, b) => b - a);
}

/** They shrink until most classes lie in several. */
function blocksOf({ found, texts }: Pixels): number[] {
  const sides = found.map(({ width, height }) => Math.sqrt((width * height) / BLOCKS_TO_A_CUBE));
  for (let shrink = 1; ; shrink *= 1.5) {
    const keys = found.flatMap(({ pixels, width }, cube) => {
      const side = Math.max(SMALLEST_BLOCK, sides[cube] / shrink);
      return pixels.map((pixel) => [cube, Math.floor((pixel % width) / side), Math.floor(pixel / width / side)].join());
    });
    const spread = spreadOf(keys, texts);
    if (spread[spread.length >> 1] >= FEWEST_GROUPS || sides.every((side) => side / shrink <= SMALLEST_BLOCK))
      return numbered(keys);
  }
}

export function pixelGroups(
  data: Dataset,
  ofCubes: CubeGroups | undefined,
  pixels: Pixels,
): Pick<Dataset, 'groups' | 'grouping'> & { byCube: boolean } {
  const { sources, cubes, texts } = pixels;
  const named = data.roles.group?.length ? data.groups : data.specimens;
  const own = mergeGroups(
    ofCubes?.groups ?? named ?? mergeGroups(range(sources.length), keysOfTexts(data.ids)),
    sources.map(({ path }) => path),
  );
  const groups = numbered(cubes.map((cube) => own[cube]));
  const [most, next] = spreadOf(groups, texts);
  if (named || data.target?.task === 'regress' || (most >= FEWEST_GROUPS && next >= (ofCubes ? 2 : FEWEST_GROUPS))) {
    const unit = new Set(own).size < sources.length ? 'groups of cubes' : 'cubes';
    return { groups, grouping: { unit, caveat: ofCubes?.caveat }, byCube: true };
  }
  const tooFew = `with under ${FEWEST_GROUPS} cubes to a class`;
  const limit = ofCubes
    ? { whyNoEstimate: `${tooFew}, an estimate would only show that cubes can be told apart; scan more specimens` }
    : { caveat: `${tooFew}, this holds for other parts of these scans and not for new ones` };
  return { groups: blocksOf(pixels), grouping: { unit: 'spatial blocks', ...limit }, byCube: false };
}
