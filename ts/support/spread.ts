import { range } from './lists.js';

/** The middle item of each of `count` equal parts, or all the items if there are no more than that. */
export function spreadOver<Item>(items: readonly Item[], count: number): Item[] {
  const parts = Math.min(count, items.length);
  return range(parts).map((part) => items[Math.floor(((part + 0.5) * items.length) / parts)]);
}
