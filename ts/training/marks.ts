// Things in a table that may tell which specimen each row is a scan of.
import type { Target } from '../data/target.js';
import { placesByKey, range } from '../support/lists.js';
import { folded } from '../support/text.js';
import type { Likeness } from './likeness.js';

/** With fewer or larger groups a column is a treatment or an origin, and leaving one out would test extrapolation. */
const FEWEST_GROUPS = 5;
const LARGEST_SHARE = 0.25;
const MOST_PAIRED_COLUMNS = 8;
/** Longer runs than are usual are looked for only if pairs of rows are this alike. Far longer ones are batches. */
const SCANS_IN_A_ROW = { usual: 6, most: 16, pairRatio: 0.8 };
/** A coarser mark looks alike merely by containing a finer one, so after the first it must be this alike. */
const VERY_ALIKE = 0.4;

export interface Mark {
  /** The rows that share a key, in words. */
  rows: string;
  keys: unknown[];
}

export interface TextColumn {
  name: string;
  texts: string[];
}

export function keysOfTexts(texts: readonly string[]): unknown[] {
  return texts.map((text, row) => folded(text) || row);
}

export function largestGroup(keys: readonly unknown[]): number {
  return placesByKey(keys).reduce((largest, { length }) => Math.max(largest, length), 0);
}

/** The marks whose rows are far more alike than others of their grade, the most alike first. */
export function findMarks(ids: string[], columns: TextColumn[], target: Target, likeness: Likeness): Mark[] {
  const alike = (marks: Mark[]): Mark[] =>
    marks
      .filter(({ keys }) => new Set(keys).size >= FEWEST_GROUPS && largestGroup(keys) <= LARGEST_SHARE * keys.length)
      .map((mark) => ({ ...mark, ratio: likeness.significantRatio(mark.keys) }))
      .filter(({ ratio }) => ratio < Infinity)
      .sort((a, b) => a.ratio - b.ratio)
      .filter(({ ratio }, rank) => rank === 0 || ratio < VERY_ALIKE);
  const singles = alike([
    ...columns.map(({ name, texts }) => ({ rows: `rows with one value of "${name}"`, keys: keysOfTexts(texts) })),
    // A measured number that repeats exactly is often one specimen's lab value.
    ...(target.task === 'regress'
      ? [{ rows: `rows with one value of "${target.name}"`, keys: [...target.values] }]
      : []),
    { rows: 'rows whose ids differ only in their last part', keys: keysOfTexts(ids.map(stemOf)) },
  ]);
  if (singles.length > 0) return singles;
  const pairs = alike(pairsOf(columns));
  return (pairs.length > 0 ? pairs : alike(runsOf(ids.length, likeness.ungraded()))).slice(0, 1);
}

/** `photos/A7_2.jpg` gives `photos/A7`, and `12b` gives `12`. */
function stemOf(id: string): string {
  return id.replace(/\.[a-z]{3,4}$/i, '').replace(/[\s_.(-][a-z]{0,9}\d{0,3}\)?$|(?<=\d)[a-z]$/i, '');
}

/** A specimen may be numbered within its supplier or day, so that only two columns together name it. */
function pairsOf(columns: TextColumn[]): Mark[] {
  const repeating = columns
    .filter(({ texts }) => 2 * new Set(texts).size <= texts.length)
    .slice(0, MOST_PAIRED_COLUMNS);
  return repeating.flatMap((first, place) =>
    repeating.slice(place + 1).map(({ name, texts }) => ({
      rows: `rows with one value of "${first.name}" and "${name}"`,
      keys: texts.map((text, row) => JSON.stringify([folded(first.texts[row]), folded(text)])),
    })),
  );
}

/** Replicates are usually taken one after the other. Unlike drift, they are alike only in blocks that start in step. */
function runsOf(rows: number, likeness: Likeness): Mark[] {
  const blocks = (size: number, offset: number): number[] =>
    range(rows).map((row) => Math.floor((row + offset) / size));
  const { usual, most, pairRatio } = SCANS_IN_A_ROW;
  const longest = likeness.ratio(blocks(2, 0)) < pairRatio ? Math.min(most, Math.floor(rows / FEWEST_GROUPS)) : 0;
  const inStep = range(Math.max(usual, longest) + 1)
    .slice(2)
    .map((size) => ({ size, ratio: likeness.ratio(blocks(size, 0)) }))
    .filter(({ size, ratio }) =>
      range(size - 1).every((offset) => ratio < 0.75 * likeness.ratio(blocks(size, offset + 1))),
    );
  const least = Math.min(...inStep.map(({ ratio }) => ratio));
  const found = inStep.findLast(({ ratio }) => ratio <= 1.25 * least);
  return found ? [{ rows: `runs of ${found.size} consecutive rows`, keys: blocks(found.size, 0) }] : [];
}
