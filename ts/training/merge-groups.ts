import { numbered, placesByKey, range } from '../support/lists.js';

/** Rows end up together if they share a group or a key, or are linked, directly or through others. */
export function mergeGroups(
  groups: readonly number[],
  keys: readonly unknown[],
  links: [number, number][] = [],
): number[] {
  const parents = range(groups.length);
  const root = (group: number): number => {
    let top = group;
    while (parents[top] !== top) top = parents[top];
    parents[group] = top;
    return top;
  };
  for (const [first, ...others] of [...placesByKey(keys), ...links]) {
    for (const row of others) parents[root(groups[row])] = root(groups[first]);
  }
  return numbered(groups.map(root));
}
