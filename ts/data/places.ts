// Where samples came from. Only a message needs that, so each place is written when it is asked for. These functions
// stand apart so that what they return keeps no batch in memory.

/** Such as `lamb.csv line 7`; empty where there is nothing to tell. */
export type PlaceOf = (row: number) => string;

export const nowhere: PlaceOf = () => '';

export const byRowNumber: PlaceOf = (row) => `row ${row + 1}`;

export function onLines(start: string, lines: ArrayLike<number>, skipped: number): PlaceOf {
  return (row) => start + (lines[row] + skipped);
}

/** Row -1 is nowhere. */
export function takePlaces(placeOf: PlaceOf, rows: readonly number[]): PlaceOf {
  return (row) => (rows[row] < 0 ? '' : placeOf(rows[row]));
}

export function stackPlaces(parts: readonly PlaceOf[], sizes: readonly number[]): PlaceOf {
  return (row) => {
    let part = 0;
    for (; row >= sizes[part]; part++) row -= sizes[part];
    return parts[part](row);
  };
}

/** For rows that lie in only some of several tables. */
export function firstPlace(tables: readonly PlaceOf[]): PlaceOf {
  return (row) => tables.map((placeOf) => placeOf(row)).find(Boolean) ?? '';
}
