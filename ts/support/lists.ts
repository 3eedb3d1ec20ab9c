export function range(count: number): number[] {
  const numbers = new Array<number>(count);
  for (let index = 0; index < count; index++) numbers[index] = index;
  return numbers;
}

export function sum(values: Iterable<number>): number {
  // An iterator over arrays of several types takes ten times as long as an index.
  const list = 'length' in values ? (values as unknown as ArrayLike<number>) : [...values];
  let total = 0;
  for (let index = 0; index < list.length; index++) total += list[index];
  return total;
}

/** The first place of the largest value. */
export function argmax(values: ArrayLike<number>): number {
  let best = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[best]) best = index;
  return best;
}

/** The least and the greatest. */
export function extent(values: ArrayLike<number>): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    least = Math.min(least, values[index]);
    most = Math.max(most, values[index]);
  }
  return [least, most];
}

/** The value that `share` of the values lie at or below, without interpolation. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length, Math.max(1, Math.ceil(share * sorted.length))) - 1];
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** For each distinct key, in order of first appearance, the places that have it. */
export function placesByKey(keys: ArrayLike<unknown>): number[][] {
  return [...groupBy(range(keys.length), (place) => keys[place]).values()];
}

/** Numbers each distinct key from 0, in order of first appearance. */
export function numbered(keys: Iterable<unknown>): number[] {
  const numbers = new Map<unknown, number>();
  return Array.from(keys, (key) => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1);
}

export function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  return range(Math.ceil(items.length / size)).map((index) => items.slice(index * size, (index + 1) * size));
}

/** `lists.flat()`, which is ten times slower. A call takes only so many arguments. */
export function concatenated<Item>(lists: readonly Item[][]): Item[] {
  return chunks(lists, 10_000).reduce<Item[]>((all, some) => all.concat(...some), []);
}

/** Every way to take one item from each list. */
export function combinations<Item>(lists: readonly (readonly Item[])[]): Item[][] {
  return lists.reduce<Item[][]>((heads, list) => heads.flatMap((head) => list.map((item) => [...head, item])), [[]]);
}

export function sameItems(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  if (a === b) return true;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

/** Puts `value` last in `map`, and forgets the first if that leaves over `most`. */
export function keepRecent<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, most: number): Value {
  map.delete(key);
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value as Key);
  return value;
}

export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}
