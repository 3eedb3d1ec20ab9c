import { native } from '../native/addon.js';
import { groupBy } from '../support/lists.js';
import type { Bands } from './axis.js';

const NUMBERED = /^(.*?)\s*(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)\s*([([]?(?:cm\^?-1|1\/cm)[)\]]?|\D*)$/i;
/** A thousands mark that cannot be a decimal one: a space, an apostrophe, or a mark before the other. */
const GROUPING = /(?<=^\D*\d{1,2})(?:[ ']|,(?=\d{3}\.\d)|\.(?=\d{3},\d))(?=\d{3}(?!\d))/;
const LONGEST_HEADING = 60;
const SHORTEST_PIECE = 3;

export interface SpectralColumns extends Bands {
  places: number[];
}

interface Heading {
  place: number;
  value: number;
  /** As `1,004` could be. */
  couldBeThousands: boolean;
  /** The text around the number. */
  pattern: string;
}

/**
 * Runs of columns headed by numbers with one shared prefix or unit, longest first. `taken` columns are passed over.
 * `tableUnit` is for headings that state none.
 */
export function findSpectralColumns(
  header: readonly string[],
  taken: ReadonlySet<number>,
  tableUnit?: string,
): SpectralColumns[] {
  const pieces: Heading[][] = [];
  for (const [place, text] of header.entries()) {
    const match =
      taken.has(place) || text.length > LONGEST_HEADING
        ? null
        : NUMBERED.exec(text.normalize('NFKC').replace('\u2212', '-').replace(GROUPING, ''));
    if (!match) continue;
    const heading = {
      place,
      value: Number(match[2].replace(',', '.')),
      couldBeThousands: /^[1-9]\d?[.,]\d{3}$/.test(match[2]),
      pattern: `${match[1]}#${match[3]}`.toLowerCase(),
    };
    const last = pieces.at(-1)?.at(-1);
    if (last?.place === place - 1 && last.pattern === heading.pattern) pieces.at(-1)?.push(heading);
    else pieces.push([heading]);
  }
  const runs = groupBy(pieces.filter((piece) => piece.length >= SHORTEST_PIECE).flat(), (heading) => heading.pattern);
  return [...runs]
    .flatMap(([pattern, run]): SpectralColumns | [] => {
      const unit = native.unitIn(pattern) ?? tableUnit;
      const header = bandsOf(run, unit);
      if (run.length < shortestRun(pattern, header)) return [];
      return { places: run.map(({ place }) => place), header, unit: unit === 'µm' ? 'nm' : unit };
    })
    .sort((a, b) => b.places.length - a.places.length);
}

/** `1,004` is a thousand beside `990`, or before a unit in which no band is so small. */
function bandsOf(run: Heading[], unit: string | undefined): number[] {
  if (unit === 'µm') return run.map(({ value }) => Number((1000 * value).toPrecision(12)));
  const isGrouped =
    run.every(({ value, couldBeThousands }) => couldBeThousands || value >= 100) &&
    (unit !== undefined || run.some(({ value }) => value >= 100));
  return run.map(({ value, couldBeThousands }) => (isGrouped && couldBeThousands ? Math.round(1000 * value) : value));
}

/** A few columns such as `pH1, pH2, pH3` are lab values, which may leak the target; `zone2_1` is a sensor's. */
function shortestRun(pattern: string, bands: number[]): number {
  if (pattern === '#' || bands.every((band) => band >= 100)) return SHORTEST_PIECE;
  return /\d.*#/.test(pattern) ? Infinity : 8;
}
