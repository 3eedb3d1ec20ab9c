// Text columns among the features, such as breed or packaging. A cell is held as its text's place in a list.
import { fail } from '../support/errors.js';
import { getOrAdd } from '../support/lists.js';
import { folded } from '../support/text.js';
import type { FeaturesSpec, Input } from './inputs.js';

const MOST_CATEGORIES = 1000;

/** `texts` has every cell of each text column, and null for a numeric one. */
export function featuresSpec(name: string, columns: string[], texts: (string[] | null)[] = []): FeaturesSpec {
  const categories = texts.map((cells, column) => {
    const distinct = cells && [...new Set(cells.map(folded).filter(Boolean))].sort();
    if (distinct && distinct.length > MOST_CATEGORIES) {
      fail(
        'BAD_CELL',
        `the feature "${columns[column]}" has ${distinct.length} different texts, and the limit is ${MOST_CATEGORIES}; leave it out`,
      );
    }
    return distinct;
  });
  return { kind: 'features', name, columns, ...(categories.some(Boolean) ? { categories } : {}) };
}

const codes = new WeakMap<string[], Map<string, number>>();

/** A cell as a number: -1 for a text unseen in training, and NaN for what its column cannot hold. */
export function encodeCell({ categories }: FeaturesSpec, column: number, cell: unknown): number {
  const known = categories?.[column];
  if (!known) return typeof cell === 'number' ? cell : Number.NaN;
  if (Number.isNaN(cell) || String(cell ?? '').trim() === '') return Number.NaN;
  const places = codes.get(known) ?? new Map(known.map((text, place) => [text, place]));
  codes.set(known, places);
  return places.get(folded(String(cell))) ?? -1;
}

/** By row, the text features for which it has a text unseen in training, if any. */
export function unseenTexts(inputs: readonly Input[]): Map<number, string[]> {
  const unseen = new Map<number, string[]>();
  for (const { spec, frame } of inputs) {
    if (spec.kind !== 'features' || !spec.categories || frame.kind !== 'table') continue;
    for (const [column, name] of spec.columns.entries())
      for (let row = 0; spec.categories[column] && row < frame.rows; row++)
        if (frame.data[row * frame.cols + column] < 0) getOrAdd(unseen, row, () => []).push(name);
  }
  return unseen;
}
