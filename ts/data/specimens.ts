import { fail } from '../support/errors.js';
import { folded } from '../support/text.js';
import type { PlaceOf } from './places.js';
import { type Column, columnOf, type Samples } from './samples.js';
import { labelKey } from './target.js';

/** For each row, a key that is equal for rows with the same values in these columns. A row with a blank has none. */
export function keysOf(samples: Samples, names: readonly string[]): (string | undefined)[] {
  const columns = names.map((name) => columnOf(samples, name) as Column);
  if (columns.length === 1) return columns[0].texts.map((text) => (text === '' ? undefined : `:${folded(text)}`));
  return samples.ids.map((_, row) =>
    columns.some(({ texts }) => texts[row] === '')
      ? undefined
      : JSON.stringify(columns.map(({ texts }) => folded(texts[row]))),
  );
}

/** Returns a check that fails when two rows of one specimen have different targets, as when its key lacks a column. */
export function oneTargetEach(): (specimen: unknown, target: Column, row: number) => void {
  const seen = new Map<unknown, { label: string | number; text: string; placeOf: PlaceOf; row: number }>();
  return (specimen, { name, texts, numbers, placeOf }, row) => {
    const own = {
      label: Number.isFinite(numbers[row]) ? numbers[row] : labelKey(texts[row]),
      text: texts[row],
      placeOf,
      row,
    };
    const first = seen.get(specimen) ?? own;
    seen.set(specimen, first);
    if (first.label === own.label) return;
    fail(
      'BAD_TARGET',
      `one specimen has ${name} "${first.text}" in ${first.placeOf(first.row)} and "${own.text}" in ${placeOf(row)}; correct one, or add the columns that tell specimens apart to --specimen`,
    );
  };
}
