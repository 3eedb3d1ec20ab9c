import { groupBy } from '../support/lists.js';
import type { Bands } from './axis.js';

const NUMBERED = /^(\D*?)\s*(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)\s*([([]?(?:cm\^?-1|1\/cm)[)\]]?|\D*)$/i;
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

export function unitIn(text: string): string | undefined {
  if (/cm\^?(-1|⁻¹)|1\/cm|wavenumber/i.test(text)) return 'cm-1';
  return /(?<![a-z])nm(?![a-z])/i.test(text) ? 'nm' : undefined;
}

/** Runs of columns headed by numbers with one shared prefix or unit, longest first. `taken` columns are passed over. */
export function findSpectralColumns(header: readonly string[], taken: ReadonlySet<number>): SpectralColumns[] {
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
    .filter(([pattern, run]) => run.length >= shortestRun(pattern, run))
    .map(([pattern, run]) => ({
      places: run.map(({ place }) => place),
      header: bandsOf(run),
      unit: unitIn(pattern),
    }))
    .sort((a, b) => b.places.length - a.places.length);
}

/** `1,004` is a thousand beside `990`, or before a unit in which no band is so small. */
function bandsOf(run: Heading[]): number[] {
  const isGrouped =
    run.every(({ value, couldBeThousands }) => couldBeThousands || value >= 100) &&
    (unitIn(run[0].pattern) !== undefined || run.some(({ value }) => value >= 100));
  return run.map(({ value, couldBeThousands }) => (isGrouped && couldBeThousands ? Math.round(1000 * value) : value));
}

/** A few columns such as `pH1, pH2, pH3` are lab values, which may leak the target. */
function shortestRun(pattern: string, run: Heading[]): number {
  return pattern === '#' || bandsOf(run).every((band) => band >= 100) ? SHORTEST_PIECE : 8;
}
